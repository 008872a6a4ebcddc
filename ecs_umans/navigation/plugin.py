"""The plug-in behind <Navigation>: routes around walls, with places, journeys and doors."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import esper
import numpy as np
import shapely

from ecs_umans.compiled.arrays import Integers
from ecs_umans.components.meter import Meter
from ecs_umans.components.route import NO_PLACE, UNPLANNED, Route
from ecs_umans.costs.body import passing_radius
from ecs_umans.declarations.attributes import Words, attribute
from ecs_umans.ecs import Schedule, System, World
from ecs_umans.ecs.plugin import Plugin
from ecs_umans.ecs.spec import children, refuse_unusable_ids
from ecs_umans.errors import ErrorLog, InputError, counted, suggest
from ecs_umans.geometry.marks import Mark
from ecs_umans.geometry.shapes import Line
from ecs_umans.geometry.space import solid_of
from ecs_umans.geometry.vectors import Vector
from ecs_umans.navigation.closed_doors import closed_doors_before
from ecs_umans.navigation.design_limits import CODES, create_meters, doors_above, ways_around_meters
from ecs_umans.navigation.places import Places
from ecs_umans.navigation.reach import MOST_ROUTES, refuse_any, routes_from, stranded_agents
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door, Go, Journey, Place
from ecs_umans.specs.scenario import Scenario
from ecs_umans.systems.doors import Doors
from ecs_umans.systems.journeys import Journeys
from ecs_umans.systems.metering import Metering
from ecs_umans.systems.routing import Routing

_LOOSE = 0.1  # metres


class Navigation(Plugin):
    """Agents find their way around obstacles, and may follow journeys from place to place.

    Without it, each walks straight at its goal. An empty `Navigation()` is enough for routing.
    """

    places: Sequence[Place] = children(Place)
    doors: Sequence[Door] = children(Door)
    journeys: Sequence[Journey] = children(Journey)

    limits: Literal["imo", "sfpe"] | None = attribute(
        None, "a design code, whose flow no opening may exceed"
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
        for item in *self.places, *self.doors:
            esper.create_entity(item)
        world.set_resource(places := Places(scenario.obstacles))
        places.catch_up()
        if self.limits:
            create_meters(CODES[self.limits], scenario, self.doors)
        if self._has_limits:
            add(Metering())
        if self.doors:
            add(doors := Doors())
            doors.catch_up()
        world.set_resource(RoadMaps(world.resource(Walls)))
        if self.places:
            add(Journeys(self.all_journeys, places))
        add(Routing())

        for warning in self._loose_doors(world.resource(Walls)):
            world.warn(warning)
        for warning in doors_above(CODES[self.limits], self.doors) if self.limits else ():
            world.warn(warning)
        for warning in ways_around_meters(scenario, self.places) if self._has_limits else ():
            world.warn(warning)
        refuse_any(stranded_agents(world, scenario))

    def facts(self, world: World) -> dict[str, Any]:
        reached = world.resource(Journeys).reached if self.places else {}
        return {"reached": reached, "limits": self.limits or "none"}

    def summary(self, world: World) -> Iterator[str]:
        if reached := self.facts(world)["reached"]:
            yield f"Reached: {', '.join(f'{place} {count:,}' for place, count in reached.items())}."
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
        routes, regions = world.columns(Route), world.resource(Places).regions
        for row in rows.tolist():
            route = routes[row]
            to = (route.goal_x, route.goal_y) if route.place == NO_PLACE else regions[route.place]
            doors = closed_doors_before(world, row, to) if route.destination != UNPLANNED else []
            yield f"at the closed door {doors[0][0].id}" if doors else None

    def shapes(self, world: World) -> Iterator[Mark]:
        for _, place in sorted(esper.get_component(Place)):
            yield Mark(place.region, "place", name=place.id, colour="#009e73", opacity=0.6)
        for _, door in sorted(esper.get_component(Door)):
            name = f"{door.id}, {door.flow:.3g}/s" if door.flow else door.id
            yield Mark(door.line, "door", name=name, colour="#e69f00")
        for entity, meter in sorted(esper.get_component(Meter)):
            if not esper.has_component(entity, Door):
                line, name = Line(meter.line.coords), f"{meter.flow:.3g}/s"
                yield Mark(line, "limited flow", name=name, colour="#d55e00", opacity=0.7)

    def routes(self, world: World) -> Iterator[list[Vector]]:
        agents = world.resource(Scenario).agents
        for agent in agents[:: 1 + len(agents) // MOST_ROUTES]:
            if wish := agent.journey or agent.goal:
                radius = passing_radius(
                    *world.resource(Policies).build_of(agent.policy), agent.radius
                )
                yield from routes_from(world, agent.position, radius, wish)

    def _loose_doors(self, walls: Walls) -> Iterator[str]:
        solids = [solid_of(each) for each in walls.fixed] if self.doors else []
        for door in self.doors:
            others = [shapely.LineString(d.line.points) for d in self.doors if d is not door]
            for x, y in door.line.points:
                frames = np.array([*solids, *others], object)
                if not shapely.dwithin(frames, shapely.Point(x, y), _LOOSE).any():
                    yield (
                        f"door {door.id} touches no wall at ({x:g}, {y:g}), so people may get "
                        "past it"
                    )
