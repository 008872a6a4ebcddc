"""Exact coincidences, which make a formula divide by zero."""

from itertools import product

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

from ecs_umans import Simulation
from ecs_umans.inspection import Diagnosis

from support import POLICIES, box, each_policy, scene, tracks, walker

GOALS = {
    "one goal": lambda i: (30, 1),
    "opposite goals": lambda i: (30 * (-1) ** i, 1),
    "at their goal": lambda i: (1, 1),
}


@pytest.mark.parametrize(
    ("policy", "goals"),
    [each for each in product(POLICIES, GOALS) if each != ("pedestrian", "at their goal")],
)
@pytest.mark.parametrize("count", [2, 3, 20])
def test_agents_at_one_point_part_the_same_way_each_run(policy, goals, count):
    scenario = scene(*(walker((1, 1), GOALS[goals](i)) for i in range(count)), policy=policy)
    paths = tracks(scenario, 40)
    assert np.min([pdist(positions) for positions in paths[1:]], axis=0).min() > 0
    assert np.max([pdist(positions) for positions in paths], axis=0).min() > 0.3
    assert (paths == tracks(scenario, 40)).all()


def test_pedestrians_who_stand_on_one_point_are_not_pushed_but_reported():
    with Simulation(scene(walker((1, 1)), walker((1, 1)), policy="pedestrian")) as sim:
        sim.add_system(diagnosis := Diagnosis())
        sim.step(10)
        assert [each.kind for each in diagnosis.findings()] == ["deep overlap"]


@each_policy
@pytest.mark.parametrize("velocity", [(0, 0), (1.4, 0), (-1, 0)])
@pytest.mark.parametrize("offset", [(0, 0), (0.48, 0), (0, 0.48), (0.2, 0), (2, 0), (0, 2)])
def test_equal_velocities(policy, velocity, offset):
    pair = (walker(start, np.add(start, (40, 0)), velocity=velocity) for start in [(0, 0), offset])
    paths = tracks(scene(*pair, policy=policy), 60)
    assert np.isfinite(paths).all()
    assert np.linalg.norm(paths[-1, 0] - paths[-1, 1]) > 0.3


@each_policy
@pytest.mark.parametrize(
    "obstacle", [box(0, 0, 2, 2), [(0, 0), (0, 2), (0, 2)]], ids=["box", "thin"]
)
@pytest.mark.parametrize("start", [(0, 0), (0, 1), (-0.24, 1)], ids=["vertex", "edge", "touching"])
@pytest.mark.filterwarnings("ignore:.*starts inside an obstacle")
def test_an_agent_on_a_wall(policy, obstacle, start):
    def path(goal):
        return tracks(scene(walker(start, goal), policy=policy, obstacles=[obstacle]), 80)[:, 0]

    paths = np.array([path(goal) for goal in [start, (9, 1), (0, 9), (-9, 1)]])
    assert np.isfinite(paths).all()
    assert not shapely.contains_xy(shapely.Polygon(obstacle).buffer(-1e-9), *paths.T).any()


@each_policy
def test_an_agent_at_its_goal_has_arrived_and_stays(policy):
    agents = walker((3, 4), (3, 4)), walker((30, 4), (30, 4), remove_at_goal=True)
    with Simulation(scene(*agents, policy=policy)) as sim:
        sim.step(50)
        assert sim.arrived == 2
        np.testing.assert_allclose(sim.agents.positions, [(3, 4)], atol=0.24)
