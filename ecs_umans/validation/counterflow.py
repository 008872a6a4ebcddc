"""Streams that meet. Real people sort themselves out, where many models lock for good."""

from functools import partial

import numpy as np

from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Case, Judgement, Use, case_of, seconds, shown
from ecs_umans.validation.layouts import THIN, crowd, opening, scene, two_rooms
from ecs_umans.validation.paths import Paths, Trial

MOST_RATIO = 1.5
_LOCK = 15.0  # seconds in which nobody leaves
_SOUTH_ROOM, _NORTH_ROOM = (-4, -7, 4, -1), (-4, 1 + THIN, 4, 7 + THIN)


def one_way(width: float) -> Scenario:
    return two_rooms(width, THIN, 12, crowd(100, _SOUTH_ROOM))


def both_ways(width: float) -> Scenario:
    return two_rooms(width, THIN, 12, crowd(50, _SOUTH_ROOM), crowd(50, _NORTH_ROOM, "south"))


def through_a_door(width: float, trial: Trial) -> Judgement:
    runs = {"one way": trial.runs(one_way(width)), "both ways": trial.runs(both_ways(width))}
    alone, opposed = (float(np.mean([run.last_time for run in each])) for each in runs.values())
    ratio = opposed / alone if alone < np.inf else np.inf
    times = f" ({shown(ratio, MOST_RATIO)} times)" if ratio < np.inf else ""
    return Judgement(
        ratio <= MOST_RATIO,
        f"{seconds(opposed)} against {seconds(alone)}{times}",
        f"at most {MOST_RATIO} times as long, and nobody stuck",
        drawing.counts_over_time({name: each[0].leaving_times for name, each in runs.items()}),
    )


def corner(trial: Trial) -> Judgement:
    """Two streams at a corner.

    60 people from each end walk along a corridor 2 m wide, which turns by a right angle.
    """
    floor = [(0, -25, 2, 2), (0, 0, 27, 2)]
    exits = {"east": (26, 0, 27, 2), "south": (0, -25, 2, -24)}
    crowds = crowd(60, (0, -23, 2, -3), "east"), crowd(60, (5, 0, 25, 2), "south")
    return _without_a_lock(trial.runs(scene(floor, exits, *crowds)))


def crossing(trial: Trial) -> Judgement:
    """Four streams at a crossing.

    Two corridors 3 m wide cross, and 60 people from each of the four ends walk straight on.
    """
    floor = [(-1.5, -20, 1.5, 20), (-20, -1.5, 20, 1.5)]
    exits = {
        "north": (-1.5, 19, 1.5, 20),
        "south": (-1.5, -20, 1.5, -19),
        "east": (19, -1.5, 20, 1.5),
        "west": (-20, -1.5, -19, 1.5),
    }
    starts = {
        "north": (-1.5, -18, 1.5, -3),
        "south": (-1.5, 3, 1.5, 18),
        "east": (-18, -1.5, -3, 1.5),
        "west": (3, -1.5, 18, 1.5),
    }
    crowds = (crowd(60, area, journey) for journey, area in starts.items())
    return _without_a_lock(trial.runs(scene(floor, exits, *crowds)))


def mixed_crowd(trial: Trial) -> Judgement:
    """A mixed crowd at a door.

    100 of IMO's passengers, who walk at 0.4 to 1.8 m/s, and 5 people in wheelchairs leave a room by
    a door of 1 m.
    """
    room = -4, -7, 4, 0
    crowds = (
        crowd(5, room, population="wheelchair"),
        crowd(100, room, population="imo", reaction_time=0),
    )
    return _without_a_lock(trial.runs(opening(1.0, THIN, (8, 7), *crowds)))


def _without_a_lock(runs: list[Paths]) -> Judgement:
    last = max(run.last_time for run in runs)
    pause = max(float(np.diff(run.leaving_times).max(initial=0)) for run in runs)
    return Judgement(
        last < np.inf and pause <= _LOCK,
        f"{seconds(last)} at worst, with a pause of {seconds(pause, _LOCK)}",
        f"everyone leaves, with no pause over {_LOCK:g} s",
        drawing.paths_on_the_plan(runs[0]),
    )


CASES = {
    f"two-way-{width}": Case(
        f"Both ways through {width} m",
        f"50 people from each side pass a door of {width} m. The time until the last has left is "
        "compared with that for 100 who all come from one side.",
        use,
        partial(through_a_door, width),
    )
    for width, use in ((0.8, Use.FITTED), (1.0, Use.FITTED), (1.2, Use.IN_VIEW))
} | {
    "two-way-corner": case_of(corner, Use.IN_VIEW),
    "crossing": case_of(crossing, Use.IN_VIEW),
    "mixed-crowd": case_of(mixed_crowd, Use.IN_VIEW),
}
