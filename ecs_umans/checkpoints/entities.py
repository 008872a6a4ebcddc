"""A world's entities as data. They keep their numbers and their rows."""

from collections import defaultdict
from typing import Any

import esper
import numpy as np

from ecs_umans.checkpoints.encoding import StateOf
from ecs_umans.compiled.collector import collector_paused
from ecs_umans.ecs import Component, World
from ecs_umans.errors import InputError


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
        "columns": {kind: world.columns(kind) for kind in world.table.kinds},
        "owners": {kind: np.array(entities, np.int64) for kind, entities in owners.items()},
        "others": others,
    }


def restore_entities(world: World, saved: dict[str, Any]) -> None:
    table = world.table
    table.remove(table.entities.copy())
    if len(saved["rows"]):
        table.append(saved["rows"])
    table.highest_entity = saved["highest"]
    for kind, columns in saved["columns"].items():
        for field in columns.dtype.names:
            if field not in kind.defaults:
                raise InputError(f"{kind.__name__} has lost its field {field}; put it back")
            world.columns(kind)[field] = columns[field]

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
