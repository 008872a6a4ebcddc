import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ecs_umans import InputError, Simulation, load_policy
from ecs_umans.components import Neighbourhood
from ecs_umans.navigation import Navigation, Place, Source, load_floor_plan

from support import POLICIES, Probe, box, random_crowd, scene, walker, wall_crossings

ROOM = "POLYGON ((0 0, 12 0, 12 12, 0 12, 0 0))"


def routed(*agents, policy="pedestrian", navigation=None, **settings):
    return scene(*agents, policy=policy, navigation=navigation or Navigation(), **settings)


def path_to_the_goal(scenario, seconds):
    with Simulation(scenario, threads=1) as sim:
        path = [sim.agents.positions]
        while not sim.arrived and sim.time < seconds:
            sim.step()
            path.append(sim.agents.positions)
        assert sim.arrived
    return np.array(path)


def random_plan(rng):
    """A concave room, with thin and thick walls that may touch, and pillars."""
    notches = [
        shapely.box(*corner, *corner + rng.uniform(2, 6, 2))
        for corner in rng.integers(-2, 11, (2, 2))
    ]
    floor = shapely.from_wkt(ROOM).difference(shapely.union_all(notches))
    obstacles = []
    for _ in range(rng.integers(2, 7)):
        a = rng.integers(0, 13, 2).astype(float)
        b = a + rng.choice([(5, 0), (0, 5), (-4, 3), rng.uniform(-6, 6, 2)])
        shapes = [
            [a, b, b],
            [a, b, b + rng.uniform(-3, 3, 2), b],
            shapely.LineString([a, b]).buffer(0.1, cap_style="flat").exterior.coords[:-1],
            shapely.Point(a).buffer(rng.uniform(0.2, 1.5), quad_segs=6).exterior.coords[:-1],
        ]
        obstacles.append(
            [tuple(point) for point in shapes[rng.integers(4)]][:: rng.choice([-1, 1])]
        )
    return floor, obstacles


def free_space(floor, obstacles, radius):
    solids = [shapely.make_valid(shapely.Polygon([*each, each[0]])) for each in obstacles]
    return floor.buffer(-radius, quad_segs=4).difference(
        shapely.union_all([s.buffer(radius, quad_segs=4) for s in solids])
    )


def shortest(free, start, goal):
    """By brute force over all corners of the free space."""
    points = np.concatenate([[start, goal], np.unique(shapely.get_coordinates(free), axis=0)])
    pairs = np.array(list(itertools.combinations(range(len(points)), 2)))
    shapely.prepare(roomy := free.buffer(1e-6))
    i, j = pairs[shapely.covers(roomy, shapely.linestrings(points[pairs]))].T
    lengths = np.full((len(points),) * 2, np.inf)
    lengths[i, j] = lengths[j, i] = np.hypot(*(points[i] - points[j]).T)
    distances = np.where(np.arange(len(points)), np.inf, 0)
    for _ in range(60):
        distances = np.minimum(distances, (distances[:, None] + lengths).min(axis=0))
    return distances[1]


@settings(max_examples=120)
@given(st.integers(0, 10**6))
def test_a_lone_agent_takes_nearly_the_shortest_way(seed):
    rng = np.random.default_rng(seed)
    (floor, obstacles), radius = random_plan(rng), rng.uniform(0.12, 0.3)
    free, tight, loose = (
        free_space(floor, obstacles, radius + extra) for extra in (0, 0.03, -0.03)
    )
    spots = rng.uniform(0, 12, (200, 2))
    start, *others = spots[shapely.contains_xy(tight, *spots.T)]
    goal = max(others[:4], key=lambda spot: np.hypot(*spot - start))
    agent = walker(start, goal, radius=radius)
    scenario = routed(agent, policy="TimeGap", obstacles=[*load_floor_plan(floor), *obstacles])

    def connects(space):
        return any(
            shapely.contains_xy(part, *np.transpose([start, goal])).all()
            for part in shapely.get_parts(space)
        )

    assume(connects(tight) == connects(loose))  # or a gap is within 3 cm of its width
    if not connects(tight):
        with pytest.raises(InputError, match=r"agent 0 at .* cannot reach its goal"):
            Simulation(scenario)
        return
    path = path_to_the_goal(scenario, 120)
    walked = np.linalg.norm(np.diff([*path[:, 0], goal], axis=0), axis=1).sum()
    assert walked <= 1.1 * shortest(free, start, goal)
    assert wall_crossings(path, scenario.obstacles) == 0


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_a_lone_pedestrian_gets_through_any_plan_that_routing_accepts(seed):
    rng = np.random.default_rng(seed)
    (floor, obstacles), radius = random_plan(rng), rng.choice([0.1, 0.2, 0.25, 0.38])
    spots, free = rng.uniform(0, 12, (200, 2)), free_space(floor, obstacles, radius)
    start, goal = spots[shapely.contains_xy(free, *spots.T)][:2]
    agent = walker(start, goal, radius=radius)
    scenario = routed(agent, obstacles=[*load_floor_plan(floor), *obstacles])
    try:
        path = path_to_the_goal(scenario, 120)
    except InputError:
        assert shortest(free, start, goal) == np.inf
    else:
        walked = np.linalg.norm(np.diff(path[:, 0], axis=0), axis=1).sum()
        assert walked <= 1.15 * shortest(free, start, goal)
        assert wall_crossings(path, scenario.obstacles) == 0


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_finds_its_way_out_of_a_dead_end(policy):
    trap = [(-1, 3), (2, 3), (2, -3), (-1, -3), (2, -3), (2, 3)]
    path_to_the_goal(routed(walker((0, 0.2), (4, 0)), policy=policy, obstacles=[trap]), 60)


