"""A system of your own: gusts of wind."""

import math

from ecs_umans import Clock, Simulation, System, attribute
from ecs_umans.components import Kinematics


class Wind(System):
    """Gusts that push everyone north."""

    before = "ContactForces"  # forces add up, until Movement uses them
    writes = (Kinematics,)

    strength: float = attribute(3.0, "of the strongest gust", unit="N")
    period: float = attribute(4.0, "from gust to gust", unit="s", above=0)

    def process(self):
        gust = math.sin(math.pi * self.world.resource(Clock).time / self.period) ** 2
        self.world.columns(Kinematics)["force_y"] += self.strength * gust


if __name__ == "__main__":
    for strength in 0, 3, 8:
        with Simulation.from_file("circle", policy="SocialForces") as sim:
            sim.add_system(Wind(strength=strength))
            sim.run(until=3)
            print(f"{strength} N: the centre is at y = {sim.agents.positions[:, 1].mean():.2f} m")
