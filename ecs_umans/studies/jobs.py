"""One run of a study, as a worker gets it and does it."""

import functools
import gc
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ecs_umans.checkpoints.archive import unpacked
from ecs_umans.errors import InputError, RunError, SimulationWarning
from ecs_umans.scenario.parameters import with_settings
from ecs_umans.simulation import Simulation
from ecs_umans.specs.scenario import Scenario
from ecs_umans.studies.payloads import Payload, PluginFiles, digest_of, engine_digest
from ecs_umans.user_code.loading import call_setups

_ONE_AT_A_TIME = threading.Lock()  # a process has one esper, one list of plug-ins and of warnings
_TIDY_EVERY = 3  # seconds; a full collection takes about 0.05


@dataclass(frozen=True)
class Outcome:
    values: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    paths: list[list[float]] | None = None
    """Ids, x and y of a sample of positions, in the order of time, if the job asked for them."""


@dataclass(frozen=True)
class Job:
    task: Callable[[Any, "Job"], Outcome]
    """It is given the unpacked `subject`, and this job."""
    subject: Payload
    settings: Mapping[str, Any]
    seed: int
    plugins: PluginFiles
    engine: str = field(default_factory=engine_digest)

    @functools.cached_property
    def key(self) -> str:
        """The same for two jobs only if all their inputs are."""
        inputs = self.subject.digest, list(self.settings.items()), self.seed, self.plugins.digest
        return digest_of(self.task.__name__, self.engine, *inputs)[:32]

    def simulation(self, scenario: Scenario, **options: Any) -> Simulation:
        """On one thread, since the other cores have other runs."""
        varied = with_settings(scenario, self.settings)
        sim = Simulation(varied, seed=self.seed, threads=1, **options)
        call_setups(self.plugins.modules(), sim)
        return sim


def perform(job: Job) -> Outcome:
    """A failure is an outcome like any other."""
    if job.engine != engine_digest():
        return Outcome(
            error="a worker has another version of ecs_umans; install the same one there"
        )
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore", category=SimulationWarning):
        _free_earlier_runs(time.monotonic() // _TIDY_EVERY)
        try:
            job.plugins.modules()
            return job.task(_unpacked(job.subject, job.plugins.digest), job)
        except (InputError, RunError) as error:
            return Outcome(error=str(error))
        except (Exception, SystemExit) as error:
            return Outcome(error=f"{type(error).__name__}: {error}")


@functools.lru_cache(maxsize=1)
def _free_earlier_runs(period: float) -> None:
    """Once a period. Python's collector goes by the number of objects, not by their size."""
    gc.collect()


@functools.lru_cache(maxsize=4)
def _unpacked(subject: Payload, plugins_digest: str) -> Any:
    return unpacked(subject.data)
