"""Replicas of laboratory runs in corridors, against what was measured in them.

The figures are from recordings of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich
(doi:10.34735/ped.da), evaluated with PedPy 1.5.1.
"""

from typing import NamedTuple

import numpy as np

from ecs_umans.geometry.shapes import Bounds
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Case, Judgement, Use, case_of, percent_off, shown
from ecs_umans.validation.paths import Paths, Trial, whole_flow

DENSITY_TOLERANCE, FLOW_TOLERANCE = 0.15, 0.1
SPEED_TOLERANCE = 0.1  # m/s
MIDDLE, LEAST_MIDDLE = 0.37, 0.1  # of the people


class Traffic(NamedTuple):
    density: float
    speed: float
    flow: float


class Corridor(NamedTuple):
    recorded: Traffic
    area: Bounds
    axis: int
    """The one that people walk along. The flow is that across its zero."""
    start: float
    end: float
    use: Use
    description: str

    def measure(self, run: Paths) -> Traffic:
        times = run.crossing_times(self.axis, 0.0)
        flow = whole_flow(times[(times >= self.start) & (times <= self.end)])
        return Traffic(*run.density_and_speed(self.area, self.start, self.end), flow)

    def errors(self, found: Traffic) -> Traffic:
        """That of the speed is in m/s, and the others are shares of 1."""
        density, speed, flow = self.recorded
        return Traffic(found.density / density - 1, found.speed - speed, found.flow / flow - 1)

    def judge(self, runs: list[Paths]) -> Judgement:
        each = [self.measure(run) for run in runs]
        found, recorded = Traffic(*np.mean(each, axis=0).tolist()), self.recorded
        off = self.errors(found)
        box = [
            (recorded.density * (1 + i * DENSITY_TOLERANCE), recorded.speed + j * SPEED_TOLERANCE)
            for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
        ]
        speed_off = shown(off.speed, -SPEED_TOLERANCE, SPEED_TOLERANCE, decimals=3, sign="+")
        return Judgement(
            bool(np.all(np.abs(off) <= (DENSITY_TOLERANCE, SPEED_TOLERANCE, FLOW_TOLERANCE))),
            f"{found.density:.2f}/m² ({percent_off(off.density, DENSITY_TOLERANCE)}), "
            f"{found.speed:.2f} m/s ({speed_off}), "
            f"{found.flow:.2f}/s ({percent_off(off.flow, FLOW_TOLERANCE)})",
            f"{recorded.density:.2f}/m² within {DENSITY_TOLERANCE:.0%}, "
            f"{recorded.speed:.2f} m/s within {SPEED_TOLERANCE}, "
            f"{recorded.flow:.2f}/s within {FLOW_TOLERANCE:.0%}",
            drawing.points(
                ("density (1/m²)", "speed (m/s)"),
                {"each run": [run[:2] for run in each], "recorded": [recorded[:2]]},
                {"tolerance": box},
            ),
        )


def _narrow(
    recorded: tuple[float, float, float], frames: tuple[int, int], use: Use, exit_width: float = 0
) -> Corridor:
    ending = f", towards an exit of {exit_width} m" if exit_width else ""
    description = f"People walk one way along a corridor 1.8 m wide{ending}."
    start, end = frames[0] / 16, frames[1] / 16
    return Corridor(Traffic(*recorded), (0, -2, 1.8, 0), 1, start, end, use, description)


CORRIDORS = {
    "uo-050-180-180": _narrow((0.50, 1.34, 1.28), (211, 800), Use.FITTED),
    "uo-060-180-180": _narrow((0.55, 1.39, 1.38), (243, 771), Use.HELD_BACK),
    "uo-070-180-180": _narrow((0.67, 1.35, 1.62), (203, 1113), Use.FITTED),
    "uo-145-180-180": _narrow((1.56, 1.01, 2.79), (300, 1097), Use.FITTED),
    "uo-180-180-180": _narrow((1.68, 0.96, 2.89), (400, 1284), Use.FITTED),
    "uo-180-180-120": _narrow((2.06, 0.66, 2.40), (300, 1099), Use.FITTED, 1.2),
    "uo-180-180-070": _narrow((3.06, 0.34, 1.71), (500, 1399), Use.FITTED, 0.7),
    "traj_UNI_CORR_500_01": Corridor(
        Traffic(0.30, 1.44, 2.11),
        area=(-1, 0, 1, 5),
        axis=0,
        start=12,
        end=68,
        use=Use.HELD_BACK,
        description="A few people walk one way along a corridor 5 m wide.",
    ),
    "bi_corr_400_b_03": Corridor(
        Traffic(0.99, 1.04, 4.05),
        area=(-1, 0, 1, 4),
        axis=0,
        start=20,
        end=120,
        use=Use.FITTED,
        description="Two streams meet in a corridor 4 m wide.",
    ),
}


def _case(name: str, corridor: Corridor) -> Case:
    def judge(trial: Trial) -> Judgement:
        return corridor.judge(trial.runs(name))

    description = (
        f"{corridor.description} They enter as in the recording. Density, speed and flow are "
        f"measured in the middle, from {corridor.start:.0f} to {corridor.end:.0f} s."
    )
    return Case(f"Corridor {name}", description, corridor.use, judge)


def share_in_the_middle(run: Paths) -> float:
    return float(run.inside((0.6, -2, 1.2, 0)).sum() / run.inside((0, -2, 1.8, 0)).sum())


def spread(trial: Trial) -> Judgement:
    """Use of a corridor's width.

    A model can match a corridor's mean density with everyone along the walls. This is the share of
    the people in the middle third of uo-180-180-180.
    """
    runs = trial.runs("uo-180-180-180")
    share = float(np.mean([share_in_the_middle(run) for run in runs]))
    return Judgement(
        share >= LEAST_MIDDLE,
        shown(share, LEAST_MIDDLE),
        f"at least {LEAST_MIDDLE}; the recording has {MIDDLE}",
        drawing.paths_on_the_plan(runs[0]),
    )


CASES = {name: _case(name, corridor) for name, corridor in CORRIDORS.items()}
CASES["spread"] = case_of(spread, Use.FITTED)
