"""Map coordinates, and an agent that is far from the rest."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import Simulation
from ecs_umans.inspection import Diagnosis
from ecs_umans.navigation import Navigation
from ecs_umans.processors import (
    AreaDensityVoronoi,
    PedestrianDensityCounting,
    PedestrianDensityGaussian,
    PedestrianOverlap,
)

from support import box, each_policy, random_crowd, scene, tracks, walker

ZURICH = np.array([500_000, 5_400_000])
PILLAR = np.array(box(-1, -1, 1, 1))


def crowd_at(origin, count=12):
    return [
        replace(a, position=origin + a.position, goal=origin + a.goal, remove_at_goal=False)
        for a in random_crowd(4, count, side=9)
        if min(np.abs([a.position, a.goal]).max(axis=1)) > 1.4
    ]


@each_policy
@pytest.mark.parametrize("navigation", [None, Navigation()], ids=["straight", "routed"])
def test_map_coordinates_keep_millimetres(policy, navigation):
    """Starts there are rounded to a nanometre, which a jostling crowd blows up in seconds."""

    def paths(origin):
        def among(agents, steps):
            obstacles = [origin + PILLAR]
            scenario = scene(*agents, policy=policy, obstacles=obstacles, navigation=navigation)
            return (tracks(scenario, steps) - origin).ravel()

        ends = origin + np.array([[(-5, 1.3), (5, 1.9)], [(5.2, 2.1), (-5, 1.6)]])
        return np.append(among(crowd_at(origin), 25), among([walker(*each) for each in ends], 150))

    np.testing.assert_allclose(paths(ZURICH), paths(np.zeros(2)), rtol=0, atol=1e-3)


@each_policy
@pytest.mark.parametrize("far", [(1e7, 0), (-1e7, 1e7)])
def test_a_far_agent_changes_no_path_and_takes_no_memory(policy, far):
    def run(*extra):
        processors = [
            PedestrianOverlap(),
            PedestrianDensityCounting(),
            PedestrianDensityGaussian(),
            AreaDensityVoronoi(area=(2, 2, 4, 4), box=(-9, -9, 9, 9)),
        ]
        scenario = scene(*crowd, *extra, policy=policy, obstacles=[PILLAR])
        tracemalloc.start()
        with Simulation(scenario, processors=processors) as sim:
            sim.add_system(Diagnosis())
            sim.step(20)
            positions, peak = sim.agents.positions, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return positions, peak

    crowd = crowd_at(np.zeros(2), 60)
    run()  # which loads the kernels
    (alone, usual), (joined, peak) = run(), run(walker(far, (0, 5), id=10_000))
    np.testing.assert_allclose(joined[:-1], alone, rtol=0, atol=1e-3)
    assert peak < 1.1 * usual + 50_000
