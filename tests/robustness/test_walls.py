"""No centre crosses a wall, whatever the speed or the pressure."""

from dataclasses import replace

import numpy as np
import pytest

from support import each_policy, random_crowd, scene, tracks, walker, wall_crossings

TRAPS = {
    "thin wall": [[(6, -400), (6, 400), (6, 400)]],
    "thin funnel": [[(-6, side), (12, 0), (12, 0)] for side in (-10, 10)],
    "sharp notch": [[(-6, 5), (40, 0), (-6, -5), (-6, -6), (42, 0), (-6, 6)]],
    "sharp spike": [[(6, 0), (40, 0.2), (40, -0.2)]],
}
each_trap = pytest.mark.parametrize("trap", TRAPS)


def with_blind_twin(scenario):
    """A policy that sees a wall may never touch it."""
    (policy,) = scenario.policies
    blind = [replace(function, obstacles=False) for function in policy.cost_functions]
    return scenario, scenario.with_policy(replace(policy, cost_functions=blind))


@pytest.mark.filterwarnings("ignore:a delta_time of")
@each_policy
@each_trap
@pytest.mark.parametrize("max_acceleration", [5, 1000])
def test_at_20_metres_a_second(policy, trap, max_acceleration):
    fast = {"preferred_speed": 20, "max_speed": 20, "max_acceleration": max_acceleration}
    agents = [walker((-y * y, y), (99, 0), velocity=(20, 0), **fast) for y in (-2, 0, 1)]
    scenario = scene(*agents, policy=policy, obstacles=TRAPS[trap], delta_time=0.5)
    for each in with_blind_twin(scenario):
        paths = tracks(each, 60)
        assert np.isfinite(paths).all()
        assert wall_crossings(paths, each.obstacles) == 0


@pytest.mark.filterwarnings("ignore:the default radius", "ignore:.*starts inside an obstacle")
@each_policy
@each_trap
def test_with_300_pressing(policy, trap):
    crowd = [walker(agent.position, (50, 0)) for agent in random_crowd(3, 300, side=8)]
    scenario = scene(*crowd, policy=policy, obstacles=TRAPS[trap])
    for each in with_blind_twin(scenario):
        assert wall_crossings(tracks(each, 120), each.obstacles) == 0
