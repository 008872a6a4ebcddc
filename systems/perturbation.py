"""A little unevenness, for scenes that are too perfect to resolve."""

import numpy as np

from ecs_umans.attributes import attribute
from ecs_umans.components import Heading
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.systems.chance import random_numbers


class Perturbation(System):
    """Turn each preferred velocity by a seeded random angle, which breaks a symmetric deadlock."""

    phase = Phase.INTEND
    after = "PreferredVelocity"
    writes = (Heading,)
    is_optional = True

    angle: float = attribute(
        10.0, "the most to either side", unit="degrees", at_least=0, at_most=180
    )
    hold: float = attribute(2.0, "how long an agent keeps its angle", unit="s", above=0)

    def process(self) -> None:
        clock, headings = self.world.resource(Clock), self.world.columns(Heading)
        draws = random_numbers(self.world, "Perturbation", step=int(clock.time / self.hold))
        turn = np.exp(1j * np.radians(self.angle) * (2 * draws - 1))
        turned = (headings["preferred_vx"] + 1j * headings["preferred_vy"]) * turn
        headings["preferred_vx"], headings["preferred_vy"] = turned.real, turned.imag
