"""The checks of lesson 7's exercises."""

import numpy as np

from ecs_umans import AgentSpec, PolicySpec, System
from ecs_umans.components import Identity
from ecs_umans.systems import Decisions

from trials import PLAIN_THEN_COMPILED, shown, simulation


class CostReader(System):
    """Keeps the candidates of agent 0, and their costs."""

    after, before = "CostEvaluation", "Optimisation"

    def process(self):
        costs = self.world.resource(Decisions).costs[0]
        own = self.world.columns(Identity)["id"][costs.rows].argmin()
        self.seen = [np.array(each[own], float) for each in (costs.vx, costs.vy, costs.cost)]


def compare(function, expected_of, scene, hint, others=(), obstacles=()):
    policy = PolicySpec(id=0, optimisation_method="global", cost_functions=[function])
    agents = AgentSpec(position=(0, 0), goal=(20, 0)), *others
    for uncompiled in PLAIN_THEN_COMPILED:
        with simulation(*agents, policy=policy, obstacles=obstacles, uncompiled=uncompiled) as sim:
            sim.add_system(reader := CostReader())
            sim.step()
        for vx, vy, found in zip(*reader.seen, strict=True):
            expected = expected_of(np.array([vx, vy]))
            assert np.isclose(found, expected, atol=2e-3), (
                f"{scene}, the candidate {shown((vx, vy))} should cost {expected:.2f}, "
                f"not {found:.2f}. {hint}"
            )


def check_speed_limit(answers):
    compare(
        answers.SpeedLimit(limit=0.8),
        lambda velocity: np.inf if np.hypot(*velocity) > 0.8 else 0,
        "With a limit of 0.8",
        "Compare candidate.speed with the limit, and forbid with math.inf.",
    )
    return "Every candidate above the limit is forbidden."


def check_walls(answers):
    for distance, weight in (0.6, 3), (0.9, 0):
        compare(
            answers.KeepOffTheWalls(margin=0.8, weight=3),
            lambda velocity, weight=weight: weight * max(velocity[1], 0),
            f"With the margin 0.8, the weight 3 and a wall {distance} m to the north",
            "The cost is `weight` times the speed toward the wall, which is the dot product with "
            "unit(dx, dy). It counts only if it is positive, and only within the margin.",
            obstacles=[[(-9, distance), (9, distance), (9, 2), (-9, 2)]],
        )
    return "Only walking toward a wall that is near has a price."


def check_space(answers):
    places = [(2, 0.3), (2.6, -0.4), (-0.9, 0.13)]

    def expected_of(velocity):
        total = 0
        for place in places:
            time = np.dot(place, velocity) / max(np.dot(velocity, velocity), 1e-12)
            total += max(1.2 - np.hypot(*(place - time * velocity)), 0) * (0 < time < 2.5)
        return total

    compare(
        answers.PersonalSpace(space=1.2, horizon=2.5),
        expected_of,
        f"With the space 1.2, the horizon 2.5 and people who stand at {places}",
        "Add up over all neighbours with 0 < time < horizon, and never add less than 0.",
        others=[AgentSpec(position=place) for place in places],
    )
    return "Each near miss has its price."
