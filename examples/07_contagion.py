"""A model of your own: a component, a system that spreads it, and a processor that counts it."""

import numpy as np

from ecs_umans import Clock, Component, Simulation, System, attribute
from ecs_umans.components import Neighbourhood
from ecs_umans.processors import Key, OutputProcessor
from ecs_umans.systems import random_numbers


class Infection(Component):
    is_sick: bool = False
    exposure: float = 0.0
    """Seconds spent near the sick, counted once for each of them."""


class Contagion(System):
    """Everyone near a sick person may fall sick."""

    after = "NeighbourSearch"
    reads = (Neighbourhood,)
    writes = (Infection,)

    distance: float = attribute(1.0, "how near is near", unit="m", above=0)
    rate: float = attribute(0.3, "infections per second of exposure", unit="1/s", at_least=0)

    def process(self):
        world = self.world
        infection = world.columns(Infection)
        pairs = world.resource(Neighbourhood).pairs(self.distance)
        sick_nearby = np.bincount(pairs.i, infection["is_sick"][pairs.j], len(world))
        exposure = sick_nearby * world.resource(Clock).delta_time
        infection["exposure"] += exposure
        infection["is_sick"] |= random_numbers(world, "Contagion") > np.exp(-self.rate * exposure)


class SickCount(OutputProcessor):
    """How many of those present are sick."""

    key = Key.STEP
    columns = ("sick",)

    def update(self, state):
        self.write(state.component(Infection)["is_sick"].sum())


if __name__ == "__main__":
    with Simulation.from_file("circle", processors=[SickCount()], seed=1) as sim:
        sim.world.attach(sim.agents.entity(0), Infection(is_sick=True))
        sim.add_system(Contagion())
        sim.run()
        print("sick, every two seconds:", *sim.results["steps"]["sick"][::20].astype(int))
