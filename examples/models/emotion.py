"""Emotional contagion: people catch fear from their neighbours, and the afraid hurry."""

from ecs_umans import AgentSpec, Component, Scenario, Simulation, load_policy, system
from ecs_umans.components import Kinematics


class Fear(Component):
    level: float = 0.0  # from 0, calm, to 1, panic


@system(writes=[Fear, Kinematics], radius=2.0, before="PreferredVelocity")
def Contagion(agent, nearby, spread=1.0, fading=0.02, calm_speed=1.2, panic_speed=2.5):
    fear = agent.fear.level
    change = -fading * fear
    for other in nearby.agents:
        closeness = 1 - other.distance / nearby.radius
        change += spread * closeness * max(other.fear.level - fear, 0.0)
    agent.fear.level = min(fear + change * agent.delta_time, 1.0)
    speed = calm_speed + agent.fear.level * (panic_speed - calm_speed)
    agent.kinematics.preferred_speed = speed
    agent.kinematics.max_speed = 1.3 * speed


if __name__ == "__main__":
    crowd = [AgentSpec(position=(x, y), goal=(x + 50, y)) for x in range(10) for y in range(5)]
    witness = AgentSpec(position=(-1, 2), goal=(49, 2), components=[Fear(level=1.0)])
    scenario = Scenario(delta_time=0.1, policies=[load_policy("RVO")], agents=[witness, *crowd])
    for spread in (0.0, 1.0):
        with Simulation(scenario) as sim:
            sim.add_system(Contagion(spread=spread))
            sim.run(until=15)
            fear = sim.agents.component(Fear)["level"].mean()
            speed = sim.agents.velocities[:, 0].mean()
            print(f"spread {spread}: mean fear {fear:.2f}, mean speed {speed:.2f} m/s")
