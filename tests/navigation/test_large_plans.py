"""Routing with many corners, places, doors, sources and sizes. Work is counted, not timed."""

import math
import warnings
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csgraph

from ecs_umans import Simulation, SimulationWarning
from ecs_umans.geometry.edge_tree import build_tree
from ecs_umans.geometry.edges import edges_of
from ecs_umans.geometry.layers import STRIDE, Layers, Surface, shifted
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.torus import Torus
from ecs_umans.navigation import (
    Door,
    Go,
    Journey,
    Navigation,
    Place,
    Source,
    load_floor_plan,
    networks,
)
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.sight import CLOSED_DOOR
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.zone import Zone

from support import box, scene, walker, wall_crossings

STRETCH, MEAN_STRETCH = 1.1, 1.005
"""How much longer than the shortest a way on a large plan may be, as the manual says."""


def room(width):
    return list(load_floor_plan(shapely.box(0, 0, width, width)))


def pillars(side):
    spots = 2 + 3 * np.indices((side, side)).reshape(2, -1).T
    return [*room(3 * side + 2), *(box(x, y, x + 0.5, y + 0.5) for x, y in spots.tolist())]


def clutter(rng, width=36):
    """Pillars, walls that are thin or thick and that cross, and rows with gaps of every width."""
    obstacles = room(width)
    for kind in rng.choice(4, 130, p=[0.55, 0.2, 0.15, 0.1]):
        a, along = rng.uniform(1, width - 1, 2), rng.choice([(1, 0), (0, 1), rng.normal(size=2)])
        along = along / np.hypot(*along)
        b, pitch = a + along * rng.uniform(1, 8), rng.uniform(0.45, 1.1)
        shapes = [
            [shapely.Point(a).buffer(rng.uniform(0.2, 0.8), quad_segs=rng.integers(1, 3))],
            [],
            [shapely.LineString([a, b]).buffer(0.1, cap_style="flat")],
            [
                shapely.Point(a + n * pitch * along).buffer(0.2, cap_style="square")
                for n in range(6)
            ],
        ]
        obstacles += [tuple(each.exterior.coords[:-1]) for each in shapes[kind]]
        obstacles += [tuple(map(tuple, np.array([a, b, b]).tolist()))] * int(kind == 1)
    return obstacles


def rooms(rng, side=12):
    """Rooms of 3 m, with doorways of every width in most walls, and a door in half of those."""
    obstacles, doors = room(3 * side), []
    for along, across, turn in np.ndindex(side, side - 1, 2):
        x, y, width = 3.0 * along, 3.0 * across + 3, rng.uniform(0.3, 1.2) * (rng.random() < 0.8)
        start, depth = x + rng.uniform(0.3, 1.5), rng.choice([0, 0.05, 0.1])
        line = (start, y + depth), (start + width, y + depth), (start + width, y + depth)
        shapes = box(x, y, start, y + 0.1), box(start + width, y, x + 3, y + 0.1), line
        *jambs, door = (tuple(point[:: 1 - 2 * turn] for point in each) for each in shapes)
        obstacles += jambs
        doors += [door] * int(width > 0 and rng.random() < 0.5)
    return obstacles, [doors[number] for number in rng.permutation(len(doors))]


def maps_of(obstacles, doors=()):
    walls = Walls(obstacles, Torus())
    walls.doors = tuple(doors)
    return walls, RoadMaps(walls)


def solid_of(obstacles):
    shapes = [shapely.make_valid(shapely.Polygon([*each, each[0]])) for each in obstacles]
    return shapely.union_all([each.buffer(1e-6) for each in shapes])


def free_spots(rng, obstacles, radius, count, width=36):
    spots = rng.uniform(0, width, (4 * count, 2))
    return spots[~shapely.dwithin(solid_of(obstacles), shapely.points(spots), radius)][:count]


