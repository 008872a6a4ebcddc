"""What the reference cases cannot show: the differences from UMANS, and the optimisers' edges."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from ecs_umans import PolicySpec, Scenario, Simulation, load_policy
from ecs_umans.components import Kinematics
from ecs_umans.costs import (
    ORCA,
    RVO,
    Generic,
    GoalReachingForce,
    Karamouzas,
    PowerLaw,
    RandomFunction,
    SocialForcesAvoidance,
    VanToll,
    cost_functions,
)
from ecs_umans.systems import Decisions

from support import POLICIES, Probe, box, random_crowd, scene, tracks, walker

WALL = box(2, -50, 3, 50)
RUNNER = walker((0, 0), (99, 0), velocity=(1.4, 0))


def policy(method, *functions, **settings):
    return PolicySpec(id=0, optimisation_method=method, cost_functions=functions, **settings)


def first_step(scenario, look, **options):
    with Simulation(scenario, **options) as sim:
        sim.add_system(probe := Probe(look))
        sim.step()
    return probe.seen[0]


def acceleration(*agents, **settings):
    """The first agent's, before clamping."""
    return first_step(
        scene(*agents, **settings), lambda world: world.columns(Kinematics)[["ax", "ay"]][0].item()
    )


def candidates(*agents, seed=0, **settings):
    def table(world):
        costs = world.resource(Decisions).costs[0]
        return costs.vx[0] + 1j * costs.vy[0], costs.cost[0].copy()

    return first_step(scene(*agents, **settings), table, seed=seed)


@pytest.mark.parametrize("name", ["ORCA", "PowerLaw", "Paris", "Dutra", "FOEAvoidance"])
@pytest.mark.parametrize(
    "obstacle",
    [WALL, box(2, -0.3, 2.6, 0.3), [(1, -2), (4, 1), (4, 1)]],
    ids=["wall", "pillar", "thin"],
)
def test_models_without_walls_in_umans_avoid_them_unless_told_not_to(name, obstacle):
    def clearance(spec):
        scenario = scene(walker((-3, 0.05), (8, 0)), policy=spec, obstacles=[obstacle])
        path = shapely.points(tracks(scenario, 150)[:, 0])
        return shapely.distance(path, shapely.LineString([*obstacle, obstacle[0]])).min() - 0.24

    seeing = load_policy(name)
    blind = [replace(function, obstacles=False) for function in seeing.cost_functions]
    assert clearance(seeing) > -0.005
    assert clearance(replace(seeing, cost_functions=blind)) < -0.03


@pytest.mark.parametrize("name", ["ORCA", "PowerLaw", "Paris", "Dutra", "FOEAvoidance"])
def test_they_still_pass_a_door(name):
    door = [box(0, 0.5, 0.3, 5), box(0, -5, 0.3, -0.5)]
    with Simulation(scene(walker((-4, 1.5), (4, -0.8)), policy=name, obstacles=door)) as sim:
        sim.run(until=8)
        assert sim.arrived == 1


@pytest.mark.parametrize("horizon", [2, 4])
def test_orca_slows_so_as_to_reach_a_wall_at_its_horizon(horizon):
    spec = policy("global", ORCA(wall_horizon=horizon))
    expected = ((2 - 0.24) / horizon - 1.4) / 0.1
    assert acceleration(RUNNER, policy=spec, obstacles=[WALL]) == pytest.approx(
        (expected, 0), abs=1e-4
    )


def test_orca_parts_overlapping_discs_within_a_step():
    spec = policy("global", ORCA())
    # Each takes half of the 0.08 m overlap in 0.1 s.
    assert acceleration(walker((0, 0), (9, 0)), walker((0.4, 0)), policy=spec) == pytest.approx(
        (-0.4 / 0.1, 0), abs=1e-4
    )


def test_power_law_against_a_wall():
    time = (2 - 0.24) / 1.4
    force = 1.5 * math.exp(-time / 3) * (2 / time + 1 / 3) / time**2 / 1.4
    actual = acceleration(RUNNER, policy=policy("gradient", PowerLaw()), obstacles=[WALL])
    assert actual == pytest.approx((-force, 0), abs=1e-5)


def test_social_forces_wall_strength_is_its_own():
    spec = policy("gradient", SocialForcesAvoidance(wall_strength=4, wall_decay=1))
    actual = acceleration(RUNNER, policy=spec, obstacles=[box(2, -50, 30, 50)])
    assert actual == pytest.approx((-4 * math.exp(-2), 0), abs=1e-5)


def test_karamouzas_turn_limit_falls_linearly_between_six_and_eight_seconds():
    spec = policy("sampling", Karamouzas(range=20), speed_samples=1, angle_samples=1801)
    points, costs = candidates(RUNNER, walker((7 * 1.4 + 0.48, 0)), policy=spec)
    widest = abs(np.angle(points[np.isfinite(costs)])).max()
    assert widest == pytest.approx((math.pi / 6 + 0.05) / 2, abs=0.002)


