"""Swap two systems, and see what breaks."""

import numpy as np

from ecs_umans import Simulation
from ecs_umans.systems import Movement


class EarlyMovement(Movement):
    after, before = "ContactForces", "AccelerationClamping"


def hardest_start(sim):
    sim.step()
    return np.hypot(*sim.agents.velocities.T).max() / sim.time


with Simulation.from_file("circle") as usual:
    print(f"clamp, then move: {hardest_start(usual):.1f} m/s²")

with Simulation.from_file("circle") as swapped:
    swapped.remove_system("Movement")
    swapped.add_system(EarlyMovement())
    print(f"move, then clamp: {hardest_start(swapped):.1f} m/s²")
    print(*swapped.systems, sep=" > ")
