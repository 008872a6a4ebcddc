"""The manager holds a run's processors and files, from before the first step to after the last."""

import contextlib
import copy
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ecs_umans.declarations.attributes import Attribute, checked
from ecs_umans.errors import InputError, RunError
from ecs_umans.files.names import FORMATS
from ecs_umans.geometry.space import Space
from ecs_umans.processors.library.assertions import Assertion
from ecs_umans.processors.output_processor import OutputProcessor
from ecs_umans.processors.plan import plan_files
from ecs_umans.processors.state import State
from ecs_umans.processors.wiring import Wiring
from ecs_umans.results.run_files import EarlierRows, RunFiles
from ecs_umans.results.tables import Results
from ecs_umans.specs.outputs import Outputs, as_processors

_FORMAT = Attribute(name="format", xml="", kind=str, choices=FORMATS)
_IN_USE: "weakref.WeakValueDictionary[int, ProcessorManager]" = weakref.WeakValueDictionary()


class MeasuredRun(NamedTuple):
    """What is measured: a simulation, or stored positions."""

    delta_time: float
    space: Space
    first_state: Callable[[], State]
    describe: Callable[[int], dict[str, Any]]
    """run.json's facts after n steps."""


class ProcessorManager:
    def __init__(
        self,
        outputs: Outputs,
        own_processors: Sequence[OutputProcessor],
        run: MeasuredRun,
        folder: Path | None,
        formats: Sequence[str],
        warn: Callable[[str], None],
    ) -> None:
        """The processors of `outputs` are copied, since a scenario may be run many times."""
        self.is_finished = False
        self.own_processors = as_processors(own_processors)
        self._run, self._warn = run, warn
        self._error: str | None = None
        if any(id(processor) in _IN_USE for processor in self.own_processors):
            raise InputError(
                "a processor serves one simulation at a time; close that one, or make another"
            )
        listed = [*copy.deepcopy(outputs.processors), *self.own_processors]
        formats = [formats] if isinstance(formats, str) else formats
        chosen = list(dict.fromkeys(checked(_FORMAT, each, "formats") for each in formats))
        self.wiring = Wiring(listed, outputs, run.space, warn)
        with self._releasing_on_failure():
            plans = plan_files(self.wiring, listed, outputs, chosen if folder else [])
            self.files = RunFiles(plans, folder, run.delta_time)

    def start(self) -> None:
        self.state = self._run.first_state()
        self._steps = self.state.step
        with self._releasing_on_failure():
            for processor in self.wiring.ordered:
                processor._call(processor.start, self.state)

    def open_files(self, earlier: EarlierRows | None = None) -> None:
        with self._releasing_on_failure():
            self.files.open(self.state.space, self._facts, earlier)
        _IN_USE.update({id(processor): self for processor in self.own_processors})

    def write_step(self, state: State) -> None:
        """Once every processor has seen it."""
        self.state = state
        self.files.collect(state.step)
        self._steps = state.step
        self.files.write_full_batches()
        self._raise_new_failure()

    def fail(self, error: BaseException) -> None:
        """Note that a step broke off. The rows of the steps before it are kept."""
        self._error = self._error or str(error) or type(error).__name__

    def refuse_if_over(self) -> None:
        if self._error is not None:
            raise RunError(f"the run broke off earlier ({self._error}); make a new simulation")
        if self.is_finished:
            raise RunError("the results were finished at end_time; to go further, use run(until=…)")

    def results(self) -> Results:
        if not self.is_finished:
            self._save(final=False)
        return self.files.results(self._facts)

    def finish(self) -> None:
        """Finish the processors and give the files their names. It saves all that it can."""
        if self.is_finished:
            return
        self.is_finished = True
        try:
            if self._error is None:
                for processor in self.wiring.ordered:
                    processor._call(processor.finish, self.state)
                for name in self.files.never_due():
                    self._warn(f"no step fell to {name}; check its time window and its every")
        except RunError as error:
            self.fail(error)
            raise
        finally:
            self.wiring.release()
            for processor in self.own_processors:
                del _IN_USE[id(processor)]
            with contextlib.closing(self.files):
                self._save(final=True)

    @contextlib.contextmanager
    def _releasing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.wiring.release()
            raise

    def _save(self, *, final: bool) -> None:
        self.files.save(self.state.space, self._facts, final=final)
        self._raise_new_failure()

    def _raise_new_failure(self) -> None:
        if self.files.failure and self._error is None:
            self.fail(self.files.failure)
            raise self.files.failure

    def _facts(self) -> dict[str, Any]:
        facts = self._run.describe(self.files.whole_steps(self._steps))
        error = self._error or (self.files.failure and str(self.files.failure))
        assertions = [each for each in self.wiring.ordered if isinstance(each, Assertion)]
        return facts | {
            "complete": facts["complete"] and self.is_finished and error is None,
            "error": error,
            "failures": [each.failure for each in assertions if each.failure],
            "delta_time": self.state.delta_time,
            "space": self.state.space.to_json(),
        }
