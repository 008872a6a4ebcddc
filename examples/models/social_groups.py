"""Friends who walk together (Moussaïd et al. 2010): gaze, attraction and repulsion."""

import math

from ecs_umans import AgentSpec, Component, Scenario, Simulation, load_policy, system
from ecs_umans.components import Kinematics
from ecs_umans.costs.blocks import angle_between, length


class Group(Component):
    number: int = 0


@system(reads=[Group], writes=[Kinematics], only=[Group], radius=10.0, after="Optimisation")
def Together(agent, nearby, gaze=4.0, attraction=3.0, repulsion=1.0):
    size, sum_x, sum_y = 1, 0.0, 0.0
    for other in nearby.agents:
        if other.has_group and other.group.number == agent.group.number:
            size, sum_x, sum_y = size + 1, sum_x + other.dx, sum_y + other.dy
            if other.distance < 0.8:
                agent.kinematics.ax -= repulsion * other.dx / other.distance
                agent.kinematics.ay -= repulsion * other.dy / other.distance
    turn = max(angle_between(agent.vx, agent.vy, sum_x, sum_y) - math.pi / 2, 0.0)
    to_centre = length(sum_x, sum_y) / size
    pull = attraction / to_centre if to_centre > (size - 1) / 2 else 0.0
    agent.kinematics.ax += pull * sum_x / size - gaze * turn * agent.vx
    agent.kinematics.ay += pull * sum_y / size - gaze * turn * agent.vy


if __name__ == "__main__":
    friend = {"goal": (99, 1), "components": [Group(number=1)]}
    trio = [AgentSpec(position=(0, i), preferred_speed=1 + 0.2 * i, **friend) for i in range(3)]
    scenario = Scenario(delta_time=0.1, policies=[load_policy("SocialForces")], agents=trio)
    for model in (Together(gaze=0, attraction=0, repulsion=0), Together()):
        with Simulation(scenario) as sim:
            sim.add_system(model)
            sim.run(until=20)
            x = sim.agents.positions[:, 0]
            print(f"gaze {model.gaze}: the first is {x.max() - x.min():.1f} m ahead of the last")
