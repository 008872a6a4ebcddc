"""What all result files have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ecs_umans.geometry.space import Space
from ecs_umans.results.arrow import ArrowTable
from ecs_umans.results.rows import Layout

UNFINISHED = ".part"


@dataclass
class ResultFile(ABC):
    """Rows go to `name.part` in batches, and the file takes its name when the run ends.

    An `append` that raises OSError adds nothing, and what was written before is still readable.
    """

    path: Path
    layout: Layout
    delta_time: float
    every: int = 1
    """The steps from one frame to the next."""
    is_thinned: bool = False
    """Whether steps are left out, by `every` or by a time window."""

    @property
    def part(self) -> Path:
        return self.path.with_name(self.path.name + UNFINISHED)

    @property
    def current(self) -> Path:
        """Where the rows are now."""
        return self.part if self.part.exists() else self.path

    @abstractmethod
    def create(self, space: Space) -> None: ...

    @abstractmethod
    def append(self, table: ArrowTable) -> None: ...

    def finish(self, space: Space) -> None:
        self.part.replace(self.path)

    @abstractmethod
    def batches(self) -> Iterator[ArrowTable]:
        """Read the rows back, in the order in which they were written."""


def append_all_or_nothing(additions: Mapping[Path, bytes]) -> None:
    sizes_before = {}
    try:
        for path, data in additions.items():
            with path.open("ab") as file:
                sizes_before[path] = file.tell()
                file.write(data)
    except BaseException:
        for path, size in sizes_before.items():
            os.truncate(path, size)
        raise
