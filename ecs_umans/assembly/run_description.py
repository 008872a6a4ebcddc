"""What run.json says of a simulation: how it went, and what it takes to repeat it."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from ecs_umans.ecs import World
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.spawn_queue import SpawnQueue
from ecs_umans.scenario.writer import outputs_xml, policy_xml, system_xml
from ecs_umans.specs.scenario import Scenario


def describe_run(
    world: World, scenario: Scenario, warnings: Sequence[str], steps: int
) -> dict[str, Any]:
    """`steps` counts the whole steps that were written."""
    queue = world.resource(SpawnQueue)
    return {
        "complete": steps >= (scenario.steps or 0),
        "is_simulation": True,
        "seed": world.resource(Seed).value,
        "steps": steps,
        "agents": queue.total,
        "arrived": queue.arrivals,
        "reached": places_reached(world, scenario),
        "backlog": _backlog(world, scenario),
        "warnings": list(warnings),
        "scenario": scenario.name,
        "input_files": scenario.origin.digests,
        "settings": scenario.origin.settings,
        "changed_in_python": not scenario.origin.describes(scenario),
        "end_time": scenario.end_time,
        "policies": [policy_xml(policy) for policy in world.resource(Policies).specs],
        "systems": [system_xml(system) for system in scenario.systems],
        "outputs": outputs_xml(scenario.outputs),
        "libraries": {"numba": numba.__version__, "numpy": np.__version__},
    }


def places_reached(world: World, scenario: Scenario) -> dict[str, int]:
    if not (scenario.navigation and scenario.navigation.places):
        return {}
    from ecs_umans.navigation import Journeys

    return dict(world.resource(Journeys).reached)


def _backlog(world: World, scenario: Scenario) -> dict[str, int]:
    if not scenario.sources:
        return {}
    from ecs_umans.navigation import Sources

    return world.resource(Sources).backlog
