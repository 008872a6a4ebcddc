"""What all result files share: rows are gathered, and written in batches."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = dict[str, NDArray[Any]]
"""Columns of equal length, by name."""


class Sink(ABC):
    batch_size = 65_536

    def __init__(self, folder: Path, delta_time: float) -> None:
        self.folder = folder
        self.delta_time = delta_time
        self._gathered: list[Rows] = []
        self._count = 0

    def write(self, rows: Rows) -> None:
        self._gathered.append(rows)
        self._count += 1 + len(next(iter(rows.values())))
        if self._count >= self.batch_size:
            self.flush()

    def flush(self) -> None:
        parts, self._gathered, self._count = self._gathered, [], 0
        if parts:
            self._write({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    @abstractmethod
    def _write(self, rows: Rows) -> None: ...
