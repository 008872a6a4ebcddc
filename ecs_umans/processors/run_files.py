"""All the files of one run: opened together, fed in each step, and saved whatever happens."""

import contextlib
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ecs_umans.errors import InputError, RunError
from ecs_umans.geometry.space import Space
from ecs_umans.processors.file_feed import FileFeed
from ecs_umans.processors.plan import FilePlan
from ecs_umans.results.folder import ResultFolder
from ecs_umans.results.formats import FILE_CLASSES, ParquetFile
from ecs_umans.results.names import MANIFEST
from ecs_umans.results.tables import Results

Facts = Callable[[], dict[str, Any]]
"""Gives what run.json should say now."""


class RunFiles:
    """Without a folder the rows go to a temporary one, so memory stays flat then too."""

    def __init__(self, plans: Sequence[FilePlan], folder: Path | None, delta_time: float) -> None:
        self.failure: RunError | None = None
        """The first write that went wrong."""
        self._temporary = None
        if folder is None:
            self._temporary = _TemporaryFolder()
            folder = self._temporary.path
        self._path = folder
        self._feeds = []
        for plan in plans:
            kind = ParquetFile if self._temporary else FILE_CLASSES[plan.format]
            every, is_thinned = plan.thinning.every or 1, plan.thinning.thins
            file = kind(folder / plan.name, plan.layout, delta_time, every, is_thinned)
            self._feeds.append(FileFeed(plan, file))

    def create(self, space: Space, facts: Facts) -> None:
        try:
            self._folder = ResultFolder(self._path, [feed.file for feed in self._feeds])
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self._folder.close)
                self._folder.describe(facts(), final=False)
                for feed in self._feeds:
                    feed.file.create(space)
                on_failure.pop_all()
        except OSError as error:
            cause = error.strerror
            raise InputError(
                f"cannot write to {self._path}: {cause}; choose another folder"
            ) from None

    def collect(self, step: int) -> None:
        for feed in self._feeds:
            feed.collect(step)

    def write_full_batches(self) -> None:
        for feed in self._feeds:
            if feed.is_full:
                with _uninterrupted(), self._noting_failure(feed.file.path):
                    feed.flush()

    def never_due(self) -> list[str]:
        """The files whose thinning has left out every step."""
        return [f.file.path.name for f in self._feeds if f.file.is_thinned and not f.was_ever_due]

    def whole_steps(self, collected: int) -> int:
        """How many of the collected steps every file has, or will have."""
        lost = [feed.first_lost_step for feed in self._feeds if feed.first_lost_step is not None]
        return min(lost) - 1 if lost else collected

    def save(self, space: Space, facts: Facts, *, final: bool) -> None:
        """A failure does not stop it. Small tables go first: a nearly full disk may take those."""
        with _uninterrupted():
            for feed in sorted(self._feeds, key=lambda feed: feed.file.layout.key.is_timed):
                with self._noting_failure(feed.file.path):
                    if feed.file.layout.key.is_timed:
                        feed.flush()
                    else:
                        feed.file.create(space)
                        feed.rewrite()
                if final and not self._temporary:
                    with self._noting_failure(feed.file.path):
                        feed.file.finish(space)
            with self._noting_failure(self._path / MANIFEST):
                self._folder.describe(facts(), final=final)

    def results(self, facts: Facts) -> Results:
        files = [feed.file for feed in self._feeds]
        return Results(files, self._folder.manifest(facts()), keep=self._temporary)

    def close(self) -> None:
        self._folder.close()

    @contextlib.contextmanager
    def _noting_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or RunError(
                f"cannot write {path}: {error.strerror or error}; the rows so far are kept, "
                "so make room and run again"
            )


class _TemporaryFolder:
    """It lasts as long as anything refers to it, such as results that outlive their simulation."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="ecs_umans-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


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
