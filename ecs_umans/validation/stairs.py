"""What stairs and escalators carry, and the guidelines' tests of a single flight.

The tests of IMO, RiMEA and ISO 20414 are taken at second hand, from the suites of JuPedSim and
FDS+Evac. Each function's docstring describes it in the report.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ecs_umans.navigation.design_limits import CODES
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement, Use, case_of, seconds, shown
from ecs_umans.validation.layouts import crowd, flight
from ecs_umans.validation.paths import Paths, Trial, steady_flow, whole_flow
from ecs_umans.validation.rimea import rises

SPECIFIC_FLOW = 0.9, 1.25  # people a second and metre
BOARDING = 70, 110  # people a minute
JAM = 2.15  # people per m², where Fruin's level F begins on a walkway
_RUN, _RISE = 5.0, 3.0  # metres
_WAYS = {"up": _RISE, "down": -_RISE}
_BANDS = {"up": (0.41, 0.86), "down": (0.51, 0.88)}  # m/s, at 1 person per m²
_METER_SLACK = 1.01  # an idle limit saves up a few permits


def going_up(trial: Trial) -> Judgement:
    """Up a stair.

    One person climbs a stair that is 2 m wide and 10 m along its slope, at 1 m/s.
    """
    return _alone_on_a_stair(trial, "up")


def going_down(trial: Trial) -> Judgement:
    """Down a stair.

    One person goes down a stair that is 2 m wide and 10 m along its slope, at 1 m/s.
    """
    return _alone_on_a_stair(trial, "down")


def _alone_on_a_stair(trial: Trial, way: str) -> Judgement:
    run, rise = 10 * math.cos(math.pi / 6), math.copysign(5, _WAYS[way])
    speeds: Any = {"preferred_speed": 1, "up_speed": 1, "down_speed": 1}
    walker = AgentSpec(position=(0, -2), journey="north", radius=0.2, remove_at_goal=True, **speeds)
    paths = trial.run(replace(flight(2, run, rise, [(-1, -3, 1, 0)]), agents=[walker]))
    ends = [paths.crossing_times(1, y) for y in (0, run)]
    time = float(ends[1][0] - ends[0][0]) if paths.everyone_left else math.inf
    heights = np.abs(paths.heights[:, 0])
    climbed = [(step * paths.delta_time, height) for step, height in enumerate(heights)]
    picture = drawing.points(("time (s)", f"height gone {way} (m)"), {}, {"the walker": climbed})
    return Judgement(9.5 <= time <= 10.5, seconds(time, 9.5, 10.5), "10 s within 5%", picture)


def jams(trial: Trial, **traits: Any) -> Judgement:
    """Room, corridor and stair.

    150 of IMO's men of 30 to 50 years leave a room of 8 by 5 m by a corridor of 12 by 2 m, and go
    up a stair of 2 by 3 m. The test asks for two jams and a steady flow; the figures are our own.
    """
    men: Any = {"population": "imo-men-30-to-50", "reaction_time": 0} | traits
    room = -4, -17, 4, -12
    paths = trial.run(flight(2, 3, 1.8, [room, (-1, -12, 1, 0)], crowd(150, room, **men)))
    areas = {"at the room's exit": (-1, -14, 1, -12), "at the stair": (-1, -2, 1, 0)}
    starts = range(10, int(min(paths.last_time, 300)) - 10, 5)  # once the first have moved off
    densities = {
        name: [(start, paths.density_and_speed(area, start, start + 10)[0]) for start in starts]
        for name, area in areas.items()
    }
    at_exit, at_stair = (max(value for _, value in each) for each in densities.values())
    pause = float(np.diff(paths.crossing_times(1, -6.0)).max(initial=0))
    return Judgement(
        paths.everyone_left and min(at_exit, at_stair) >= JAM and pause <= 5,
        f"{shown(at_exit, JAM)} and {shown(at_stair, JAM)}/m², a pause of {seconds(pause, 5)}",
        f"at least {JAM}/m² at the exit and at the stair, and no pause of over 5 s in the corridor",
        drawing.points(("time (s)", "density (1/m²)"), {}, densities),
    )


def speed_and_density(trial: Trial) -> Judgement:
    """Speed and density on a stair.

    100 people leave a room of 10 by 10 m by a passage 2 m wide, with a stair of 5 m in it: up, and
    then down. The test is that of RiMEA 4.1.1 at second hand, with JuPedSim's band at 1/m².
    """
    area, dots, means = (-1, 0.0, 1, _RUN), {}, {}
    for way in _WAYS:
        samples = np.array(
            [
                paths.density_and_speed(area, start, start + 1)
                for paths in _crowd_on_a_stair(trial, 2.0, way)
                for start in range(int(min(paths.last_time, 300)))
            ]
        )
        dots[way] = samples[np.isfinite(samples[:, 1])]
        near_one = dots[way][abs(dots[way][:, 0] - 1) <= 0.25, 1]
        means[way] = float(near_one.mean()) if len(near_one) else math.nan
    return Judgement(
        all(low <= means[way] <= high for way, (low, high) in _BANDS.items())
        and means["down"] > means["up"],
        " and ".join(f"{shown(means[way], *_BANDS[way])} m/s {way}" for way in _WAYS),
        "at 1/m², 0.41 to 0.86 m/s up and 0.51 to 0.88 down, and down is faster",
        drawing.points(("density (1/m²)", "speed in the plan (m/s)"), dots, {}),
    )


def widths(trial: Trial) -> Judgement:
    """Width of a stair.

    100 people go down stairs that are 1 to 1.8 m wide.
    """
    flows = [(width, _flow(trial, width, "down")) for width in (1.0, 1.2, 1.4, 1.6, 1.8)]
    return Judgement(
        rises([0, *(flow for _, flow in flows)]),
        ", ".join(f"{flow:.2f}/s" for _, flow in flows),
        "the flow grows with the width",
        drawing.points(("width (m)", "flow (1/s)"), {"simulated": flows}, {}),
    )


def capacity(trial: Trial) -> Judgement:
    """What a stair carries.

    100 people go up and down stairs that are 1.2, 1.6 and 2 m wide. Published maxima lie between
    0.9 and 1.25 people a second and metre.
    """
    found = {way: [(w, _flow(trial, w, way) / w) for w in (1.2, 1.6, 2.0)] for way in _WAYS}
    up, down = (np.array(found[way])[:, 1] for way in _WAYS)
    return Judgement(
        bool(
            SPECIFIC_FLOW[0] <= up.min() and (up <= down).all() and down.max() <= SPECIFIC_FLOW[1]
        ),
        "; ".join(
            f"{way} {', '.join(shown(flow, *SPECIFIC_FLOW) for _, flow in found[way])}"
            for way in _WAYS
        ),
        "{} to {}/(m·s), and no more up than down".format(*SPECIFIC_FLOW),
        drawing.points(("width (m)", "specific flow (1/(m·s))"), found, {}),
    )


def design_limits(trial: Trial) -> Judgement:
    """A stair under design limits.

    100 people go up and down a stair of 1.5 m, with limits="imo" and with limits="sfpe".
    """
    times, shares = {}, []
    for name, code in CODES.items():
        for way, specific_flow in zip(_WAYS, code.stair_flows, strict=True):
            scene: Any = _room_and_stair(1.5, way)
            paths = trial.run(replace(scene, navigation=replace(scene.navigation, limits=name)))
            times[f"{name}, {way}"] = passing = paths.crossing_times(1, 0.0)
            allowed = specific_flow * (1.5 - code.unused_width)
            shares.append(whole_flow(passing) / allowed if paths.everyone_left else 0.0)
    return Judgement(
        min(shares) >= 0.85 and max(shares) <= _METER_SLACK,
        f"{min(shares):.1%} to {max(shares):.1%} of what the code allows",
        "85% of it at least, and over it by no more than the saved-up permits, 1%",
        drawing.counts_over_time(times),
    )


def escalator(trial: Trial) -> Judgement:
    """What an escalator carries.

    100 people take an escalator with steps of 1 m that runs at 0.5 m/s: up, and then down.
    """
    hall, times = (-5, -10, 5, 0), {}
    for way, rise in ("up", 4.0), ("down", -4.0):
        paths = trial.run(flight(1, 7, rise, [hall], crowd(100, hall), belt_speed=0.5))
        times[way] = paths.crossing_times(1, 3.5) if paths.everyone_left else np.empty(0)
    flows = [60 * steady_flow(each) for each in times.values()]
    return Judgement(
        BOARDING[0] <= min(flows) and max(flows) <= BOARDING[1],
        " and ".join(shown(flow, *BOARDING, decimals=0) for flow in flows) + " a minute",
        "{} to {} a minute".format(*BOARDING),
        drawing.counts_over_time(times),
    )


def _room_and_stair(width: float, way: str) -> Scenario:
    room, passage = (-5, -12, 5, -2), (-width / 2, -2, width / 2, 0)
    return flight(width, _RUN, _WAYS[way], [room, passage], crowd(100, room))


def _crowd_on_a_stair(trial: Trial, width: float, way: str) -> list[Paths]:
    return trial.once(("stair", width, way), lambda: trial.runs(_room_and_stair(width, way)))


def _flow(trial: Trial, width: float, way: str) -> float:
    runs = _crowd_on_a_stair(trial, width, way)
    flows = [steady_flow(each.crossing_times(1, _RUN / 2)) * each.everyone_left for each in runs]
    return float(np.mean(flows))


CASES = {
    "imo-2": case_of(going_up, Use.IN_VIEW, "IMO 2: "),
    "imo-3": case_of(going_down, Use.IN_VIEW, "IMO 3: "),
    "imo-11": case_of(jams, Use.IN_VIEW, "IMO 11: "),
    "13": case_of(speed_and_density, Use.IN_VIEW, "RiMEA 13: "),
    "iso-12": case_of(widths, Use.IN_VIEW, "ISO 12: "),
    "stair-flow": case_of(capacity, Use.FITTED),
    "stair-limits": case_of(design_limits, Use.IN_VIEW),
    "escalator": case_of(escalator, Use.FITTED),
}
