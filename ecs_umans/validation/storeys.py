"""Tests of several storeys. Those of the guidelines are at second hand, from JuPedSim's suites."""

import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from ecs_umans.building import Building, Floor, Stair
from ecs_umans.components.stair_speeds import DOWN_SHARE, UP_SHARE
from ecs_umans.navigation import Navigation, Place
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement, Use, case_of, seconds, shown
from ecs_umans.validation.layouts import crowd, scene, walls_around
from ecs_umans.validation.paths import Trial, steady_flow
from ecs_umans.validation.rimea import rises

_WALL = 0.05  # metres, half of one
_ROWS = (0, 3), (4, 4), (7, 10), (11, 11)  # where the rooms begin, and where their doors are
_STAIRWELL, _EXIT = {(8, 11), (10, 11)}, {(8, 0), (10, 0)}  # the rooms that they replace
_STAIRWELL_FLOW = 0.8, 1.25  # people a second and metre
_RUN, _RISE = 5.0, 3.0  # metres


def three_storeys(trial: Trial) -> Judgement:
    """Three storeys.

    448 people leave 112 rooms of 2 by 3 m, by corridors of 1 m and one stair of 2 m. All walk at
    0.75, 1 or 1.25 m/s on the level. The plan is rebuilt from the sizes that others quote.
    """
    times = [(speed, trial.run(_hotel(speed)).last_time) for speed in (0.75, 1.0, 1.25)]
    return Judgement(
        rises([*(time for _, time in times[::-1]), math.inf]),
        ", ".join(seconds(time) for _, time in times),
        "the time falls as the speed rises",
        drawing.points(("speed (m/s)", "time to clear (s)"), {"simulated": times}, {}),
    )


def route_by_time(trial: Trial) -> Judgement:
    """Choice of a route.

    One person can go over a bridge, up a stair and down another, or round by a longer corridor. The
    stated rule is the least time. The corridor is made 10% quicker than the bridge, and then 10%
    slower. The test's criterion is recalled, and was not seen in any source.
    """
    slope = math.hypot(_RUN, _RISE)
    over = 10 + slope / UP_SHARE + slope / DOWN_SHARE  # the metres of the level that it is worth
    runs = {
        name: trial.run(_bridge(share * over))
        for name, share in (("quicker", 0.9), ("slower", 1.1))
    }
    heights = {name: np.ravel(paths.heights) for name, paths in runs.items()}
    ways = ["the bridge" if np.nanmax(each) > 0 else "the corridor" for each in heights.values()]
    lines = {
        f"the corridor is {name}": [
            (step * runs[name].delta_time, z) for step, z in enumerate(each)
        ]
        for name, each in heights.items()
    }
    return Judgement(
        ways == ["the corridor", "the bridge"]
        and all(each.everyone_left for each in runs.values()),
        ", then ".join(ways),
        "the corridor, then the bridge",
        drawing.points(("time (s)", "height (m)"), {}, lines),
    )


def stairwell(trial: Trial) -> Judgement:
    """What a stairwell carries.

    120 people go down two storeys by stairs of 1.2 and 2 m, which turn by a half at each landing.
    It should carry at most a fifth less than SFPE's 1.01 people a second and metre.
    """
    times = {}
    for width in 1.2, 2.0:
        paths = trial.run(_tower(width))
        times[f"{width:g} m"] = paths.leaving_times if paths.everyone_left else np.empty(0)
    flows = [
        steady_flow(each) / width for each, width in zip(times.values(), (1.2, 2), strict=True)
    ]
    return Judgement(
        _STAIRWELL_FLOW[0] <= min(flows) and max(flows) <= _STAIRWELL_FLOW[1],
        " and ".join(shown(flow, *_STAIRWELL_FLOW) for flow in flows) + "/(m·s)",
        "{} to {}/(m·s)".format(*_STAIRWELL_FLOW),
        drawing.counts_over_time(times),
    )


