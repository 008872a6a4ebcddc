"""The checks of lesson 8's exercises."""

import numpy as np

from ecs_umans import AgentSpec

from trials import shown, simulation

# For each step, the speed of each person. The first leaves early, and the last step is empty.
SPEEDS = [
    (0.2, 1.0, 1.0),
    (0.2, 0.2, 1.0),
    (0.2, 1.0, 0.6),
    (0.2, 0.2, 0.6),
    (1.0, 0.2, 1.0),
    (None, 1.0, 1.0),
    (None, None, None),
]


def measured(processor):
    people = [AgentSpec(position=(0, 9 * i), driven=True, max_acceleration=99) for i in range(3)]
    with simulation(*people, processors=[processor]) as sim:
        for speeds in SPEEDS:
            for person in sim.agents.ids.tolist():
                if speeds[person] is None:
                    sim.agents.remove(person)
                else:
                    sim.agents.set_velocities([(speeds[person], 0)], [person])
            sim.step()
    return sim.results


def check_share(answers):
    shares = measured(answers.SlowShare(limit=0.7))["steps"]["slow_share"]
    assert len(shares) == len(SPEEDS), "Write one row in every step, even when nobody is there."
    for speeds, found in zip(SPEEDS, shares, strict=True):
        present = [speed for speed in speeds if speed is not None]
        expected = sum(speed < 0.7 for speed in present) / max(len(present), 1)
        assert np.isclose(found, expected), (
            f"With the limit 0.7 and the speeds {present}, the share should be {expected:.2f}, "
            f"not {found:.2f}. The mean of a mask is the share that is true, unless it is empty."
        )
    return "The share is right in every step, and 0 in an empty world."


def check_worst(answers):
    found = measured(answers.WorstDawdler()).summary["worst"]
    assert np.isclose(found, 0.4), (
        f"Three people dawdled for 0.4, 0.3 and 0 s, so the worst is 0.4, not {found:.2f}. "
        "Declare dependency(Dawdling), and take the greatest of its rows, of those who left too."
    )
    latecomer = AgentSpec(position=(0, 0), start_time=9)
    with simulation(latecomer, processors=[answers.WorstDawdler()]) as sim:
        sim.step()
    found = sim.results.summary["worst"]
    assert found == 0, f"Before anybody has come, the worst is 0, not {found:.2f}."
    return "The worst dawdler lost 0.4 s."


def check_stops(answers):
    for limit, expected in (0.5, (0, 2, 0)), (0.7, (0, 2, 1)):
        found = measured(answers.Stops(limit=limit))["pedestrians"]["stops"]
        assert np.array_equal(found, expected), (
            f"Step by step, three people have the speeds {SPEEDS[:-1]}. With the limit {limit} "
            f"they stop {expected} times, not {shown(found)}. Count only the step in which "
            "someone was fast and now is slow, and add it to their count so far."
        )
    return "Each stop counts once, however long it lasts."
