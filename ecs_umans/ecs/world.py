"""One esper world, its columns and its resources."""

import itertools
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

import esper
import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Integers
from ecs_umans.compiled.collector import collector_paused
from ecs_umans.ecs.component import Columns, Component, LooseValues, values_of
from ecs_umans.ecs.table import NO_ROW, EntityTable
from ecs_umans.errors import InputError

C = TypeVar("C", bound=Component)
R = TypeVar("R")

# esper has one current world for the whole process, so worlds take turns.
_ESPER_LOCK = threading.RLock()
_world_numbers = itertools.count(1)


class _Resources(dict[type, Any]):
    def __missing__(self, kind: type) -> None:
        name = getattr(kind, "__name__", kind)
        if isinstance(kind, type) and issubclass(kind, Component):
            raise InputError(f"{name} is no resource, but a component; use columns({name})")
        raise InputError(f"there is no resource {name}; the scenario has none, or not yet")


class World:
    """Entities with their components, and *resources*: the things there is only one of.

    Inside `with world:` esper's functions, such as `esper.get_components`, act on this world.
    Systems always run inside it.
    """

    def __init__(self, *resources: object) -> None:
        self.table = EntityTable()
        self.is_open = True
        self._name = f"ecs_umans {next(_world_numbers)}"
        self._outer_worlds: list[str] = []
        self._resources = _Resources({type(resource): resource for resource in resources})
        vars(self).update(
            resource=self._resources.__getitem__, columns=self.table.columns.__getitem__
        )
        self._leaving: set[int] = set()
        self._is_removing = False
        self.before_removal: list[Callable[[Integers], None]] = []
        """Each is called with the rows that are about to go."""
        self._loose_seen = LooseValues.made

    def __enter__(self) -> Self:
        _ESPER_LOCK.acquire()
        self._outer_worlds.append(esper.current_world)
        esper.switch_world(self._name)
        return self

    def __exit__(self, *exception: object) -> None:
        esper.switch_world(self._outer_worlds.pop())
        _ESPER_LOCK.release()

    def close(self) -> None:
        """Make esper forget this world. It takes no lock, so the garbage collector may call it."""
        self.is_open = False
        if self._name in esper.list_worlds():
            esper.delete_world(self._name)

    def __len__(self) -> int:
        return self.table.count

    if TYPE_CHECKING:  # in fact two dictionary lookups, since a small step makes fifty of them

        def resource(self, kind: type[R], /) -> R: ...

        def columns(self, kind: type[C], /) -> Columns[C]:
            """Every entity's values of a component. Ask each step: rows come, go and move."""

    @property
    def resources(self) -> list[Any]:
        return list(self._resources.values())

    def set_resource(self, resource: object) -> None:
        self._resources[type(resource)] = resource

    def has(self, kind: type[Component]) -> NDArray[np.bool_]:
        """Which rows have a component that only some entities have. The rest hold its defaults."""
        with self:
            owners = [entity for entity, _ in esper.get_component(kind)]
        return np.isin(self.table.entities, owners)

    def spawn(self, batch: Mapping[type[Component], Mapping[str, NDArray[Any]]]) -> list[int]:
        """Create entities from the columns of their components. In a step, only the spawn phase
        may. Fields that `batch` leaves out have their defaults."""
        stores = [self.table.store(kind) for kind in batch]
        count = max(len(column) for columns in batch.values() for column in columns.values())
        entities = []
        with self, collector_paused():
            for _ in range(count):
                views = list(map(object.__new__, batch))
                entities.append(entity := esper.create_entity(*views))
                for view, store in zip(views, stores):  # noqa: B905 (strict= is slow)
                    view._entity, view._storage = entity, store
        rows = self.table.append(np.array(entities, np.int64))
        for store in stores:
            for field, column in batch[store.kind].items():
                store.memory[field][rows] = column
        return entities

    def attach(self, entity: int, component: object) -> None:
        """Like `esper.add_component`, but a `Component` joins the columns at once."""
        if isinstance(component, type):
            raise InputError(f"attach an instance, {component.__name__}(), not the class")
        if isinstance(component, Component):
            store = self.table.store(type(component))
            if isinstance(component._storage, LooseValues):
                store.adopt(entity, component)
            else:  # it is another entity's view, and stays so
                store.adopt(entity, component := type(component)(**values_of(component)))
        with self:
            esper.add_component(entity, component)

    def remove(self, entities: Iterable[int]) -> None:
        """Queue entities for removal. They stay until `apply_removals`, so loops are safe."""
        self._leaving.update(entities)

    def apply_removals(self) -> None:
        """A listener may remove more entities. They go right after these."""
        while self._leaving and not self._is_removing:
            leaving = sorted(each for each in self._leaving if self.table.row_of(each) != NO_ROW)
            self._leaving, self._is_removing = set(), True
            try:
                for listener in self.before_removal:
                    listener(np.array([self.table.row_of(each) for each in leaving], np.int64))
            finally:
                self._is_removing = False
            with self:
                for entity in filter(esper.entity_exists, leaving):
                    esper.delete_entity(entity, immediate=True)
            self.table.remove(np.array(leaving, np.int64))

    def catch_up_with_esper(self) -> None:
        """Bring the columns in line with `esper.delete_entity` and `esper.add_component` calls.

        esper announces neither, so this has to look at every entity.
        """
        with self:
            esper.clear_dead_entities()
            alive = np.fromiter(esper.get_entities(), np.int64)
            entities = self.table.entities
            self.remove(entities[~np.isin(entities, alive, kind="table")].tolist())
            if self._loose_seen != LooseValues.made:
                self._adopt_loose_components()
                self._loose_seen = LooseValues.made

    def _adopt_loose_components(self) -> None:
        for entity in filter(esper.entity_exists, self.table.entities.tolist()):
            component: object
            for component in esper.components_for_entity(entity):
                if isinstance(component, Component):
                    store = self.table.store(type(component))
                    if not store.holds(entity, component):
                        self.attach(entity, component)
