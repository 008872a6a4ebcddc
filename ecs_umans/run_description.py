"""What run.json says: how the run went, and what it takes to repeat it."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from ecs_umans.compiled.random import Seed
from ecs_umans.components.roster import Roster
from ecs_umans.costs.policies import Policies
from ecs_umans.ecs import Clock, World
from ecs_umans.scenario import Scenario
from ecs_umans.scenario.writer import policy_xml


def describe_run(
    world: World, scenario: Scenario, steps: int, warnings: Sequence[str]
) -> dict[str, Any]:
    """`steps` counts the whole steps that were written."""
    roster, clock = world.resource(Roster), world.resource(Clock)
    return {
        "complete": steps == clock.step and steps >= (scenario.steps or 0),
        "seed": world.resource(Seed).value,
        "steps": steps,
        "agents": roster.enrolled,
        "arrived": roster.arrivals,
        "warnings": list(warnings),
        "scenario": scenario.name,
        "sources": {str(file.absolute()): digest for file, digest in scenario.sources.items()},
        "delta_time": scenario.delta_time,
        "end_time": scenario.end_time,
        "policies": [policy_xml(policy) for policy in world.resource(Policies).specs],
        "libraries": {name: version(name) for name in ("numba", "numpy")},
    }
