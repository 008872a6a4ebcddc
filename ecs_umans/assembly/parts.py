"""Put a scenario, a world and a schedule together."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import esper

from ecs_umans.assembly.checked_systems import with_error_context
from ecs_umans.assembly.run_description import describe_run
from ecs_umans.compiled.arrays import Integers
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Contact, Heading, Identity, Kinematics, Policy, Position
from ecs_umans.components.circling import Circling
from ecs_umans.ecs import Clock, Schedule, World
from ecs_umans.processors.tracker import Tracker
from ecs_umans.resources.agents import Agents
from ecs_umans.resources.agents_by_id import AgentsById
from ecs_umans.resources.events import Events
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.spawn_queue import SpawnQueue
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.worlds import space_of
from ecs_umans.systems import standard_systems
from ecs_umans.systems.observation import EntryObservation, Observation

if TYPE_CHECKING:
    from ecs_umans.processors.manager import MeasuredRun


def new_world(
    scenario: Scenario, seed: int, workers: Workers, warn: Callable[[str], None]
) -> World:
    """With its resources, and no agents yet."""
    world = World(
        clock := Clock(scenario.delta_time),
        SpawnQueue(scenario.delta_time),
        Seed(seed),
        workers,
        Events(clock),
        Policies(scenario.policies),
        Walls(scenario.obstacles, scenario.world.torus),
        warn=warn,
    )
    world.require(Identity, Position, Kinematics, Heading, Contact, Circling)
    world.set_resource(AgentsById(world))
    world.set_resource(Agents(world))
    world.before_removal.append(partial(_announce_removal, world))
    world.context.entities.after_creation.append(partial(_warn_of_false_agent, world))
    return world


def new_schedule(scenario: Scenario, world: World, warn: Callable[[str], None]) -> Schedule:
    schedule = Schedule(world)
    schedule.wrap(partial(with_error_context, world))
    systems = standard_systems()
    if scenario.navigation or scenario.sources:
        from ecs_umans.navigation.setup import navigation_systems

        systems += navigation_systems(scenario, world, warn)
    for system in systems:
        schedule.add(system)
    for name, spec in scenario.named_systems.items():
        schedule.add(spec.build(), name=name, every=spec.every)
    return schedule


def observed(
    scenario: Scenario, world: World, schedule: Schedule, warnings: Sequence[str]
) -> "MeasuredRun":
    """Add the systems that show the world to output processors."""
    from ecs_umans.processors.manager import MeasuredRun

    space = space_of(scenario.world, world.resource(Walls).polygons)
    tracker = Tracker(scenario.name, scenario.delta_time, space)
    tracker.live = world.resource(AgentsById)
    schedule.add(entries := EntryObservation())
    schedule.add(observation := Observation(world, tracker, entries))
    describe = partial(describe_run, world, scenario, warnings)
    return MeasuredRun(scenario.delta_time, space, observation.state_now, describe)


def release(world: World) -> None:
    world.resource(Workers).close()
    world.close()


def _announce_removal(world: World, rows: Integers) -> None:
    world.resource(Events).announce("removal", world.columns(Identity)["id"][rows])


def _warn_of_false_agent(world: World, entity: int) -> None:
    if esper.has_component(entity, Policy):
        world.warn(
            "an entity from esper.create_entity is no agent, and will not move even with a Policy; "
            "add an agent with agents.add(AgentSpec(…))"
        )
