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
        "highest": world.context.entities.highest,
        "rows": world.table.entities,
        "columns": {
            kind: _stored_columns(kind, world.columns(kind)) for kind in world.table.stores
        },
        "owners": {kind: np.array(entities, np.int64) for kind, entities in owners.items()},
        "others": others,
        "required": world.context.entities.required,
    }


def restore_entities(world: World, saved: dict[str, Any]) -> None:
    keys = "alive", "highest", "rows", "columns", "owners", "others", "required"
    require_keys("entities", saved, keys)
    table, entities = world.table, world.context.entities
    table.remove(table.entities.copy())
    table.append(saved["rows"])
    table.highest_entity = saved["highest"]
    for kind, columns in saved["columns"].items():
        for field, values in _fields_from(kind, columns).items():
            world.columns(kind)[field] = values

    with world, collector_paused():
        esper.clear_database()
        entities.leaving.clear()
        entities.create(saved["alive"].tolist())
        entities.count_on_from(saved["highest"])
        for kind, owners in saved["owners"].items():
            entities.add_views(table.rows_of(owners), kind)
        for other in saved["others"]:
            esper.add_component(other["entity"], other["value"])
        world.require(*entities.required, *saved["required"])
        world.remove(np.setdiff1d(saved["rows"], saved["alive"]).tolist())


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
