"""The flat tests of IMO's guideline for passenger ships (MSC.1/Circ.1533, annex 3).

They are taken at second hand, from the suites of JuPedSim and FDS+Evac. Tests 5, 6, 9 and 10 have
the same rooms and criteria as RiMEA's, so they are those with IMO's people.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ecs_umans.specs.agent import AgentSpec
from ecs_umans.validation import drawing, rimea
from ecs_umans.validation.judgement import Case, Judgement, Use, case_of, seconds, shown
from ecs_umans.validation.layouts import THIN, crowd, opening, scene, two_rooms
from ecs_umans.validation.paths import Trial, whole_flow

DOOR_FLOW = 1.2, 1.33  # people a second
_MEN = "imo-men-30-to-50"
_SLOWEST, _FASTEST, _SPEED_SLACK = 0.97, 1.62, 0.03  # m/s


def walking_speed(trial: Trial) -> Judgement:
    """Walking speed.

    One person walks 40 m along a corridor at 1 m/s.
    """
    corridor = scene([(-1, -1, 1, 41)], {"north": (-1, 40, 1, 41)})
    walker = AgentSpec(
        position=(0, 0), journey="north", radius=0.2, preferred_speed=1, remove_at_goal=True
    )
    time = (paths := trial.run(replace(corridor, agents=[walker]))).last_time
    walked = [(step * paths.delta_time, y) for step, y in enumerate(paths.points[:, 0, 1])]
    picture = drawing.points(("time (s)", "way (m)"), {}, {"the walker": walked})
    return Judgement(39 <= time <= 41, seconds(time, 39, 41), "39 to 41 s", picture)


def exit_flow(trial: Trial) -> Judgement:
    """Flow at an exit.

    100 people leave a room of 8 by 5 m by a door of 1 m. Real people pass faster than the guideline
    allows, so this test runs with limits="imo".
    """
    room: Any = opening(1.0, THIN, (5, 8), crowd(100, (-2.5, -8, 2.5, 0)))
    runs = trial.runs(replace(room, navigation=replace(room.navigation, limits="imo")))
    times = [run.crossing_times(1, 0.0) for run in runs]
    flows, (least, most) = [whole_flow(each) for each in times], DOOR_FLOW
    return Judgement(
        all(run.everyone_left for run in runs) and least <= min(flows) and max(flows) <= most,
        f"{shown(min(flows), *DOOR_FLOW)} to {shown(max(flows), *DOOR_FLOW)}/s",
        f"{least} to {most}/s in every run",
        drawing.counts_over_time(drawing.by_run(times)),
    )


def assigned_speeds(trial: Trial) -> Judgement:
    """Speeds of a group.

    50 men of 30 to 50 years walk far apart. Their speeds should be uniform from 0.97 to 1.62 m/s.
    """
    men = crowd(50, (0, 0, 500, 1), population=_MEN, reaction_time=0)
    paths = trial.run(scene([(-1, -1, 501, 21)], {"north": (-1, 20, 501, 21)}, men))
    speeds, middle = np.sort(np.nanmedian(paths.speeds, axis=0)), (_SLOWEST + _FASTEST) / 2
    limits = _SLOWEST - _SPEED_SLACK, _FASTEST + _SPEED_SLACK
    margin = round(3 * (_FASTEST - _SLOWEST) / np.sqrt(12 * len(speeds)), 2)  # standard errors
    return Judgement(
        bool(
            limits[0] <= speeds[0]
            and speeds[-1] <= limits[1]
            and abs(speeds.mean() - middle) <= margin
        ),
        f"{shown(speeds[0], *limits)} to {shown(speeds[-1], *limits)} m/s, with a mean of "
        f"{shown(speeds.mean(), middle - margin, middle + margin)}",
        "{:.2f} to {:.2f} m/s, with a mean within ".format(*limits) + f"{margin} of {middle:.3f}",
        drawing.points(
            ("people", "speed (m/s)"),
            {"simulated": list(enumerate(speeds, 1))},
            {"uniform": [(1, _SLOWEST), (50, _FASTEST)]},
        ),
    )


def counterflow(trial: Trial) -> Judgement:
    """Counterflow.

    100 people cross from one room to another by a corridor of 10 by 2 m, against 0, 10, 50 and 100
    others. The last of them should be in the other room later each time.
    """
    times = []
    for against in 0, 10, 50, 100:
        crowds = [
            crowd(100, (-5, -10, 5, -5), population=_MEN, reaction_time=0),
            crowd(against, (-5, 15, 5, 20), "south", population=_MEN, reaction_time=0),
        ]
        lasts = [
            run.of_the_first(100).crossing_times(1, 10.0)[-1] if run.everyone_left else np.inf
            for run in trial.runs(two_rooms(2, 10, 10, *crowds))
        ]
        times.append((against, float(np.mean(lasts))))
    return Judgement(
        rimea.rises([*(time for _, time in times), np.inf]),
        ", ".join(seconds(time) for _, time in times),
        "the times rise",
        drawing.points(("people against", "time (s)"), {"simulated": times}, {}),
    )


def _as_rimea(number: str) -> Case:
    title, description, use, judge = rimea.CASES[number]
    return Case(
        title.replace("RiMEA", "IMO"),
        description + " Those from sources are IMO's men of 30 to 50 years.",
        use,
        lambda trial: judge(replace(trial, population=_MEN)),
    )


CASES = {
    "imo-1": case_of(walking_speed, Use.IN_VIEW, "IMO 1: "),
    "imo-4": case_of(exit_flow, Use.IN_VIEW, "IMO 4: "),
    "imo-5": _as_rimea("5"),
    "imo-6": _as_rimea("6"),
    "imo-7": case_of(assigned_speeds, Use.IN_VIEW, "IMO 7: "),
    "imo-8": case_of(counterflow, Use.IN_VIEW, "IMO 8: "),
    "imo-9": _as_rimea("9"),
    "imo-10": _as_rimea("10"),
}
