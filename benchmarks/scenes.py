"""The scenes that the benchmarks run."""

import math
import random

from ecs_umans import AgentSpec, Scenario, load_policy


def crossing_streams(policy="ORCA", agents=2000, density=1.0):
    """A square crowd on a jittered grid, of which half walks east and half north."""
    rng = random.Random(1)
    per_row, spacing = math.ceil(math.sqrt(agents)), density**-0.5
    play = max(0.0, spacing / 2 - 0.25)  # keeps the discs apart
    crowd = []
    for place in range(agents):
        row, column = divmod(place, per_row)
        x, y = (
            (index - per_row / 2) * spacing + rng.uniform(-play, play) for index in (column, row)
        )
        goal = (x + 500, y) if rng.random() < 0.5 else (x, y + 500)
        crowd.append(
            AgentSpec(
                position=(round(x, 3), round(y, 3)),
                goal=(round(goal[0], 3), round(goal[1], 3)),
                preferred_speed=round(rng.uniform(1.1, 1.5), 3),
            )
        )
    rng.shuffle(crowd)  # so that the file's order is no help
    return Scenario(delta_time=0.1, policies=[load_policy(policy)], agents=crowd)
