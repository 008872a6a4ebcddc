"""A toric world is a plane that is tiled with copies of itself."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import InfiniteWorld, Simulation, ToricWorld

from support import box, each_policy, scene, walker


def first_velocity(scenario, agent):
    with Simulation(scenario) as sim:
        sim.step()
        return sim.agents.velocities[sim.agents.ids == agent.id][0]


def tiled_around(agent, scenario):
    """Every image of the walls and of the others, as things of their own."""
    shifts = np.array(list(itertools.product(range(-7, 8), repeat=2))) * scenario.world.torus
    images = [
        replace(other, id=None, position=other.position + shift, goal=other.goal + shift)
        for other in scenario.agents
        for shift in shifts
        if other.id != agent.id
    ]
    obstacles = [polygon + shift for polygon in scenario.obstacles for shift in shifts]
    return replace(scenario, world=InfiniteWorld(), agents=[agent, *images], obstacles=obstacles)


@pytest.mark.filterwarnings("ignore:the default radius")
@each_policy
@pytest.mark.parametrize(("width", "height"), [(1.7, 2.3), (3.1, 8.3)])
@pytest.mark.parametrize("obstacles", [[], [box(0.1, -0.6, 0.3, -0.45)]], ids=["open", "pillar"])
def test_a_step_equals_that_among_all_images(policy, width, height, obstacles):
    seam_x, seam_y = width / 2, height / 2
    starts = [(seam_x, 0.1), (-seam_x, -seam_y), (0.05, seam_y), (-0.3, 0.07)]
    rng = np.random.default_rng(1)
    agents = [
        walker(start, rng.uniform(-1e3, 1e3, 2), velocity=rng.uniform(-1, 1, 2), id=index)
        for index, start in enumerate(starts)
    ]
    world = ToricWorld(width=width, height=height)
    scenario = scene(*agents, policy=policy, world=world, obstacles=obstacles)
    for agent in agents:
        expected = first_velocity(tiled_around(agent, scenario), agent)
        np.testing.assert_allclose(first_velocity(scenario, agent), expected, atol=1e-4)
