"""The columns of all components: one row per entity, with no gaps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Buffer, Integers, Records
from ecs_umans.compiled.jit import kernel
from ecs_umans.ecs.component import Component
from ecs_umans.errors import InputError

NO_ROW = -1


class EntityTable:
    """Rows move, so a view knows its entity and asks here for the row."""

    def __init__(self) -> None:
        self.count = 0
        self.version = 0
        """Rises whenever rows come, go or move."""
        self.highest_entity = 0
        self.columns = _ColumnsInUse(self)
        self._entities: Integers = np.empty(0, np.int64)
        self._row_of: NDArray[np.int32] = np.empty(0, np.int32)
        self._spare = Buffer(np.uint8)
        self._stores: dict[type[Component], ComponentStore] = {}

    @property
    def entities(self) -> Integers:
        """The entity in each row."""
        return self._entities[: self.count]

    @property
    def kinds(self) -> list[type[Component]]:
        return list(self._stores)

    def store(self, kind: type[Component]) -> "ComponentStore":
        if kind not in self._stores:
            self._stores[kind] = ComponentStore(kind, self, capacity=len(self._entities))
        return self._stores[kind]

    def row_of(self, entity: int) -> int:
        return self._row_of.item(entity) if 0 <= entity < len(self._row_of) else NO_ROW

    def append(self, entities: Integers) -> slice:
        """Give each entity a row of default values."""
        rows = slice(self.count, self.count + len(entities))
        self._entities = _with_room(self._entities, rows.stop, fill=0)
        self.highest_entity = max(self.highest_entity, int(entities.max()))
        self._row_of = _with_room(self._row_of, self.highest_entity + 1, fill=NO_ROW)
        self._entities[rows] = entities
        self._row_of[entities] = np.arange(rows.start, rows.stop)
        for store in self._stores.values():
            store.memory = _with_room(store.memory, rows.stop, fill=store.default_row)
            store.memory[rows] = store.default_row
        self._resize(rows.stop)
        return rows

    def remove(self, entities: Integers) -> None:
        """Fill the gaps with the last rows, so the work does not grow with the table."""
        gaps = self._row_of[entities]
        self._row_of[entities] = NO_ROW
        count = self.count - len(entities)
        gaps = gaps[gaps < count]
        movers = count + np.flatnonzero(self._row_of[self._entities[count : self.count]] != NO_ROW)
        for array in (self._entities, *(store.memory for store in self._stores.values())):
            array[gaps] = array[movers]
        self._row_of[self._entities[gaps]] = gaps
        self._resize(count)

    def reorder(self, rows: Integers) -> None:
        """Row i becomes what `rows[i]` was."""
        for array in (self._entities, *(store.memory for store in self._stores.values())):
            whole_rows = array.view(np.uint8).reshape(-1, array.itemsize)  # faster than by field
            spare = self._spare.shaped(self.count, array.itemsize)
            whole_rows[: self.count] = whole_rows.take(rows, axis=0, out=spare, mode="clip")
        _index_rows(self.entities, self._row_of)
        self.version += 1

    def _resize(self, count: int) -> None:
        self.count = count
        self.version += 1
        self.columns.clear()


class _ColumnsInUse(dict[type[Component], Any]):
    def __init__(self, table: EntityTable) -> None:
        self._table = table

    def __missing__(self, kind: type[Component]) -> Any:
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise InputError(f"{kind!r} has no columns; pass a subclass of Component")
        self[kind] = self._table.store(kind).memory[: self._table.count]
        return self[kind]


class ComponentStore:
    """The columns of one component type, and the storage behind its views."""

    def __init__(self, kind: type[Component], table: EntityTable, capacity: int) -> None:
        self.kind = kind
        self.default_row = np.array(tuple(kind.defaults.values()), kind.dtype)
        self.memory: Records = np.full(capacity, self.default_row)
        self._table = table

    def adopt(self, entity: int, component: Component) -> None:
        """Move a component's values into the entity's row, and make it a view of that row."""
        for field in self.kind.defaults:
            self.write(entity, field, getattr(component, field))
        component._entity, component._storage = entity, self

    def view(self, entity: int) -> Component:
        view = object.__new__(self.kind)
        view._entity, view._storage = entity, self
        return view

    def holds(self, entity: int, component: Component) -> bool:
        return component._storage is self and component._entity == entity

    def read(self, entity: int, field: str) -> Any:
        return self.memory[field].item(self._row(entity))

    def write(self, entity: int, field: str, value: Any) -> None:
        self.memory[field][self._row(entity)] = value

    def _row(self, entity: int) -> int:
        row = self._table.row_of(entity)
        if row == NO_ROW:
            raise LookupError(f"this {self.kind.__name__}'s entity, {entity}, has been removed")
        return row


@kernel
def _index_rows(entities: Integers, row_of: NDArray[np.int32]) -> None:
    for row, entity in enumerate(entities):
        row_of[entity] = row


def _with_room(array: NDArray[Any], size: int, fill: Any) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.full(max(size, 2 * len(array)), fill, array.dtype)
    larger[: len(array)] = array
    return larger
