"""People give a robot more room than they give each other."""

import math

from ecs_umans import AgentSpec, Component, Scenario, Simulation, load_policy, system
from ecs_umans.components import Kinematics


class Robot(Component):
    """Marks an agent as a robot."""


@system(reads=[Robot], writes=[Kinematics], without=[Robot], radius=4.0, after="Optimisation")
def Wary(agent, nearby, strength=6.0, falloff=0.8):
    for other in nearby.agents:
        if other.has_robot:
            push = strength * math.exp((other.reach - other.distance) / falloff)
            agent.kinematics.ax -= push * other.dx / other.distance
            agent.kinematics.ay -= push * other.dy / other.distance


if __name__ == "__main__":
    robot = AgentSpec(position=(12, 0.2), goal=(-20, 0.2), preferred_speed=1, components=[Robot()])
    people = [AgentSpec(position=(x, y), goal=(x + 30, y)) for x in range(5) for y in range(-2, 3)]
    policy = load_policy("SocialForces")
    scenario = Scenario(delta_time=0.1, policies=[policy], agents=[robot, *people])
    for strength in (0.0, 6.0):
        with Simulation(scenario) as sim:
            sim.add_system(Wary(strength=strength))
            closest = math.inf
            while sim.time < 12:
                sim.step()
                machine, *others = sim.agents.positions
                closest = min(closest, *(math.dist(machine, other) for other in others))
            print(f"strength {strength}: nobody came closer to the robot than {closest:.2f} m")
