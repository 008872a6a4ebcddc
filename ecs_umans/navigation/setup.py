"""Give a simulation the systems that its scenario's navigation and sources call for."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely

from ecs_umans.ecs import System, World
from ecs_umans.errors import InputError
from ecs_umans.geometry.space import solid_of
from ecs_umans.navigation.reach import out_of_reach, stops_of, stranded_agents, wish_of
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.spawner import Spawner
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.navigation import Door
from ecs_umans.specs.scenario import Scenario
from ecs_umans.systems.doors import Doors
from ecs_umans.systems.journeys import Journeys
from ecs_umans.systems.routing import Routing
from ecs_umans.systems.sources import Sources

_LOOSE = 0.1  # metres
_PROBES = 200
_NOTABLE_SHARE = 0.03
_MOST_ERRORS = 5
_HINT = "Check that both ends are on the floor, and that the gaps between them are wide enough"


def bare_world(scenario: Scenario) -> World:
    """Enough to find routes and free spots in, without a simulation."""
    world = World(Seed(0), walls := Walls(scenario.obstacles, scenario.world.torus))
    if scenario.navigation:
        world.set_resource(RoadMaps(walls, scenario.navigation))
    return world


def navigation_systems(
    scenario: Scenario, world: World, warn: Callable[[str], None]
) -> list[System]:
    """Each is a resource of the world too. Raises InputError if anyone cannot reach their goal."""
    systems: list[System] = []
    errors: list[Iterator[str]] = []
    if navigation := scenario.navigation:
        for warning in _loose_doors(scenario, navigation.doors):
            warn(warning)
        if navigation.doors:
            systems.append(Doors(navigation.doors, world.resource(Walls)))
        world.set_resource(RoadMaps(world.resource(Walls), navigation))
        systems += [Journeys(navigation), Routing()] if navigation.places else [Routing()]
        errors.append(stranded_agents(world, scenario))
    if scenario.sources:
        systems.append(sources := Sources(scenario, world))
        errors += (_source_errors(spawner, scenario, world, warn) for spawner in sources.spawners)
    if found := list(itertools.islice(itertools.chain(*errors), _MOST_ERRORS)):
        raise InputError(f"{'; '.join(found)}. {_HINT}")
    for system in systems:
        world.set_resource(system)
    return systems


def _loose_doors(scenario: Scenario, doors: Sequence[Door]) -> Iterator[str]:
    walls = [solid_of(each) for each in scenario.obstacles] if doors else []
    for door in doors:
        others = [shapely.LineString(each.line.points) for each in doors if each is not door]
        for x, y in door.line.points:
            if not shapely.dwithin(
                np.array([*walls, *others], object), shapely.Point(x, y), _LOOSE
            ).any():
                yield f"door {door.id} touches no wall at ({x:g}, {y:g}), so people may get past it"


def _source_errors(
    spawner: Spawner, scenario: Scenario, world: World, warn: Callable[[str], None]
) -> Iterator[str]:
    radius, points = spawner.source.radius.limits[1], np.empty((0, 2))
    if spawner.spots.size:
        points, room = spawner.spots.sample(np.random.default_rng(0), _PROBES)
        points = points[room >= radius]
    if not len(points):
        yield f"source {spawner.name} has no room between the walls for a radius of {radius:g} m"
    elif scenario.navigation:
        radii = np.full(len(points), radius)
        for places, needs_all in stops_of(scenario, wish_of(spawner.source)):
            lost = [
                name
                for name, to in places
                if np.isinf(world.resource(RoadMaps).distances(points, radii, to)).all()
            ]
            if 0 < len(lost) < len(places) and not needs_all:
                warn(f"nobody from source {spawner.name} can reach {lost[0]}, so all go elsewhere")
        for stop, is_cut_off in out_of_reach(
            world, scenario, wish_of(spawner.source), points, radii
        ):
            near = "({:.1f}, {:.1f})".format(*points[is_cut_off.argmax()])
            if is_cut_off.all():
                yield f"source {spawner.name} near {near} cannot reach {stop} (radius {radius:g} m)"
            elif is_cut_off.mean() > _NOTABLE_SHARE:
                warn(
                    f"source {spawner.name} leaves out {is_cut_off.mean():.0%} of its area, "
                    f"such as {near}, from where {stop} cannot be reached"
                )
