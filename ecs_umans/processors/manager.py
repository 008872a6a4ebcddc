"""The manager holds a run's processors and files, from before the first step to after the last."""

import contextlib
import copy
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.attributes import Attribute, checked
from ecs_umans.ecs import Phase, Schedule, System
from ecs_umans.errors import InputError, RunError
from ecs_umans.processors.library.assertions import Assertion
from ecs_umans.processors.output_processor import OutputProcessor
from ecs_umans.processors.outputs import Outputs, as_processors
from ecs_umans.processors.plan import plan_files
from ecs_umans.processors.run_files import RunFiles
from ecs_umans.processors.state import State
from ecs_umans.processors.wiring import Wiring
from ecs_umans.results.names import FORMATS
from ecs_umans.results.tables import Results

_FORMAT = Attribute(name="format", xml="", kind=str, choices=FORMATS)
_IN_USE: "weakref.WeakValueDictionary[int, ProcessorManager]" = weakref.WeakValueDictionary()


class ProcessorManager(System):
    """It is also the last system of a step, which passes that step's rows on to the files."""

    phase = Phase.OUTPUT
    is_measuring = True

    def __init__(
        self,
        outputs: Outputs,
        own_processors: Sequence[OutputProcessor],
        state: State,
        folder: Path | None,
        formats: Sequence[str],
        describe: Callable[[int], dict[str, Any]],
        warn: Callable[[str], None],
    ) -> None:
        """`state` is that before the first step. `describe` gives run.json's facts after n steps.

        The processors of `outputs` are copied, since a scenario may be run many times.
        """
        self.is_finished = False
        self._state, self._describe, self._warn = state, describe, warn
        self._steps = state.step
        self._error: str | None = None
        self._own = as_processors(own_processors)
        if any(id(processor) in _IN_USE for processor in self._own):
            raise InputError(
                "a processor serves one simulation at a time; close that one, or make another"
            )

        listed = [*copy.deepcopy(outputs.processors), *self._own]
        formats = [formats] if isinstance(formats, str) else formats
        chosen = list(dict.fromkeys(checked(_FORMAT, each, "formats") for each in formats))
        self._wiring = wiring = Wiring(listed, outputs, state.space, warn)
        try:
            plans = plan_files(wiring, listed, outputs, chosen if folder else [])
            for processor in wiring.ordered:
                processor._call(processor.start, state)
            self._files = RunFiles(plans, folder, state.delta_time)
            self._files.create(state.space, self._facts)
        except BaseException:
            wiring.release()
            raise
        _IN_USE.update({id(processor): self for processor in self._own})

    def install(self, schedule: Schedule, after: Sequence[str] = ()) -> None:
        """Make each processor a system, ordered after those that it depends on."""
        names: dict[int, str] = {}
        for processor in self._wiring.ordered:
            name = type(processor).__name__.removeprefix("_")
            if name in schedule.names:
                name += f"-PID{self._wiring.label(processor)}"
            needed = [names[id(getattr(processor, each))] for each in processor.dependencies]
            schedule.add(processor, name=name, after=[*after, *needed])
            names[id(processor)] = name
        schedule.add(self, name="ResultWriting", after=[*after, *names.values()])

    def process(self) -> None:
        self._state = self.world.resource(State)
        self._files.collect(self._state.step)
        self._steps = self._state.step
        self._files.write_full_batches()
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
        return self._files.results(self._facts)

    def finish(self) -> None:
        """Finish the processors and give the files their names. It saves all that it can."""
        if self.is_finished:
            return
        self.is_finished = True
        try:
            if self._error is None:
                for processor in self._wiring.ordered:
                    processor._call(processor.finish, self._state)
                for name in self._files.never_due():
                    self._warn(f"no step fell to {name}; check its time window and its every")
        except RunError as error:
            self.fail(error)
            raise
        finally:
            self._wiring.release()
            for processor in self._own:
                del _IN_USE[id(processor)]
            with contextlib.closing(self._files):
                self._save(final=True)

    def _save(self, *, final: bool) -> None:
        self._files.save(self._state.space, self._facts, final=final)
        self._raise_new_failure()

    def _raise_new_failure(self) -> None:
        if self._files.failure and self._error is None:
            self.fail(self._files.failure)
            raise self._files.failure

    def _facts(self) -> dict[str, Any]:
        facts = self._describe(self._files.whole_steps(self._steps))
        error = self._error or (self._files.failure and str(self._files.failure))
        assertions = [each for each in self._wiring.ordered if isinstance(each, Assertion)]
        return facts | {
            "complete": facts["complete"] and self.is_finished and error is None,
            "error": error,
            "failures": [each.failure for each in assertions if each.failure],
            "delta_time": self._state.delta_time,
            "space": self._state.space.to_json(),
        }
