"""The test of group behaviour in ISO 20414, which is also NIST's verification test 2.9.

It is taken at second hand, from the suites of other simulators. The standard's own text was not
seen, so the size of the room and the starting places are this project's.
"""

from dataclasses import replace

import numpy as np

from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement, Use, case_of, seconds
from ecs_umans.validation.layouts import THIN, opening
from ecs_umans.validation.paths import Trial

_SPEEDS = 1.25, 1.25, 0.5, 1.25, 1.25  # m/s
_MOST_SPREAD = 10.0  # seconds


def five_behind_ten(group: int | None) -> Scenario:
    """The five have the first ids."""
    walker = AgentSpec(position=(0, 0), journey="north", radius=0.2, remove_at_goal=True)
    five = [
        replace(walker, position=(0.8 * (k - 2), -19), preferred_speed=speed, group=group)
        for k, speed in enumerate(_SPEEDS)
    ]
    ten = [replace(walker, position=(k - 4.5, -10), preferred_speed=0.2) for k in range(10)]
    return replace(opening(1.0, THIN, (15, 20), exit_at=1.0), agents=[*five, *ten])


def judge_spread(trial: Trial, scenario: Scenario) -> Judgement:
    paths = trial.run(scenario)
    times = paths.of_the_first(len(_SPEEDS)).crossing_times(1, 0.0)
    spread = float(np.ptp(times)) if len(times) == len(_SPEEDS) else np.inf
    return Judgement(
        spread <= _MOST_SPREAD,
        seconds(spread, _MOST_SPREAD),
        f"at most {_MOST_SPREAD:g} s from the first to the last",
        drawing.paths_on_the_plan(paths),
    )


def group_behaviour(trial: Trial) -> Judgement:
    """A group leaves together.

    Four people at 1.25 m/s and one at 0.5 m/s cross a room of 15 by 20 m as a group, behind ten
    others at 0.2 m/s. The five should leave within 10 s of each other. The test is known only at
    second hand, and its speeds are those of NIST's version.
    """
    return judge_spread(trial, five_behind_ten(group=1))


CASES = {"iso-14": case_of(group_behaviour, Use.IN_VIEW, "ISO 14: ")}