def test_opposite_vectors_are_half_a_turn_apart():
    spec = policy("sampling", VanToll(), sampling_angle=360, speed_samples=1, angle_samples=2)
    assert candidates(RUNNER, policy=spec)[1] == pytest.approx([2 * math.pi, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"speed_samples": 2, "angle_samples": 3}, [0.7, 0.7j, -0.7, 1.4, 1.4j, -1.4]),
        ({"speed_samples": 2, "angle_samples": 1, "include_base_as_sample": True}, [0, 1.4j]),
        ({"speed_samples": 1, "include_base_as_sample": True}, [0]),
        (
            {
                "sampling_angle": 360,
                "speed_samples": 1,
                "angle_samples": 4,
                "sampling_base_direction": "unit",
                "sampling_radius": "maximum acceleration",
            },
            [-0.5, -0.5j, 0.5, 0.5j],
        ),
    ],
)
def test_regular_candidates_of_an_agent_at_rest(settings, expected):
    spec = policy("sampling", Generic(), **settings)
    np.testing.assert_allclose(
        candidates(walker((0, 0), (0, 9)), policy=spec)[0], expected, atol=1e-6
    )


def test_random_candidates_are_uniform_in_angle_and_length_and_follow_the_seed():
    spec = policy("sampling", RandomFunction(), sampling_type="random", random_samples=5000)
    points, costs = candidates(RUNNER, policy=spec)
    evenly = np.linspace(0, 1, 5000)
    np.testing.assert_allclose(np.sort(abs(points)) / 1.4, evenly, atol=0.03)
    np.testing.assert_allclose(np.sort(np.angle(points)) / np.pi + 0.5, evenly, atol=0.03)
    np.testing.assert_allclose(np.sort(costs + 1) / 2, evenly, atol=0.03)
    assert abs(np.corrcoef(costs, np.angle(points))[0, 1]) < 0.05
    assert (points != candidates(RUNNER, policy=spec, seed=1)[0]).all()


@pytest.mark.filterwarnings("ignore:pref_speed is above")
def test_ties_go_to_the_first_candidate_and_no_candidate_means_stop():
    assert acceleration(RUNNER, policy=policy("sampling", Generic())) == pytest.approx((-14, -3.5))
    too_fast = replace(RUNNER, max_speed=0.1)
    assert acceleration(too_fast, policy=policy("sampling", RVO())) == pytest.approx((-14, 0))


def test_a_gradient_beside_a_forbidden_velocity_leads_away_from_it():
    ax, ay = acceleration(replace(RUNNER, max_speed=1.45), policy=policy("gradient", RVO()))
    assert -100 < ax < 0
    assert ay == pytest.approx(0, abs=1e-4)


def test_a_function_with_no_weight_is_left_out_and_a_lone_minimum_ignores_its_weight():
    spec = policy("global", GoalReachingForce(coeff=7), RVO(coeff=0), relaxation_time=0.5)
    force = 1.4 / 0.5
    assert acceleration(walker((0, 0), (9, 0)), policy=spec) == pytest.approx(
        (force * 0.1 / 0.5, 0)
    )


def test_a_very_far_goal_is_as_good_as_a_near_one():
    near, far = (
        tracks(scene(walker((0, 0), (0, y)), policy="PLEdestrians"), 20) for y in (1e3, 1e9)
    )
    np.testing.assert_allclose(far, near, atol=1e-6)


@pytest.mark.parametrize("method", ["gradient", "sampling", "global"])
@pytest.mark.parametrize("name", cost_functions())
@pytest.mark.filterwarnings("ignore:.*samples a force", "ignore:the default radius")
@pytest.mark.filterwarnings("ignore:.*starts inside an obstacle")
def test_every_cost_function_stays_finite_with_every_optimiser(name, method):
    awkward = [
        *[walker((0, 0), (5, 0), velocity=(1, 0))] * 2,
        walker((0.48, 0), (5, 0), velocity=(1, 0)),
        walker((2, 1), (9, 9)),  # on a vertex
        walker((2, 1.5), (-9, 0)),  # on an edge
        walker((-1, -1)),
    ]
    crowd = [replace(agent, id=None, remove_at_goal=False) for agent in random_crowd(2, 20, 5)]
    spec = policy(method, cost_functions()[name]())
    paths = tracks(scene(*awkward, *crowd, policy=spec, obstacles=[box(2, 1, 3, 2)]), 60)
    assert abs(paths).max() < 100


def test_each_agent_of_a_mixed_crowd_decides_as_in_a_crowd_of_its_own_policy():
    crowd = [
        replace(agent, id=index, policy=3 * (index % len(POLICIES)), remove_at_goal=False)
        for index, agent in enumerate(random_crowd(5, 66, side=9))
    ]
    policies = [load_policy(name, id=3 * index) for index, name in enumerate(POLICIES)]
    mixed = Scenario(delta_time=0.1, agents=crowd, policies=policies)
    moved = tracks(mixed, 1)[1]
    for index, spec in enumerate(policies):
        own = slice(index, None, len(POLICIES))
        alone = tracks(mixed.with_policy(spec), 1)[1]  # a shorter range may sum in another order
        np.testing.assert_allclose(alone[own], moved[own], rtol=0, atol=1e-6)
