"""Flows through openings, against those of 29 laboratory runs.

Two are recordings of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich
(doi:10.34735/ped.da). The four series are the published flows, as JuPedSim's validation data quote
them. The rooms in front of those openings are this project's estimates.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Case, Judgement, Use, percent_off, shown
from ecs_umans.validation.layouts import THIN, crowd, half_disc, opening
from ecs_umans.validation.paths import Paths, Trial, steady_flow, whole_flow

TOLERANCE, MEAN_TOLERANCE = 0.15, 0.06
_CLOG = 10.0  # seconds in which nobody passes


class Passage(NamedTuple):
    """What some runs gave at one opening."""

    flow: float
    clogs: bool
    times: list[Doubles]


class Bottleneck(NamedTuple):
    series: str
    width: float
    flow: float
    scene: str | Callable[[], Scenario]
    """A scenario file's name, or what makes the scenario."""
    flow_of: Callable[[Doubles], float]
    tolerance: float = TOLERANCE

    def measure(self, runs: Sequence[Paths]) -> Passage:
        times = [run.crossing_times(axis=1, at=0.0) for run in runs]
        clogs = any(
            not run.everyone_left or np.diff(each).max() > _CLOG
            for run, each in zip(runs, times, strict=True)
        )
        return Passage(float(np.mean([self.flow_of(each) for each in times])), clogs, times)

    def passage(self, trial: Trial) -> Passage:
        scene = self.scene
        return trial.once(
            self, lambda: self.measure(trial.runs(scene if isinstance(scene, str) else scene()))
        )

    def test(self, trial: Trial) -> Judgement:
        return self.judge(self.passage(trial))

    def judge(self, passage: Passage) -> Judgement:
        flow, clogs, times = passage
        error = flow / self.flow - 1
        return Judgement(
            abs(error) <= self.tolerance and not clogs,
            f"{flow:.2f}/s ({percent_off(error, self.tolerance)}){', clogged' * clogs}",
            f"{self.flow:.2f}/s within {self.tolerance:.0%}, and no clog",
            drawing.counts_over_time(drawing.by_run(times), self.flow),
        )


def kretz(width: float) -> Scenario:
    """100 people in a room of 8 by 5 m leave by a door in a wall 0.2 m thick (Kretz 2006)."""
    return opening(width, THIN, (8, 5), crowd(100, (-4, -5, 4, 0)))


def seyfried(width: float) -> Scenario:
    """60 people in a corridor 4 m wide come to a narrows 2.8 m long (Seyfried 2009)."""
    return opening(width, 2.8, (4, 8), crowd(60, (-2, -7.5, 2, -3)))


def rupprecht(width: float) -> Scenario:
    """175 people stand around the mouth of a narrows 4 m long (Rupprecht and Liddle, 2006)."""
    return opening(width, 4, (14, 7), crowd(175, half_disc(175, 2.6)))


def liao(width: float) -> Scenario:
    """350 people stand around a wide opening that is 1 m long (Liao 2014)."""
    return opening(width, 1, (18, 9), crowd(350, half_disc(350, 3)))


_SERIES = {
    kretz: {0.5: 1.02, 0.6: 1.12, 0.7: 1.24, 0.8: 1.42, 0.9: 1.58, 1.0: 1.85, 1.2: 2.14},
    seyfried: {0.8: 1.29, 0.9: 1.67, 1.0: 1.90, 1.1: 2.12, 1.2: 2.36},
    rupprecht: {0.9: 1.59, 1.0: 1.83, 1.1: 1.99, 1.2: 2.31, 1.4: 2.71}
    | {1.6: 2.84, 1.8: 3.55, 2.0: 3.55, 2.2: 4.06, 2.5: 5.12},
    liao: {2.4: 6.07, 3.0: 7.17, 3.6: 8.96, 4.4: 10.87, 5.0: 13.82},
}
_RECORDED = {
    "040_c_56_h-": (0.5, 1.160, "75 people press towards a gate of 0.5 m, as in a recording."),
    "AO_300": (3.0, 7.165, "348 people pass an opening of 3 m, as in a recording."),
}
_HOW: dict[Callable[[Doubles], float], str] = {
    whole_flow: "The flow is that from the first person to the last.",
    steady_flow: "The flow is that between the first and the last tenth of the people.",
}
_PLAIN_DOOR, _PLAIN_DOOR_TOLERANCE = "kretz-1.0", 0.1
_HELD_BACK = "kretz-0.9 seyfried-0.9 seyfried-1.1 liao-3.6"
_HELD_BACK += " rupprecht-1.1 rupprecht-1.8 rupprecht-2.2"
_IN_VIEW = "rupprecht-1.0 rupprecht-1.6 liao-3.0"


def _all() -> Iterator[tuple[str, Bottleneck, str]]:
    for name, (width, flow, description) in _RECORDED.items():
        yield name, Bottleneck("recordings", width, flow, name, steady_flow), description
    for build, flows in _SERIES.items():
        series, flow_of = build.__name__, steady_flow if build is liao else whole_flow
        for width, flow in flows.items():
            name = f"{series}-{width}"
            tolerance = _PLAIN_DOOR_TOLERANCE if name == _PLAIN_DOOR else TOLERANCE
            found = Bottleneck(
                series.title(), width, flow, partial(build, width), flow_of, tolerance
            )
            yield name, found, f"{build.__doc__} The width is {width} m."


BOTTLENECKS = {name: bottleneck for name, bottleneck, _ in _all()}


def all_together(trial: Trial) -> Judgement:
    flows = {each: each.passage(trial).flow for each in BOTTLENECKS.values()}
    errors = [abs(flow / each.flow - 1) for each, flow in flows.items()]
    mean, limit = 100 * float(np.mean(errors)), 100 * MEAN_TOLERANCE
    return Judgement(
        mean <= limit,
        f"off by {shown(mean, limit, decimals=1)}% on average, and {max(errors):.1%} at worst",
        f"at most {MEAN_TOLERANCE:.0%} on average",
        drawing.points(
            ("width (m)", "flow for each metre of width (1/s)"),
            {
                "simulated": [(each.width, flow / each.width) for each, flow in flows.items()],
                "measured": [(each.width, each.flow / each.width) for each in flows],
            },
            {},
        ),
    )


def _use_of(name: str) -> Use:
    if name in _HELD_BACK.split():
        return Use.HELD_BACK
    return Use.IN_VIEW if name in _IN_VIEW.split() else Use.FITTED


CASES = {
    name: Case(f"Bottleneck {name}", f"{text} {_HOW[each.flow_of]}", _use_of(name), each.test)
    for name, each, text in _all()
} | {
    "bottlenecks": Case(
        f"All {len(BOTTLENECKS)} bottlenecks",
        "The mean of the errors above, without their signs. Most of these cases were fitted.",
        Use.FITTED,
        all_together,
    )
}
