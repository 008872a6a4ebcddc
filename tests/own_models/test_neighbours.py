"""Neighbours at a system's own radius, against brute force and shapely."""

import itertools
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import (
    Component,
    InfiniteWorld,
    InputError,
    Phase,
    RunError,
    Simulation,
    ToricWorld,
    system,
)
from ecs_umans.components import Identity, Kinematics, Neighbourhood, Position
from ecs_umans.costs.blocks import is_free, nearest_wall
from ecs_umans.neighbours import queries

from support import Probe, box, coasting, random_crowd, scene, walker

WALLS = [box(-1, -3, 0, 1), [(2, -2), (3, 3), (3, 3)], [(3.5, 3), (5.5, 3.5), (4, 3.9)]]
worlds = st.sampled_from([InfiniteWorld(), ToricWorld(width=9, height=8)])


class Seen(Component):
    count: int = 0
    ids: int = 0
    x: float = 0.0
    y: float = 0.0
    distance: float = 0.0
    to_wall: float = 0.0
    in_sight: int = 0


@system(writes=[Seen], radius=1.0)
def Look(agent, nearby):
    seen = agent.seen
    seen.count, seen.to_wall = len(nearby.agents), nearest_wall(nearby)[2]
    seen.ids = seen.in_sight = 0
    seen.x = seen.y = seen.distance = 0.0
    for other in nearby.agents:
        seen.ids += other.id**2
        seen.x += other.dx * other.id
        seen.y += other.dy * other.id
        seen.distance += other.distance
        seen.in_sight += is_free(nearby, other.dx, other.dy)


def points_in(world):
    return np.column_stack([world.columns(Position)[axis] for axis in "xy"])


def shifts_of(spec, reach):
    counts = [math.ceil(reach / period) + 1 if period else 0 for period in spec.torus]
    steps = itertools.product(*(range(-count, count + 1) for count in counts))
    return np.array(list(steps)) * spec.torus


def outlines_in(spec, reach):
    rings = (np.array([*wall, wall[0]]) for wall in WALLS)
    return shapely.MultiLineString(
        [ring + shift for ring in rings for shift in shifts_of(spec, reach)]
    )


def brute_force(points, spec, radius):
    """Rows of i, j, dx and dy."""
    offsets = (points - points[:, None])[:, :, None] + shifts_of(spec, radius)
    is_near = np.linalg.norm(offsets, axis=3) <= radius
    is_near[np.diag_indices(len(points))] = False
    i, j, _ = is_near.nonzero()
    return np.column_stack([i, j, offsets[is_near]])


def are_in_sight(points, pairs, spec, radius):
    starts = points[pairs[:, 0].astype(int)]
    lines = shapely.linestrings(np.stack([starts, starts + pairs[:, 2:]], axis=1))
    return ~shapely.intersects(lines, outlines_in(spec, radius))


def ordered(pairs):
    return pairs[np.lexsort(pairs.round(6).T[::-1])]


@pytest.mark.filterwarnings("ignore:.*inside an obstacle")
@given(
    seed=st.integers(0, 10**6),
    count=st.integers(1, 30),
    radius=st.sampled_from([0.0, 0.05, 0.7, 2.0, 4.9, 5.1, 12.0]),  # ORCA's range is 5
    spec=worlds,
    phase=st.sampled_from(list(Phase)),
    through_walls=st.booleans(),
)
def test_pairs_and_a_compiled_systems_neighbours_are_those_of_brute_force(
    seed, count, radius, spec, phase, through_walls
):
    def compare(world):
        points, ids = points_in(world), world.columns(Identity)["id"]
        expected = brute_force(points, spec, radius)
        in_sight = are_in_sight(points, expected, spec, radius)
        sighted = np.bincount(expected[in_sight, 0].astype(int), minlength=len(world))
        expected = expected if through_walls else expected[in_sight]

        pairs = world.resource(Neighbourhood).pairs(radius, see_through_walls=through_walls)
        found = np.column_stack(pairs[:4])
        np.testing.assert_allclose(ordered(found), ordered(expected), atol=1e-9)
        np.testing.assert_allclose(pairs.distance, np.hypot(pairs.dx, pairs.dy))

        (i, j), (dx, dy) = expected[:, :2].T.astype(int), expected[:, 2:].T
        seen = world.columns(Seen)
        sums = {"count": None, "ids": ids[j] ** 2, "x": dx * ids[j], "y": dy * ids[j]}
        for field, values in (sums | {"distance": np.hypot(dx, dy)}).items():
            np.testing.assert_allclose(seen[field], np.bincount(i, values, len(world)), atol=1e-7)
        np.testing.assert_array_equal(seen["in_sight"], sighted)
        to_wall = shapely.distance(shapely.points(points), outlines_in(spec, radius))
        np.testing.assert_allclose(seen["to_wall"], np.where(to_wall <= radius, to_wall, np.inf))

    def remove_one(world):
        world.remove(world.table.entities[: min(1, len(world) - 1)].tolist())

    crowd = random_crowd(seed, count, 8)
    with Simulation(scene(*crowd, world=spec, obstacles=WALLS)) as sim:
        sim.add_system(Probe(remove_one), name="Remove")
        sim.add_system(Look(radius=radius, see_through_walls=through_walls), phase=phase)
        sim.add_system(probe := Probe(compare), after="Look")
        sim.step(3)
        assert (len(probe.seen), len(sim.agents) < max(count, 2)) == (3, True)