def _tower(width: float) -> Scenario:
    hall, middle = (-8, -10, 8, 0), 0.05
    floors = [
        Floor(id=f"f{n}", elevation=_RISE * n, obstacles=walls_around([hall])) for n in range(3)
    ]
    parts: Any = {"bottom": (-middle - width, 0, -middle, 0), "top": (middle, 0, middle + width, 0)}
    parts["landing"] = -middle - width, _RUN / 2, middle + width, _RUN / 2 + width
    building = Building(floors=floors, stairs=[Stair(id="stair", lower="f0", upper="f2", **parts)])
    flat = scene([hall], {"out": (-8, -10, 8, -9)})
    sources = [crowd(120, hall, "out", floor="f2")]
    return replace(flat, obstacles=(), sources=sources, plugins=[building])


def _hotel(speed: float) -> Scenario:
    floors, sources = [], []
    for number, name in enumerate(("ground", "first", "second")):
        boxes: list[Any] = [(0, 3, 22, 4), (0, 10, 22, 11), (12, 3, 14, 11), (8, 10, 12.1, 13)]
        boxes += [(8.1, -2, 11.9, 3)] * (number == 0)
        for x, (y, door_y) in itertools.product(range(0, 22, 2), _ROWS):
            if x != 12 and (x, y) not in _STAIRWELL | (set() if number else _EXIT):
                depth = (y + 2 * _WALL, y + 3 - 2 * _WALL)
                room = x + _WALL + 0.1 * (x == 14), depth[0], x + 2 - _WALL, depth[1]
                boxes += room, (x + 0.6, door_y - 0.2, x + 1.4, door_y + 0.2)
                sources.append(crowd(4, room, "out", floor=name, preferred_speed=speed))
        floors.append(Floor(id=name, elevation=3 * number, obstacles=walls_around(boxes)))
    flights: Any = {"bottom": (8, 13, 10, 13), "top": (10.1, 13, 12.1, 13)}
    landing: Any = 8, 15.5, 12.1, 17.5
    stair = Stair(id="stair", lower="ground", upper="second", landing=landing, **flights)
    flat = scene(boxes, {"out": (8.1, -2, 11.9, -1)})
    building = Building(floors=floors, stairs=[stair])
    return replace(flat, obstacles=(), sources=sources, plugins=[building], end_time=900)


def _bridge(way_round: float) -> Scenario:
    """From (−9, 0) to (9, 0). The way round is `way_round` metres from corner to corner."""
    depth = 1 + (way_round - 18) / 2
    ground = [(-11, -depth - 1, -9.3, 1), (9.3, -depth - 1, 11, 1), (-11, -depth - 2, 11, -depth)]
    ground += (-11, -1, -8, 1), (8, -1, 11, 1)
    floors = [
        Floor(id="ground", elevation=0, obstacles=walls_around(ground)),
        Floor(id="bridge", elevation=_RISE, obstacles=walls_around([(-3, -1, 3, 1)])),
    ]
    lines: Any = {x: (x, -1, x, 1) for x in (-8, -3, 3, 8)}
    stairs = [
        Stair(id=name, lower="ground", upper="bridge", bottom=lines[8 * side], top=lines[3 * side])
        for name, side in (("west", -1), ("east", 1))
    ]
    walker = AgentSpec(position=(-10, -0.5), journey="out", radius=0.2, remove_at_goal=True)
    area: Any = 10, -0.7, 10.4, -0.3
    return replace(
        scene(ground, {}),
        obstacles=(),
        navigation=Navigation(places=[Place(id="out", area=area)]),
        agents=[walker],
        plugins=[Building(floors=floors, stairs=stairs)],
    )


CASES = {
    "stairwell": case_of(stairwell, Use.IN_VIEW),
    "8": case_of(three_storeys, Use.IN_VIEW, "RiMEA 8: "),
    "iso-17": case_of(route_by_time, Use.IN_VIEW, "ISO 17: "),
}
