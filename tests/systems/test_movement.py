"""Integration, contact, walls and goals, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import PolicySpec, Simulation, ToricWorld
from ecs_umans.costs import Generic, GoalReachingForce

from support import box, scene, tracks, walker, wall_crossings

BLIND = PolicySpec(id=0, optimisation_method="gradient", cost_functions=[GoalReachingForce()])
GHOST = replace(BLIND, contact_force_scale=0)
COASTING = replace(GHOST, cost_functions=[Generic()])
ROCKET = {"preferred_speed": 20, "max_speed": 20, "max_acceleration": 1000}


@pytest.mark.filterwarnings("ignore:pref_speed is above")
def test_acceleration_and_speed_are_clamped():
    agent = walker((0, 0), (99, 0), preferred_speed=3, max_speed=1, max_acceleration=2)
    speeds = np.diff(tracks(scene(agent, policy=BLIND), 7)[:, 0, 0]) / 0.1
    np.testing.assert_allclose(speeds, [0.2, 0.4, 0.6, 0.8, 1, 1, 1])


def test_contact_is_found_with_a_range_of_zero():
    paths = tracks(scene(walker((0, 0), mass=2), walker((0.4, 0)), policy=BLIND), 1)
    push = 62.5 * 0.08 * 0.1**2
    np.testing.assert_allclose(paths[1], [(-push / 2, 0), (0.4 + push, 0)])


def test_a_blocked_move_slides_along_the_wall():
    agent = walker((-0.1, 0), (99, 99), velocity=(1.2, 1.2))
    paths = tracks(scene(agent, policy=COASTING, obstacles=[box(0, -9, 1, 9)]), 5)[:, 0]
    np.testing.assert_allclose(paths[:, 1], 0.12 * np.arange(6))
    assert -0.01 < paths[-1, 0] < 0


@pytest.mark.filterwarnings("ignore:.*starts inside an obstacle")
@given(st.integers(0, 9999), st.sampled_from([(0, 0), (500_000, 5_400_000)]))
def test_no_centre_crosses_thin_walls_or_sharp_corners_at_any_speed(seed, origin):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-8, 8, (8, 3, 2)) + origin
    obstacles = [*corners[:3], *((a, b, b) for a, b, _ in corners[3:])]
    starts, goals = rng.uniform(-8, 8, (2, 30, 2)) + origin
    agents = [walker(*ends, **ROCKET) for ends in zip(starts, goals, strict=True)]
    scenario = scene(*agents, policy=GHOST, obstacles=obstacles, delta_time=0.5)
    assert wall_crossings(tracks(scenario, 20), scenario.obstacles) == 0


def test_walking_straight_into_the_end_of_a_thin_wall_does_not_enter_it():
    scenario = scene(walker((-2, 0), (9, 0)), policy=GHOST, obstacles=[[(0, 0), (5, 0), (5, 0)]])
    assert tracks(scenario, 60)[:, 0, 0].max() < 0


def test_an_agent_that_starts_on_an_edge_can_leave_but_not_enter():
    agents = walker((0, 0.2), (-3, 0.2)), walker((0, 0.8), (0.5, 0.8))
    end = tracks(scene(*agents, policy=GHOST, obstacles=[box(0, 0, 1, 1)]), 40)[-1]
    assert end[0, 0] < -2.5
    assert end[1, 0] <= 0


@pytest.mark.parametrize("policy", ["ORCA", "PowerLaw", "SocialForces"])
def test_an_agent_that_starts_on_a_thin_wall_walks_off_it(policy):
    scenario = scene(walker((0, 0), (5, 0)), policy=policy, obstacles=[[(0, -5), (0, 5), (0, 5)]])
    assert tracks(scenario, 60)[-1, 0, 0] > 4


@given(st.floats(3, 90), st.floats(-np.pi, np.pi))
def test_a_long_step_ends_beside_the_goal(distance, angle):
    goal = distance * np.cos(angle), distance * np.sin(angle)
    agent = walker((0, 0), goal, remove_at_goal=True, **ROCKET)
    with Simulation(scene(agent, policy=BLIND, delta_time=0.5)) as sim:
        sim.step(int(np.ceil(distance / 10)))
        assert (sim.arrived, len(sim.agents)) == (1, 0)


def test_a_toric_world_wraps_positions_and_repeats_walls():
    agents = walker((0, 0), (1e6, 0)), walker((0, 3), (1e6, 3))
    world = ToricWorld(width=10, height=10)
    paths = tracks(scene(*agents, policy=GHOST, world=world, obstacles=[box(-4.99, 2, -4, 4)]), 60)
    walked = 0.05 + 0.1 + 58 * 0.14
    assert paths[-1, 0, 0] == pytest.approx(walked - 10, abs=1e-5)
    assert paths[-1, 1, 0] == pytest.approx(-4.99, abs=0.002)


@pytest.mark.parametrize(
    ("start_time", "first_step"), [(0, 1), (0.3, 4), (0.25, 4), (0.30001, 5), (0.7, 8)]
)
def test_an_agent_appears_in_the_first_step_that_is_not_before_its_start(start_time, first_step):
    with Simulation(scene(walker((0, 0), (9, 0), start_time=start_time))) as sim:
        sim.step(first_step - 1)
        assert len(sim.agents) == (start_time == 0)
        sim.step()
        np.testing.assert_allclose(sim.agents.positions, [(0.05, 0)])


def test_only_agents_with_remove_at_goal_leave():
    agents = walker((0, 0), (2, 0)), walker((0, 9), (2, 9), remove_at_goal=True)
    with Simulation(scene(*agents)) as sim:
        sim.run(until=5)
        assert (sim.arrived, sim.agents.ids.tolist()) == (2, [0])
        assert not sim.agents.velocities.round(9).any()
