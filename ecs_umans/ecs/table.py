"""The columns of all components: one row per entity, with no gaps.

Every row has room for every component, so a kernel finds all of an entity's values under one index.
Which of them the entity really has is a mask for each type.
"""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Buffer, Integers, Mask, Records
from ecs_umans.compiled.jit import kernel
from ecs_umans.ecs.component import Component, LooseValues, values_of
from ecs_umans.errors import InputError

NO_ROW = -1

Query = tuple[tuple[type, ...], tuple[type, ...]]
"""The types that an entity must have, and those that it must not."""


class EntityTable:
    """Rows move, so a view knows its entity and asks here for the row."""

    def __init__(self) -> None:
        self.count = 0
        self.version = 0
        """Rises whenever rows come, go or move."""
        self.revision = 0
        """Rises then too, and whenever a component comes or goes."""
        self.highest_entity = 0
        self.stores: dict[type[Component], ComponentStore] = {}
        self._entities: Integers = np.empty(0, np.int64)
        self._row_of: NDArray[np.int32] = np.empty(0, np.int32)
        self._masks: Mask = np.empty((0, 0), np.bool_)
        self._mask_numbers: dict[type, int] = {}
        self._presence: dict[type, Mask] = {}
        self._answers: dict[Query, Integers] = {}
        self._spare = Buffer(np.uint8)

    @property
    def entities(self) -> Integers:
        """The entity in each row."""
        return self._entities[: self.count]

    def row_of(self, entity: int) -> int:
        return self._row_of.item(entity) if 0 <= entity < len(self._row_of) else NO_ROW

    def rows_of(self, entities: Integers) -> Integers:
        """Of entities that all have one."""
        return self._row_of[entities].astype(np.int64)

    def store(self, kind: type[Component]) -> "ComponentStore":
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise InputError(f"{kind!r} has no columns; pass a subclass of Component")
        if kind not in self.stores:
            self._refuse_second_definition(kind)
            self.stores[kind] = ComponentStore(kind, self, capacity=len(self._entities))
        return self.stores[kind]

    def presence(self, kind: type) -> Mask:
        """Which rows have a component of this type. Change it through `mark`."""
        try:
            return self._presence[kind]
        except (KeyError, TypeError):
            return self._presence.setdefault(kind, self._mask_of(kind))

    def _mask_of(self, kind: type) -> Mask:
        if not isinstance(kind, type):
            raise InputError(f"{kind!r} is no type of component; pass its class")
        if kind not in self._mask_numbers:
            self._refuse_second_definition(kind)
            self._mask_numbers[kind] = len(self._mask_numbers)
            self._masks = np.pad(self._masks, ((0, 1), (0, 0)))
            self._presence.clear()
            self.revision += 1
        return self._masks[self._mask_numbers[kind], : self.count]

    def mark(self, rows: int | Integers, kind: type, *, is_present: bool) -> None:
        self.presence(kind)[rows] = is_present
        self.revision += 1
        self._answers.clear()

    def matching(self, query: Query) -> Integers:
        """The answer is kept until rows or components come or go."""
        if query not in self._answers:
            masks = [*map(self.presence, query[0]), *(~self.presence(kind) for kind in query[1])]
            rows = reduce(np.logical_and, masks).nonzero()[0] if masks else np.arange(self.count)
            self._answers[query] = rows
            self._answers[query].flags.writeable = False
        return self._answers[query]

    def append(self, entities: Integers) -> Integers:
        """Give each entity a row, with default values and no components."""
        rows = np.arange(self.count, end := self.count + len(entities))
        self.highest_entity = int(entities.max(initial=self.highest_entity))
        self._row_of = _with_room(self._row_of, self.highest_entity + 1, fill=NO_ROW)
        self._entities = _with_room(self._entities, end)
        if growth := len(self._entities) - self._masks.shape[1]:
            self._masks = np.pad(self._masks, ((0, 0), (0, growth)))
        self._entities[rows], self._row_of[entities] = entities, rows
        self._masks[:, self.count : end] = False
        for store in self.stores.values():
            store.memory = _with_room(store.memory, end)
            store.memory[self.count : end] = store.default_row
        self._rows_have_changed(end)
        return rows

    def remove(self, entities: Integers) -> None:
        """Fill the gaps with the last rows, so the work does not grow with the table."""
        gaps = self._row_of[entities]
        self._row_of[entities] = NO_ROW
        count = self.count - len(entities)
        gaps = gaps[gaps < count]
        movers = count + (self._row_of[self._entities[count : self.count]] != NO_ROW).nonzero()[0]
        for array in self._arrays():
            array.put(gaps, array.take(movers))
        self._masks[:, gaps] = self._masks.take(movers, axis=1)
        self._row_of[self._entities[gaps]] = gaps
        self._rows_have_changed(count)

    def reorder(self, rows: Integers) -> None:
        """Row i becomes what `rows[i]` was."""
        for array in (each for each in self._arrays() if each.nbytes):  # a tag has no fields
            whole_rows = array.view(np.uint8).reshape(len(array), -1)  # faster than by field
            spare = self._spare.shaped(self.count, whole_rows.shape[1])
            whole_rows[: self.count] = whole_rows.take(rows, axis=0, out=spare, mode="clip")
        self._masks[:, : self.count] = self._masks.take(rows, axis=1)
        _index_rows(self.entities, self._row_of)
        self._rows_have_changed(self.count)

    def _refuse_second_definition(self, kind: type) -> None:
        """It would get columns of its own, and silently read as its defaults."""
        for other in (*self.stores, *self._mask_numbers) if issubclass(kind, Component) else ():
            is_rival = other is not kind and issubclass(other, Component)
            if is_rival and kind._definition.replaces(other._definition):  # type: ignore[attr-defined]
                raise InputError(
                    f"{kind.__name__} has been defined again, with changes, and this simulation "
                    "has met the other version; run the code that uses it again too, and make a "
                    "new simulation"
                )

    def _arrays(self) -> list[NDArray[Any]]:
        return [self._entities, *(store.memory for store in self.stores.values())]

    def _rows_have_changed(self, count: int) -> None:
        self.count = count
        self.version += 1
        self._presence.clear()
        self.revision += 1
        self._answers.clear()
        for store in self.stores.values():
            store.columns = store.memory[:count]


class ComponentStore:
    """The columns of one component type, and the storage behind its views."""

    def __init__(self, kind: type[Component], table: EntityTable, capacity: int) -> None:
        self.kind = kind
        self.default_row = np.array(tuple(kind.defaults.values()), kind.dtype)
        self.memory: Records = np.full(capacity, self.default_row)
        self.columns: Any = self.memory[: table.count]
        """The part of the memory that is in use."""
        self._table = table

    def adopt(self, entity: int, component: Component) -> Component:
        """Copy a component's values into the entity's row. Returns a view of that row: the
        component itself, unless it is another entity's."""
        self.memory[self._row(entity)] = tuple(values_of(component).values())
        if isinstance(component._storage, LooseValues):
            component._entity, component._storage = entity, self
        is_own = component._entity == entity and component._storage is self
        return component if is_own else self.view(entity)

    def release(self, entity: int, view: Component) -> None:
        """The reverse: the view takes its values along, and the row is back at the defaults."""
        view._entity, view._storage = -1, LooseValues(values_of(view))
        self.memory[self._row(entity)] = self.default_row

    def view(self, entity: int) -> Component:
        view = object.__new__(self.kind)
        view._entity = entity
        view._storage = self
        return view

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


def _with_room(array: NDArray[Any], size: int, fill: int | None = None) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    if fill is not None:
        larger[len(array) :] = fill
    return larger
