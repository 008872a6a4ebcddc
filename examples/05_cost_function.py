"""Cost functions of your own: RVO written anew, and a habit of keeping right."""

import math
from dataclasses import replace

from ecs_umans import Simulation, load_policy
from ecs_umans.costs import cost
from ecs_umans.costs.blocks import cross, length, unit


def reciprocal(agent, vx, vy):
    """The other is expected to make half of the change, so test twice one's own."""
    return 2 * vx - agent.vx, 2 * vy - agent.vy


@cost(tested_velocity=reciprocal)
def MyRVO(agent, nearby, candidate, w=1.0):
    """Reciprocal velocity obstacles."""
    if candidate.speed > agent.max_speed + 1e-6:
        return math.inf
    detour = length(agent.preferred_vx - candidate.vx, agent.preferred_vy - candidate.vy)
    return w / candidate.time_to_collision + detour


@cost
def KeepRight(agent, nearby, candidate, weight=2.0):
    """Meeting others, prefer a velocity that leans to the right."""
    ahead_x, ahead_y = unit(agent.preferred_vx, agent.preferred_vy)
    leftward = cross(ahead_x, ahead_y, candidate.vx, candidate.vy)
    for other in nearby.agents:
        if ahead_x * other.vx + ahead_y * other.vy < -0.3:  # somebody comes the other way
            return weight * max(leftward + 0.2, 0)
    return 0


if __name__ == "__main__":
    for functions in [MyRVO()], [MyRVO(), KeepRight()]:
        policy = replace(load_policy("RVO"), cost_functions=functions)
        with Simulation.from_file("corridor", policy=policy) as sim:
            sim.run(until=9)
            eastbound = sim.agents.goals[:, 0] > sim.agents.positions[:, 0]
            on_the_right = eastbound == (sim.agents.positions[:, 1] < 0)
            names = " + ".join(type(each).__name__ for each in functions)
            print(f"{names}: {on_the_right.mean():.0%} walk on their right")