def random_doors(rng, count):
    starts = rng.uniform(2, 34, (count, 2))
    ends = starts + rng.uniform(-5, 5, (count, 2))
    return [
        (tuple(a), tuple(b), tuple(b)) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def is_large(road_map):
    return road_map.graph.network.parts["is_large"].all()


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.booleans())
def test_sparse_links_lose_no_way_and_little_length(seed, has_rooms):
    """Against the graph in which all waypoints that see each other are linked."""
    rng = np.random.default_rng(seed)
    obstacles, doors = rooms(rng) if has_rooms else (clutter(rng), random_doors(rng, 9))
    radius = rng.choice([0.1, 0.16, 0.2, 0.3])
    spots, found = free_spots(rng, obstacles, radius, 150), []
    for large in networks.LARGE, math.inf:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(networks, "LARGE", large)
            walls, maps = maps_of(obstacles, doors)
            walls.one_way = tuple(door[:2] for door in doors[1::3])
            walls.put_up(doors[::3])
            road_map = maps.map_for(radius)
        assert is_large(road_map) == (large < math.inf)
        found.append(np.array([road_map.distances(spots[3:], tuple(to)) for to in spots[:3]]))
    sparse, complete = found
    np.testing.assert_array_equal(np.isinf(sparse), np.isinf(complete))
    np.testing.assert_array_equal(sparse > CLOSED_DOOR, complete > CLOSED_DOOR)
    is_open = complete < CLOSED_DOOR
    assert (sparse[is_open] <= STRETCH * complete[is_open]).all()
    assert sparse[is_open].sum() <= MEAN_STRETCH * complete[is_open].sum()


def shortest_among_boxes(lows, highs, spots):
    """From the first spot to the others, for a point, by brute force over all corners."""
    corners = [np.column_stack([x[:, 0], y[:, 1]]) for x in (lows, highs) for y in (lows, highs)]
    points = np.concatenate([spots, *corners])
    i, j = np.triu_indices(len(points), 1)
    for low, high in zip(lows + 1e-9, highs - 1e-9, strict=True):
        starts, ways = points[i].T, (points[j] - points[i]).T + 1e-15
        a, b = (low[:, None] - starts) / ways, (high[:, None] - starts) / ways
        misses = np.maximum(*np.minimum(a, b)).clip(0) > np.minimum(*np.maximum(a, b)).clip(max=1)
        i, j = i[misses], j[misses]
    lengths = np.zeros((len(points),) * 2)
    lengths[i, j] = np.hypot(*(points[i] - points[j]).T)
    return csgraph.dijkstra(lengths, directed=False, indices=0)[1 : len(spots)]


@settings(max_examples=3)
@given(st.integers(0, 10**6))
def test_ways_among_pillars_are_free_and_near_those_of_brute_force(seed):
    rng, radius = np.random.default_rng(seed), 0.2
    lows = 1.5 + 2.8 * np.indices((12, 12)).reshape(2, -1).T + rng.uniform(0, 1, (144, 2))
    highs = lows + rng.uniform(0.3, 1, (144, 2))
    obstacles = [*room(36), *(box(*each) for each in np.hstack([lows, highs]).tolist())]
    spots, solid = free_spots(rng, obstacles, 0.45, 40), solid_of(obstacles)
    shortest = shortest_among_boxes(lows - radius, highs + radius, spots)

    road_map = maps_of(obstacles)[1].map_for(radius)
    assert is_large(road_map)
    found = road_map.distances(spots[1:], tuple(spots[0]))
    assert (0.97 * shortest <= found).all()  # a disc passes a corner more closely than a square
    assert (found <= 1.05 * shortest).all()  # waypoints keep 10 cm more from the corners
    ways = [shapely.LineString(road_map.path(tuple(at), tuple(spots[0]))) for at in spots[1:]]
    np.testing.assert_allclose(shapely.length(ways), found, rtol=1e-5)
    assert shapely.distance(solid, ways).min() > radius - 1e-4


def test_links_and_visits_grow_no_faster_than_the_corners():
    each_corner = []
    for side in 15, 45:
        road_map = maps_of(pillars(side))[1].map_for(0.2)
        road_map.number_of((1.0, 1.0))
        each_corner.append(
            np.array([len(road_map.graph.network.lengths), road_map.visits]) / side**2
        )
    assert (each_corner[1] < 1.2 * each_corner[0]).all()


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
def test_a_repaired_map_has_the_bits_of_a_new_one(seed, is_regular):
    rng = np.random.default_rng(seed)
    obstacles, doors = pillars(9 + seed % 4) if is_regular else clutter(rng), random_doors(rng, 10)
    zones = [box(x, y, x + 6, y + 4) for x, y in rng.integers(1, 20, (3, 2)).tolist()]
    goals = (1.0, 1.0), Area.rectangle(20, 0, 23, 2), (Area.rectangle(0, 9, 1, 11), (25.0, 1.0))

    def change(walls, maps, closed, one_way, weights):
        walls.one_way = one_way
        walls.put_up(closed)
        maps.weigh(tuple(zip(zones, weights, strict=True)))
        road_map = maps.map_for(0.2)
        for goal in goals:
            road_map.number_of(goal)
        return road_map

    kept = maps_of(obstacles, doors)
    first = change(*kept, (), (), (1, 1, 1))
    for _ in range(4):
        closed, one_way = ([door for door in doors if rng.random() < p] for p in (0.4, 0.2))
        state = closed, tuple(door[:2] for door in one_way), rng.choice([1, 1.7, 4], 3).tolist()
        repaired, new = change(*kept, *state), change(*maps_of(obstacles, doors), *state)
        assert repaired is first
        np.testing.assert_array_equal(repaired.graph.distances, new.graph.distances)
        np.testing.assert_array_equal(repaired.graph.successors, new.graph.successors)


