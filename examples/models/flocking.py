"""Reynolds's boids: keep apart, match velocities and stay together, in a world that wraps."""

import numpy as np

from ecs_umans import AgentSpec, Scenario, Simulation, ToricWorld, load_policy, system
from ecs_umans.components import Heading
from ecs_umans.costs.blocks import length


@system(writes=[Heading], radius=3.0, before="CostEvaluation")
def Flock(agent, nearby, separation=0.2, alignment=0.5, cohesion=0.1):
    steer_x = steer_y = 0.0
    for other in nearby.agents:
        pull = cohesion - separation / other.distance
        steer_x += pull * other.dx + alignment * other.vx
        steer_y += pull * other.dy + alignment * other.vy
    count = max(len(nearby.agents), 1)
    vx, vy = agent.vx + steer_x / count, agent.vy + steer_y / count
    scale = agent.preferred_speed / max(length(vx, vy), 1e-9)
    agent.heading.preferred_vx, agent.heading.preferred_vy = scale * vx, scale * vy


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    spots = [(x, y) for x in range(-6, 7, 2) for y in range(-6, 7, 2)]
    boids = [AgentSpec(position=spot, velocity=rng.uniform(-1, 1, 2)) for spot in spots]
    world = ToricWorld(width=14, height=14)
    scenario = Scenario(delta_time=0.1, world=world, policies=[load_policy("ORCA")], agents=boids)
    for alignment in (0.0, 0.5):
        with Simulation(scenario) as sim:
            sim.add_system(Flock(alignment=alignment))
            sim.run(until=30)
            velocities = sim.agents.velocities
            order = np.linalg.norm(velocities.sum(axis=0)) / np.hypot(*velocities.T).sum()
            print(f"alignment {alignment}: order {order:.2f} (1 if all fly the same way)")