def test_a_wide_agent_takes_the_wide_door():
    wall = [box(0, -20, 0.2, -0.25), box(0, 0.25, 0.2, 5), box(0, 6, 0.2, 20)]
    for radius, through in (0.2, 0), (0.3, 0), (0.32, 5.5):  # up to 0.3 m, people turn
        path = path_to_the_goal(routed(walker((-3, 0), (3, 0), radius=radius), obstacles=wall), 30)[
            :, 0
        ]
        assert path[abs(path[:, 0]).argmin(), 1] == pytest.approx(through, abs=0.3)


def test_it_recovers_from_a_push_a_new_goal_and_a_new_wall():
    with Simulation(
        routed(walker((1, 1), (11, 1)), obstacles=[*load_floor_plan(ROOM), box(6, 0, 6.2, 8)])
    ) as sim:
        sim.step(10)
        sim.agents.set_positions([(9, 11)])
        sim.agents.set_goal(0, (1, 1))
        sim.step(5)
        sim.add_obstacle(box(2, 7.8, 6.1, 8))
        sim.step(150)
        assert sim.agents.at_goal.all()


def test_a_stream_uses_the_full_width_of_a_door_although_the_exit_is_to_one_side():
    plan = shapely.union_all(
        [shapely.box(0, 0, 12, 12), shapely.box(4, 12, 8, 12.3), shapely.box(-20, 12.3, 12, 18)]
    )
    scenario = routed(
        navigation=Navigation(places=[Place(id="exit", area=(-20, 12.3, -19, 18))]),
        sources=[Source(area=(0, 0, 12, 9), count=250, journey="exit", radius=0.15)],
        obstacles=load_floor_plan(plan),
    )
    crossings = {}
    with Simulation(scenario) as sim:
        for _ in range(700):
            sim.step()
            for agent_id, (x, y) in zip(sim.agents.ids, sim.agents.positions, strict=True):
                if y > 12.15:
                    crossings.setdefault(agent_id, x)
    quarters = np.histogram(list(crossings.values()), 4, (4, 8))[0]
    assert quarters.sum() == 250
    assert quarters.min() >= 25


@given(st.integers(0, 10**6))
def test_those_behind_a_wall_are_no_neighbours(seed):
    floor, obstacles = random_plan(np.random.default_rng(seed))
    free = free_space(floor, obstacles, 0.01)
    crowd = [
        replace(each, position=np.add(each.position, 6), id=None)
        for each in random_crowd(seed, 40, 12)
    ]
    crowd = [each for each in crowd if shapely.contains_xy(free, *each.position)]
    blind = replace(load_policy("ORCA"), see_through_walls=False)
    with Simulation(scene(*crowd, policy=blind, obstacles=obstacles)) as sim:
        probe = Probe(
            lambda world: [
                set(world.resource(Neighbourhood).neighbour_rows(row)) for row in range(len(crowd))
            ]
        )
        sim.add_system(probe)
        sim.step()
    outlines = shapely.MultiLineString([[*each, each[0]] for each in obstacles])
    for row, agent in enumerate(crowd):
        sights = shapely.linestrings([[agent.position, other.position] for other in crowd])
        seen = (shapely.length(sights) <= 5) & ~shapely.intersects(sights, outlines)
        assert probe.seen[0][row] == set(np.flatnonzero(seen)) - {row}


def test_a_plain_scenario_does_not_load_any_of_it():
    program = (
        "import sys, ecs_umans as e; e.Simulation.from_file('circle').step(); print(*sys.modules)"
    )
    assert "ecs_umans.navigation" not in subprocess.check_output(
        [sys.executable, "-c", program], text=True
    )