def test_a_door_far_from_the_exit_disturbs_few_waypoints():
    door = (53.5, 56.25), (56.0, 56.25), (56.0, 56.25)
    walls, maps = maps_of(pillars(20), [door])
    road_map, behind = maps.map_for(0.2), np.array([[55.0, 56.6]])
    before, all_visits, version = (
        road_map.distances(behind, (55.0, 1.0)),
        road_map.visits,
        maps.version,
    )
    walls.put_up([door])
    assert maps.map_for(0.2).distances(behind, (55.0, 1.0)) > before + 0.5
    assert maps.version > version
    assert 0 < road_map.visits - all_visits < all_visits / 3


@pytest.mark.parametrize("side", [5, 14])
def test_one_table_finds_the_nearest_of_many_exits(side):
    rng, obstacles = np.random.default_rng(side), pillars(side)
    spots = free_spots(rng, obstacles, 0.3, 130, 3 * side + 2)
    exits = [Area.rectangle(x - 0.05, y - 0.05, x + 0.05, y + 0.05) for x, y in spots[:30]]
    maps, spots, radii = maps_of(obstacles)[1], spots[30:], np.full(100, 0.2)
    chosen, distances = maps.nearest(spots, radii, exits)
    assert len(maps.map_for(0.2).numbers) == 1
    each = np.array([maps.distances(spots, radii, to) for to in exits])
    tolerance = 0.02 if is_large(maps.map_for(0.2)) else 1e-12
    np.testing.assert_allclose(distances, each.min(axis=0), rtol=tolerance)
    np.testing.assert_allclose(each[chosen, range(100)], each.min(axis=0), rtol=tolerance)


def test_sizes_share_their_links_unless_a_gap_tells_them_apart():
    maps = maps_of(pillars(12))[1]
    assert len({id(maps.map_for(r).graph.network) for r in np.arange(0.12, 0.31, 0.02)}) == 2

    cell = [box(0, 1.2, 0.5, 1.3), box(0.81, 1.2, 1.4, 1.3), box(1.3, 0, 1.4, 1.3)]
    maps, radii = maps_of([*pillars(12), *cell])[1], np.array([0.12, 0.14, 0.16, 0.2])
    has_way = maps.can_reach(np.full((4, 2), 30.5), radii, [(0.3, 0.3)])
    assert has_way.tolist() == [True, True, False, False]


def test_a_table_holds_one_layer_and_no_way_leaves_it():
    """These floors have no outer walls, so nothing stands between them on the sheet."""
    walls, plan = Walls((), Torus()), pillars(12)[len(room(9)) :]
    layers = Layers(tuple(Surface(str(n), 3 * n) for n in range(3)), middle=19)
    walls.stack(layers, [shifted(each, n) for n in range(3) for each in plan[: 144 if n else 4]])
    maps, spots = RoadMaps(walls), np.array([[n * STRIDE + 1, 2.2] for n in range(3)])
    for n, waypoints in enumerate([16, 576, 576]):
        goal, radii = (n * STRIDE + 30, 2.2), np.full(3, 0.2)
        assert np.isfinite(maps.distances(spots, radii, goal)).tolist() == [n == 0, n == 1, n == 2]
        assert maps.can_reach(spots, radii, [goal]).tolist() == [n == 0, n == 1, n == 2]
        table = maps.map_for(0.2).graph.destinations[n]
        assert table.end_entry - table.first_entry == waypoints
    goals = [(2 * STRIDE + 30, 2.2), (30.0, 2.2), (STRIDE + 30, 2.2)]
    assert maps.nearest(spots, radii, goals)[0].tolist() == [1, 2, 0]


