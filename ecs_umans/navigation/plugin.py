"""The plug-in behind <Navigation>: routes around walls, with places, journeys and doors."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import esper

from ecs_umans.compiled.arrays import Integers
from ecs_umans.components.door_state import DoorState
from ecs_umans.components.meter import Meter
from ecs_umans.components.next_seam import NextSeam
from ecs_umans.components.route import UNPLANNED, Route
from ecs_umans.costs.body import passing_radius
from ecs_umans.declarations.attributes import Words, attribute
from ecs_umans.ecs import Schedule, System, World
from ecs_umans.ecs.plugin import Plugin
from ecs_umans.ecs.spec import children, refuse_unusable_ids
from ecs_umans.errors import ErrorLog, InputError, counted, suggest
from ecs_umans.geometry.marks import Mark
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.closed_doors import closed_doors_before
from ecs_umans.navigation.design_limits import CODES, create_meters, doors_above, ways_around_meters
from ecs_umans.navigation.destinations import final_destinations
from ecs_umans.navigation.door_rules import loose_doors, use_door_rules
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.reach import MOST_ROUTES, refuse_any, routes_from, stranded_agents
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.run_facts import journey_facts, plan_facts
from ecs_umans.navigation.services import (
    queue_marks,
    service_facts,
    service_summary,
    use_service_points,
)
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door, Go, Journey, Place
from ecs_umans.specs.scenario import Scenario
from ecs_umans.specs.zone import Zone
from ecs_umans.systems.doors import Doors
from ecs_umans.systems.grouping import use_groups
from ecs_umans.systems.journeys import Journeys
from ecs_umans.systems.metering import use_meters
from ecs_umans.systems.routing import Routing
from ecs_umans.systems.zones import use_zones, zone_marks

_MOST_LABELS = 30  # more would hide the plan


class Navigation(Plugin):
    """The plug-in that lets agents find their way around obstacles, and from place to place.

    Without it, each agent walks straight at its goal, even into a wall. With it, each agent's
    preferred velocity points along the shortest way that is wide enough, and its policy still
    avoids the others. Give it to `Scenario(navigation=…)`. An empty `Navigation()` is enough for
    routing to goals. It does not work in a toric world.

    Args:
        places: Where people can be sent, each a `Place`.
        doors: The openings that can be shut or limited, each a `Door`.
        journeys: The series of places that people can visit, each a `Journey`.
        zones: The areas that slow people or put them off, each a `Zone`.

    Example:
        A wall stands between the walker and its goal.

        >>> from ecs_umans import AgentSpec, Scenario, Simulation, load_policy
        >>> from ecs_umans.navigation import Navigation
        >>> wall = [(2, -2), (3, -2), (3, 2), (2, 2)]
        >>> walker = AgentSpec(position=(0, 0), goal=(5, 0))
        >>> usual = {"delta_time": 0.1, "policies": [load_policy("ORCA")], "agents": [walker]}
        >>> for navigation in None, Navigation():
        ...     with Simulation(Scenario(obstacles=[wall], navigation=navigation, **usual)) as sim:
        ...         sim.run(until=12)
        ...         print(sim.arrived)
        0
        1
    """

    places: Sequence[Place] = children(Place)
    doors: Sequence[Door] = children(Door)
    journeys: Sequence[Journey] = children(Journey)
    zones: Sequence[Zone] = children(Zone)

    limits: Literal["imo", "sfpe"] | None = attribute(
        None, "a design code, whose flow no opening may exceed"
    )
    choose: Literal["queue", "nearest"] = attribute(
        "queue", "how people pick doors and stairs: by the time with their queues, or without"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unusable_ids([*self.places, *self.journeys])
        log, known = ErrorLog(), [place.id for place in self.places]
        for leg in (leg for journey in self.journeys for leg in journey.legs):
            for name in (name for name in leg.to if name not in known):
                log.error(leg, f"there is no place {name!r}; {suggest(name, known)}")
        log.raise_errors()

    @property
    def all_journeys(self) -> dict[str, Sequence[Go]]:
        """A place's id also stands for the journey that goes just there."""
        direct = {place.id: (Go(to=Words([place.id])),) for place in self.places}
        return direct | {journey.id: journey.legs for journey in self.journeys}

    @property
    def _has_limits(self) -> bool:
        return bool(self.limits) or any(door.flow for door in self.doors)

    def check(self, scenario: Scenario) -> None:
        if scenario.world.torus.width:
            raise InputError("there is no routing in a toric world; leave the navigation out")

    def build(self, world: World, schedule: Schedule) -> None:
        def add(system: System) -> None:
            schedule.add(system)
            world.set_resource(system)

        scenario = world.resource(Scenario)
        for item in *self.places, *self.doors, *self.zones:
            esper.create_entity(item)
        world.set_resource(places := Places(world.resource(Walls)))
        places.catch_up()
        if self.limits:
            create_meters(CODES[self.limits], world.resource(Walls), self.doors)
        if self._has_limits:
            use_meters(world, schedule)
        if self.doors:
            add(doors := Doors())
            doors.catch_up()
        if world.resource(Walls).layers.seams:
            _route_between_floors(world, schedule, self.choose == "queue")
        else:
            world.set_resource(RoadMaps(world.resource(Walls)))
        if self.places:
            add(Journeys(self.all_journeys, places))
        add(Routing())
        use_door_rules(self, world, schedule)
        if self.zones:
            use_zones(world, schedule)
        use_service_points(world, schedule, self.journeys)
        use_groups(world, schedule)

        for warning in loose_doors(self, world.resource(Walls)):
            world.warn(warning)
        for warning in doors_above(CODES[self.limits], self.doors) if self.limits else ():
            world.warn(warning)
        for warning in ways_around_meters(scenario, self.places) if self._has_limits else ():
            world.warn(warning)
        refuse_any(world, stranded_agents(world, scenario))

    def facts(self, world: World) -> dict[str, Any]:
        reached = world.resource(Journeys).reached if self.places else {}
        return {
            "reached": reached,
            "limits": self.limits or "none",
            **plan_facts(self.places, self.doors, self.journeys, self.zones),
            **(journey_facts(world) if self.places else {}),
            **service_facts(),
        }

    def summary(self, world: World) -> Iterator[str]:
        if reached := self.facts(world)["reached"]:
            yield f"Reached: {', '.join(f'{place} {count:,}' for place, count in reached.items())}."
        yield from service_summary()
        meters, policies = esper.get_component(Meter), world.resource(Policies).specs
        if self.limits:
            code = CODES[self.limits]
            own = ", ".join(door.id for door in self.doors if door.flow)
            yield (
                f"The flow is limited at {counted(len(meters), 'opening')}, by {code.title} code"
                + (f", or by the door's own flow at {own}." if own else ".")
            )
        elif any(each.fitted_step for policy in policies for each in policy.active_cost_functions):
            yield (
                f"Flows{' at openings without a flow=' * bool(meters)} are a laboratory's, and no "
                'design values. For those, write <Navigation limits="imo"> or "sfpe".'
            )

    def holdups(self, world: World, rows: Integers) -> Iterator[str | None]:
        for row, to in zip(rows.tolist(), final_destinations(world, rows), strict=True):
            route = world.columns(Route)[row]
            doors = closed_doors_before(world, row, to) if route.destination != UNPLANNED else []
            yield f"at the closed door {doors[0][0].id}" if doors else None

    def shapes(self, world: World) -> Iterator[Mark]:
        yield from zone_marks()
        for _, place in sorted(esper.get_component(Place)):
            yield Mark(
                place.region,
                "place",
                name=place.id,
                colour="#009e73",
                opacity=0.3 if isinstance(place.region, Area) else 0.8,
                floor=place.floor,
            )
        yield from queue_marks()
        for entity, door in sorted(esper.get_component(Door)):
            name = f"{door.id}, {door.flow:.3g}/s" if door.flow else door.id
            state = esper.try_component(entity, DoorState)
            is_open = state.is_open if state else door.open
            colour = "#e69f00" if is_open else "#b2182b"
            yield Mark(
                door.line, "door", name=name, colour=colour, floor=door.floor, is_open=is_open
            )
        meters = sorted(esper.get_component(Meter))
        for entity, meter in meters:
            if not esper.has_component(entity, Door):
                layers = world.resource(Walls).layers
                label = f"{meter.flow:.3g}/s" if len(meters) <= _MOST_LABELS else None
                line = Line(map(layers.in_plan, meter.line.coords))
                floor = layers.name_at(meter.line.coords[0][0])
                yield Mark(
                    line,
                    "limited flow",
                    name=label,
                    colour="#708090",
                    opacity=0.5,
                    floor=floor,
                    is_dotted=True,
                )

    def routes(self, world: World) -> Iterator[list[Vector]]:
        agents, layers = world.resource(Scenario).agents, world.resource(Walls).layers
        for agent in agents[:: 1 + len(agents) // MOST_ROUTES]:
            start, goal = layers.on_sheet([agent.position, agent.goal or (0, 0)], agent.floor)
            if wish := agent.journey or (agent.goal and goal):
                radius = passing_radius(
                    *world.resource(Policies).build_of(agent.policy), agent.radius
                )
                yield from routes_from(world, start, radius, wish)


def _route_between_floors(world: World, schedule: Schedule, weighs_queues: bool) -> None:
    from ecs_umans.navigation.building_maps import BuildingMaps  # scipy is slow to load
    from ecs_umans.systems.stair_choice import StairChoice
    from ecs_umans.systems.turning import Turning

    world.set_resource(maps := BuildingMaps(world.resource(Walls)), kind=RoadMaps)
    world.require(NextSeam)
    schedule.add(StairChoice(maps, weighs_queues))
    schedule.add(Turning())
