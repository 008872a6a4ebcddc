"""The rows that a processor holds on to: only as many as its dependents need."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_umans.compiled.arrays import Integers
from ecs_umans.errors import InputError
from ecs_umans.results.rows import AGENT, NA, Key, Rows, row_count

_DTYPES = {float: np.dtype("f8"), int: np.dtype("i8"), bool: np.dtype("?"), str: np.dtype("O")}


def find(ascending: Integers, ids: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """Where each id is, or would be, and whether it is there."""
    places = ascending.searchsorted(ids)
    if not len(ascending):
        return places, np.zeros(np.shape(ids), np.bool_)
    return places, ascending.take(places, mode="clip") == ids


def _same_ids(wanted: Any, stored: Integers) -> bool:
    """In most steps nobody comes or goes, and there is nothing to search for."""
    is_alike = isinstance(wanted, np.ndarray) and wanted.shape == stored.shape
    return is_alike and wanted.tobytes() == stored.tobytes()


class RowStore:
    """Rows of one step are dropped after `history` more updates. Rows about an agent or the whole
    run stay, and a later row replaces an earlier one with the same key."""

    def __init__(self, key: Key, columns: Mapping[str, type]) -> None:
        self.key = key
        self.history = 0
        self._given, self._order = key.given, [name for name in key.order if name in key.given]
        kinds = {name: key.types[name] for name in key.given} | dict(columns)
        self._dtypes = {name: _DTYPES[kind] for name, kind in kinds.items()}
        self.none: Rows = {name: np.empty(0, dtype) for name, dtype in self._dtypes.items()}
        self.rows = self.none
        self.by_step: dict[int, Rows] = {}
        self._oldest_step: float = -np.inf
        self._single_rows: list[Sequence[Any]] = []
        self._batches: list[Rows] = []

    def add(self, values: Sequence[Any]) -> None:
        if len(values) != len(self._dtypes):
            raise InputError(f"write takes ({', '.join(self._dtypes)}), not {len(values)} values")
        if self._given and hasattr(values[0], "__len__"):
            self._gather_single_rows()
            self._batches.append(self._as_rows(values))
        else:
            self._single_rows.append(values)

    @property
    def has_uncommitted_rows(self) -> bool:
        return bool(self._single_rows or self._batches)

    def commit(self, step: int, stride: int) -> None:
        """Take in what was added in one update."""
        self._gather_single_rows()
        if self.key.is_timed:
            self.rows = self.by_step[step] = self._merged(self._batches)
            if row_count(self.rows) < sum(map(row_count, self._batches)):
                raise InputError(
                    f"it wrote two rows for one ({', '.join(self.key.columns)}); write one"
                )
            self._oldest_step = step - self.history * stride
            while (oldest := min(self.by_step)) < self._oldest_step:
                del self.by_step[oldest]
        elif self._batches:
            self.rows = self._updated(self._merged(self._batches))
        self._batches = []

    def backdate(self, step: int, values: Sequence[Any]) -> None:
        if self.history:
            self.by_step[step] = self._merged(
                [self.by_step.get(step, self.none), self._as_rows(values)]
            )

    def lookup(self, column: str, key: Sequence[Any]) -> Any:
        if column not in self._dtypes or len(key) != len(self.key.columns):
            raise InputError(
                f"lookup takes one of the columns {', '.join(self._dtypes)}, "
                f"and then the key ({', '.join(self.key.columns)})"
            )
        rows = self.rows
        if len(key) > len(self._given):
            step, *key = key
            if step < self._oldest_step:
                raise InputError(
                    f"step {step} is further back than is kept; declare a longer history= for it"
                )
            rows = self.by_step.get(step, self.none)
        if len(key) == 1 and rows[column].dtype == float and _same_ids(key[0], rows[AGENT]):
            return rows[column].copy()
        places, found = self._locate(rows, key)
        values = np.full(np.shape(places), NA, object if rows[column].dtype == object else float)
        values[found] = rows[column][places[found]]
        return values[()]

    def kept(self) -> dict[str, Any]:
        return {"rows": self.rows, "by_step": self.by_step, "oldest_step": self._oldest_step}

    def resume(self, rows: Rows, by_step: dict[int, Rows], oldest_step: float) -> None:
        self.rows, self.by_step, self._oldest_step = rows, by_step, oldest_step

    def _locate(self, rows: Rows, key: Sequence[ArrayLike]) -> tuple[Integers, NDArray[np.bool_]]:
        if not key:
            return np.array(0), np.array(row_count(rows) > 0)
        if len(key) == 1:
            places, found = find(rows[AGENT], np.asarray(key[0]))
            return np.asarray(places), np.asarray(found)
        stored = zip(*(rows[name].tolist() for name in self._given), strict=True)
        place_of = {row_key: place for place, row_key in enumerate(stored)}
        places = np.vectorize(lambda *wanted: place_of.get(wanted, -1), otypes=[np.int64])(*key)
        return places, np.asarray(places >= 0)

    def _gather_single_rows(self) -> None:
        if self._single_rows:
            rows, self._single_rows = self._single_rows, []
            self._batches.append(self._as_rows(list(zip(*rows, strict=True))))

    def _as_rows(self, values: Sequence[Any]) -> Rows:
        count, rows = len(values[0]), {}
        for (name, dtype), column in zip(self._dtypes.items(), values, strict=True):
            array = _as_array(column, dtype, name)
            if array.shape != (count,):
                if array.ndim:
                    raise InputError(
                        f"{name} has the shape {array.shape}; give one value for each row, "
                        f"here {count}"
                    )
                array = np.full(count, array)
            rows[name] = array
        return rows

    def _merged(self, batches: Sequence[Rows]) -> Rows:
        """Sorted by key, with the last row of each key."""
        if not batches:
            return self.none
        rows = batches[0]
        if len(batches) > 1:
            rows = {name: np.concatenate([batch[name] for batch in batches]) for name in rows}
        if row_count(rows) <= 1:
            return rows
        if not self._order:
            return {name: column[-1:] for name, column in rows.items()}
        leading = rows[self._order[0]]
        if not np.count_nonzero(leading[1:] <= leading[:-1]):
            return rows
        order = np.lexsort([rows[name] for name in reversed(self._order)])
        is_last = np.any([np.diff(rows[name][order]) != 0 for name in self._order], axis=0)
        return {name: column[order[np.append(is_last, True)]] for name, column in rows.items()}

    def _updated(self, newer: Rows) -> Rows:
        if self.key is Key.RUN:
            return newer
        places, found = find(self.rows[AGENT], newer[AGENT])
        rows = {}
        for name, column in self.rows.items():
            column[places[found]] = newer[name][found]
            rows[name] = (
                column if found.all() else np.insert(column, places[~found], newer[name][~found])
            )
        return rows


def _as_array(values: Any, dtype: Any, name: str) -> NDArray[Any]:
    """A copy, since the processor may reuse its array before the rows are written out."""
    array = np.array(values, dtype if dtype.hasobject else None)
    if array.dtype == dtype:
        return array
    if array.dtype == object and dtype == np.float64:
        return np.array(
            np.frompyfunc(lambda value: NA if value is None else float(value), 1, 1)(array), dtype
        )
    if array.dtype.kind not in "biuf" or (
        dtype != np.float64 and (array != array.astype(dtype)).any()
    ):
        raise InputError(f"{name} takes {dtype.name} values; declare another type in columns")
    return array.astype(dtype)
