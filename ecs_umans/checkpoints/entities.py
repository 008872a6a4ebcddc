"""A world's entities as data. They keep their numbers and their rows."""

from collections import defaultdict
from typing import Any

import esper
import numpy as np

from ecs_umans.checkpoints.encoding import StateOf
from ecs_umans.checkpoints.schema import attributes_from, keys_of, require_keys
from ecs_umans.compiled.arrays import columns_of
from ecs_umans.compiled.collector import collector_paused
from ecs_umans.ecs import Component, World
from ecs_umans.errors import InputError
from ecs_umans.user_code.locations import is_built_in


def capture_entities(world: World) -> dict[str, Any]:
    owners: defaultdict[type, list[int]] = defaultdict(list)
    others = []
    with world:
        alive = sorted(esper.get_entities())
        for entity in alive:
            component: Any
            for component in esper.components_for_entity(entity):
                if isinstance(component, Component) and component._entity == entity:
                    owners[type(component)].append(entity)
                else:
                    others.append(StateOf(component, {"entity": entity, "value": component}))
    return {
        "alive": np.array(alive, np.int64),
        "highest": max([world.table.highest_entity, *alive[-1:]]),
        "rows": world.table.entities,
        "columns": {kind: _stored_columns(kind, world.columns(kind)) for kind in world.table.kinds},
        "owners": {kind: np.array(entities, np.int64) for kind, entities in owners.items()},
        "others": others,
    }


def restore_entities(world: World, saved: dict[str, Any]) -> None:
    require_keys("entities", saved, ("alive", "highest", "rows", "columns", "owners", "others"))
    table = world.table
    table.remove(table.entities.copy())
    if len(saved["rows"]):
        table.append(saved["rows"])
    table.highest_entity = saved["highest"]
    for kind, columns in saved["columns"].items():
        for field, values in _fields_from(kind, columns).items():
            world.columns(kind)[field] = values

    with world, collector_paused():
        components: dict[int, list[Any]] = {entity: [] for entity in saved["alive"].tolist()}
        for kind, entities in saved["owners"].items():
            for entity in entities.tolist():
                components[entity].append(table.store(kind).view(entity))
        for other in saved["others"]:
            components[other["entity"]].append(other["value"])
        esper.clear_database()
        for entity in range(1, saved["highest"] + 1):  # esper can only count up
            esper.create_entity(*components.get(entity, ()))
            if entity not in components:
                esper.delete_entity(entity, immediate=True)


def _stored_columns(kind: type[Component], rows: Any) -> dict[str, Any]:
    keys = {field: key for key, field in keys_of(kind).items()}
    return {keys.get(field, field): values for field, values in columns_of(rows).items()}


def _fields_from(kind: type[Component], columns: dict[str, Any]) -> dict[str, Any]:
    """A field that was not stored keeps its default."""
    if is_built_in(kind):
        return attributes_from(kind, columns)
    if lost := columns.keys() - kind.defaults.keys():
        raise InputError(f"{kind.__name__} has lost its field {min(lost)}; put it back")
    return columns