def test_people_leave_a_stand_with_more_than_8000_corners():
    spots = [(2 + i % 60 * 0.55 + i % 60 // 20 * 2, 2 + i // 60 * 1.2) for i in range(2040)]
    obstacles = [*room(45), *(box(x, y, x + 0.45, y + 0.45) for x, y in spots)]
    starts = [(x + 0.2, y + 0.8) for x, y in spots[::97]]
    crowd = [walker(at, (22, 1), radius=0.2, remove_at_goal=True) for at in starts]
    scenario = scene(*crowd, policy="pedestrian", obstacles=obstacles, navigation=Navigation())
    with Simulation(scenario, threads=1) as sim:
        sim.run(until=60)
        assert sim.arrived == len(crowd)


def test_everyone_gets_to_a_goal_of_their_own():
    rng, obstacles = np.random.default_rng(1), pillars(12)
    starts = 1 + 3 * np.indices((12, 5)).reshape(2, -1).T * (1, 2.0)
    crowd = [
        walker(a, b, radius=0.15) for a, b in zip(starts, rng.permutation(starts), strict=True)
    ]
    scenario = scene(*crowd, policy="pedestrian", obstacles=obstacles, navigation=Navigation())
    with Simulation(scenario, threads=1) as sim:
        path = [sim.agents.positions]
        for _ in range(450):
            sim.step()
            path.append(sim.agents.positions)
        assert sim.agents.at_goal.all()
    assert wall_crossings(np.array(path[::3]), obstacles[:20]) == 0


def busy_hall():
    exits = [Place(id=f"e{n}", area=(3 * n + 1, 0, 3 * n + 2, 1)) for n in range(12)]
    doors = [
        Door(
            id=f"d{n}", line=(2.5 + 3 * n, 5.25, 5 + 3 * n, 5.25), close_at=[n / 2], open_at=[4 + n]
        )
        for n in range(10)
    ]
    navigation = Navigation(
        places=exits,
        doors=[*doors, Door(id="turnstile", line=(2.5, 8.25, 5, 8.25), only_from=(3, 0))],
        journeys=[Journey(id="out", legs=[Go(to=[each.id for each in exits])])],
        zones=[Zone(area=(9, 9, 20, 14), speed_factor=0.4, start_time=1, end_time=5)],
    )
    source = Source(area=(0, 6, 1, 7), count=6, rate=3, journey="out", radius="uniform(0.1, 0.25)")
    areas = [(x, y, x + 3, y + 3) for x in range(1, 33, 4) for y in range(7, 22, 4)]
    sources = [replace(source, area=area) for area in areas]
    return scene(policy="pedestrian", obstacles=pillars(12), navigation=navigation, sources=sources)


def test_threads_and_resuming_change_no_bit_amid_doors_zones_and_sources():
    with Simulation(busy_hall(), threads=1) as sim, Simulation(busy_hall(), threads=2) as other:
        sim.step(25)
        with sim.fork() as resumed:
            for each in sim, other, resumed:
                each.run(until=7)
                np.testing.assert_array_equal(each.agents.positions, sim.agents.positions)
        sim.run(until=45)
        assert sim.arrived == 32 * 6


def test_sources_are_checked_with_tables_that_they_share():
    def tables(scenario):
        with (
            warnings.catch_warnings(action="error", category=SimulationWarning),
            Simulation(scenario) as sim,
        ):
            return sum(each.visits for each in sim.world.resource(RoadMaps).maps.values())

    hall = busy_hall()
    assert tables(hall) == tables(replace(hall, sources=hall.sources[:1])) > 0


@given(st.integers(0, 10**6), st.integers(1, 60))
def test_the_tree_halves_the_edges_along_the_wider_axis(seed, count):
    corners = np.random.default_rng(seed).integers(0, 9, (count, 2)).tolist()
    edges = edges_of([box(x, y, x + 1, y + 2)[: 3 + x % 2] for x, y in corners])
    starts = np.column_stack([edges["x"], edges["y"]])
    ends = starts + np.column_stack([edges["along_x"], edges["along_y"]]) * edges["length"][:, None]
    centres = (np.minimum(starts, ends) - 1e-6) + (np.maximum(starts, ends) + 1e-6)

    def order(members):
        if len(members) <= 4:
            return members
        axis = np.ptp(centres[members], axis=0).argmax()
        members = sorted(members, key=lambda each: centres[each, axis])
        return order(members[: len(members) // 2]) + order(members[len(members) // 2 :])

    assert build_tree(edges).edges.tolist() == edges[order([*range(len(edges))])].tolist()
