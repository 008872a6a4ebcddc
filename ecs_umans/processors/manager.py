"""The manager holds a run's processors and files, from before the first step to after the last."""

import contextlib
import copy
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.attributes import Attribute, checked
from ecs_umans.ecs import Phase, Schedule, System
from ecs_umans.errors import InputError, RunError
from ecs_umans.processors.file_feed import FileFeed
from ecs_umans.processors.library.assertions import Assertion
from ecs_umans.processors.output_processor import OutputProcessor
from ecs_umans.processors.outputs import Outputs, as_processors
from ecs_umans.processors.plan import FilePlan, plan_files
from ecs_umans.processors.state import State
from ecs_umans.processors.wiring import Wiring, WiringError
from ecs_umans.results.folder import ResultFolder
from ecs_umans.results.formats import FILE_CLASSES, ParquetFile
from ecs_umans.results.names import FORMATS, MANIFEST
from ecs_umans.results.tables import Results

_FORMAT = Attribute(name="format", xml="", kind=str, choices=FORMATS)
_IN_USE: "weakref.WeakValueDictionary[int, ProcessorManager]" = weakref.WeakValueDictionary()


class ProcessorManager(System):
    """It is also the last system of a step, which passes that step's rows on to the files."""

    phase = Phase.OUTPUT

    def __init__(
        self,
        outputs: Outputs,
        own_processors: Sequence[OutputProcessor],
        state: State,
        folder: Path | None,
        formats: Sequence[str],
        describe: Callable[[int], dict[str, Any]],
    ) -> None:
        """`state` is that before the first step. `describe` gives run.json's facts after n steps.

        The processors of `outputs` are copied, since a scenario may be run many times.
        """
        self.is_finished = False
        self._state, self._describe = state, describe
        self._steps = state.step
        self._error: str | None = None
        self._own = as_processors(own_processors)
        if any(id(processor) in _IN_USE for processor in self._own):
            raise InputError(
                "a processor serves one simulation at a time; close that one, or make another"
            )

        listed = [*copy.deepcopy(outputs.processors), *self._own]
        formats = [
            checked(_FORMAT, each, "formats")
            for each in ([formats] if isinstance(formats, str) else formats)
        ]
        self._wiring = wiring = Wiring(listed, outputs, state.space)
        try:
            plans = (
                []
                if wiring.faults
                else plan_files(
                    wiring, listed, outputs, list(dict.fromkeys(formats)) if folder else []
                )
            )
            if wiring.faults:
                raise WiringError(wiring.faults)
            for processor in wiring.ordered:
                processor._call(processor.start, state)
            self._open(plans, folder)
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
        for feed in self._feeds:
            feed.collect(self._state.step)
        self._steps = self._state.step
        for feed in self._feeds:
            if feed.is_full:
                with _uninterrupted(), self._writing(feed.file.path):
                    feed.flush()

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
            with _uninterrupted():
                self._save(final=False)
        run = self._folder.manifest(self._facts())
        return Results([feed.file for feed in self._feeds], run, keep=self._temporary)

    def finish(self) -> None:
        """Finish the processors and give the files their names. It saves all that it can."""
        if self.is_finished:
            return
        self.is_finished = True
        try:
            if self._error is None:
                for processor in self._wiring.ordered:
                    processor._call(processor.finish, self._state)
        except RunError as error:
            self.fail(error)
            raise
        finally:
            self._wiring.release()
            for processor in self._own:
                del _IN_USE[id(processor)]
            with contextlib.closing(self._folder), _uninterrupted():
                self._save(final=True)

    def _open(self, plans: Sequence[FilePlan], folder: Path | None) -> None:
        """Without a folder the rows go to a temporary one, so memory stays flat then too."""
        self._temporary = None if folder else _TemporaryFolder()
        path = self._temporary.path if self._temporary else folder
        assert path is not None
        self._feeds = [
            FileFeed(
                plan,
                (FILE_CLASSES[plan.format] if folder else ParquetFile)(
                    path / plan.name,
                    plan.layout,
                    self._state.delta_time,
                    plan.thinning.every or 1,
                    plan.thinning.thins,
                ),
            )
            for plan in plans
        ]
        files = [feed.file for feed in self._feeds]
        try:
            self._folder = ResultFolder(path, files)
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self._folder.close)
                self._folder.describe(self._facts(), final=False)
                for file in files:
                    file.create(self._state.space)
                on_failure.pop_all()
        except OSError as error:
            raise InputError(
                f"cannot write to {path}: {error.strerror}; choose another folder"
            ) from None

    def _save(self, *, final: bool) -> None:
        had_failed, space = self._error is not None, self._state.space
        failures: list[RunError] = []
        # Small tables first: they are the ones that a nearly full disk can still take.
        for feed in sorted(self._feeds, key=lambda feed: feed.file.layout.key.is_timed):
            with _noting(failures), self._writing(feed.file.path):
                if feed.file.layout.key.is_timed:
                    feed.flush()
                else:
                    feed.file.create(space)
                    feed.rewrite()
            if final and not self._temporary:
                with _noting(failures), self._writing(feed.file.path):
                    feed.file.finish(space)
        with _noting(failures), self._writing(self._folder.path / MANIFEST):
            self._folder.describe(self._facts(), final=final)
        if failures and not had_failed:
            raise failures[0]

    @contextlib.contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fail(
                failure := RunError(
                    f"cannot write {path}: {error.strerror or error}; the rows so far are kept, "
                    "so make room and run again"
                )
            )
            raise failure from error

    def _facts(self) -> dict[str, Any]:
        lost = [
            feed.first_lost_step - 1 for feed in self._feeds if feed.first_lost_step is not None
        ]
        facts = self._describe(min([self._steps, *lost]))
        assertions = [each for each in self._wiring.ordered if isinstance(each, Assertion)]
        return facts | {
            "complete": facts["complete"] and self.is_finished and self._error is None,
            "error": self._error,
            "failures": [each.failure for each in assertions if each.failure],
            "delta_time": self._state.delta_time,
            "space": self._state.space.to_json(),
        }


class _TemporaryFolder:
    """It lasts as long as anything refers to it, such as results that outlive their simulation."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="ecs_umans-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@contextlib.contextmanager
def _noting(failures: list[RunError]) -> Iterator[None]:
    try:
        yield
    except RunError as failure:
        failures.append(failure)


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block is over, so that it cannot tear a file."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    held: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        usual(*held[0])
