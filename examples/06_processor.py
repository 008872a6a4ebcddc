"""A measurement of your own, built on another: how long does each person dawdle?"""

import numpy as np

from ecs_umans import Simulation
from ecs_umans.processors import Key, OutputProcessor, PedestrianVelocity, attribute, dependency


class Dawdling(OutputProcessor):
    """The seconds that each person spent walking slowly."""

    key = Key.AGENT
    columns = ("dawdling",)
    speed = dependency(PedestrianVelocity)

    limit: float = attribute(0.5, "slower than this", unit="m/s", above=0)

    def update(self, state):
        is_slow = self.speed.rows["velocity"] < self.limit
        so_far = np.nan_to_num(self.lookup("dawdling", state.agents.ids))
        self.write(state.agents.ids, so_far + is_slow * state.delta_time)


if __name__ == "__main__":
    with Simulation.from_file("bottleneck", processors=[Dawdling()]) as sim:
        print(*(each.name for each in sim.schedule if each.phase == "output"), sep=" > ")
        sim.run()
        seconds = sim.results["pedestrians"]["dawdling"]
        print(f"{len(seconds)} people dawdled for {seconds.mean():.1f} s on average")