@given(seed=st.integers(0, 10**6), spec=worlds)
def test_the_nearest_wall_and_free_segments_are_shapelys(seed, spec):
    with Simulation(scene(*random_crowd(seed, 20, 8), world=spec)) as sim:
        for wall in WALLS:
            sim.add_obstacle(wall)
        around, points = sim.world.resource(Neighbourhood), points_in(sim.world)
        outlines, found = outlines_in(spec, 20), around.nearest_walls()
        ends = points + np.random.default_rng(seed).uniform(-12, 12, points.shape)
        lines = shapely.linestrings(np.stack([points, ends], axis=1))

        np.testing.assert_allclose(
            found.distance, shapely.distance(shapely.points(points), outlines)
        )
        feet = shapely.points(points + np.column_stack(found[:2]))
        assert shapely.distance(feet, outlines).max() < 1e-9
        np.testing.assert_array_equal(
            around.is_free(points, ends), ~shapely.intersects(lines, outlines)
        )


def test_segments_along_and_at_the_ends_of_a_wall():
    with Simulation(scene(walker((9, 9)), obstacles=[box(0, 0, 2, 2)])) as sim:
        is_free = sim.world.resource(Neighbourhood).is_free
        ends = [(-0.1, 0), (0, 0), (1, 0), (5, 0), (-1, 0)]
        assert is_free((-1, 0), ends).tolist() == [True, False, False, False, True]
        assert is_free((-1, -1), (3, 3)) is False  # through two corners
        with pytest.raises(InputError, match="takes points"):
            is_free(0, 1)


def test_without_walls_or_agents():
    with Simulation(scene(walker((0, 0)))) as sim:
        around = sim.world.resource(Neighbourhood)
        assert np.ravel(around.nearest_walls()).tolist() == [0, 0, math.inf]
        with pytest.raises(TypeError, match=r"write len\(pairs.i\)"):
            len(around.pairs(3))
        sim.agents.remove(0)
        assert (len(around.pairs(3).i), len(around.nearest_walls().dx)) == (0, 0)


@pytest.mark.parametrize("policy", ["ORCA", "pedestrian", "SocialForces"])
def test_a_grid_on_a_torus_has_all_its_pairs_under_any_policy(policy):
    crowd = [walker((x * 1.1 - 4.95, y * 1.1 - 4.95)) for x in range(10) for y in range(10)]
    with Simulation(scene(*crowd, policy=policy, world=ToricWorld(width=11, height=11))) as sim:
        assert len(sim.world.resource(Neighbourhood).pairs(3).i) == 100 * 20


def test_neighbour_rows_follow_a_removal():
    def lists(world):
        ids, around = world.columns(Identity)["id"], world.resource(Neighbourhood)
        return {ids[row]: ids[around.neighbour_rows(row)].tolist() for row in range(len(ids))}

    crowd = walker((49, 0), remove_at_goal=True), walker((50, 0)), walker((51, 0)), walker((150, 0))
    with Simulation(scene(*crowd)) as sim:
        sim.add_system(probe := Probe(lists), phase="output")
        sim.step()
        assert probe.seen == [{1: [2], 2: [1], 3: []}]
        sim.agents.add(walker((50, 1)))
        with pytest.raises(InputError, match="has not seen this agent yet"):
            lists(sim.world)


def test_asking_changes_no_result_in_a_toric_world():
    def positions(radius):
        world = ToricWorld(width=12, height=12)
        with Simulation(scene(*random_crowd(1, 20, 5), policy="SocialForces", world=world)) as sim:
            sim.add_obstacle(box(4, -5, 5, 5))
            sim.add_system(Probe(lambda w: radius and w.resource(Neighbourhood).pairs(radius)))
            sim.step(30)
            return sim.agents.positions.tobytes()

    assert positions(0) == positions(40)


def test_what_would_hang_or_fill_the_memory_is_refused(monkeypatch):
    crowd = random_crowd(0, 20, 5)
    with Simulation(coasting(*crowd, world=ToricWorld(width=9, height=9))) as sim:
        pairs = sim.world.resource(Neighbourhood).pairs
        for radius, message in (1e9, "50 times around"), (-1, "at least 0"), (math.nan, "finite"):
            with pytest.raises(InputError, match=message):
                pairs(radius)
        pairs(3)
        monkeypatch.setattr(queries, "MOST_PAIRS", 10)
        with pytest.raises(InputError, match="choose a smaller radius"):
            pairs(3)
        sim.world.columns(Kinematics)["radius"][0] = 1e9
        with pytest.raises(RunError, match="more than 50 times around the 9 × 9 m toric world"):
            sim.step()
        sim.world.columns(Position)["x"][0] = math.nan
        with pytest.raises(InputError, match="impossible position"):
            pairs(3)
