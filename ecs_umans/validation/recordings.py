"""Replicas of laboratory runs, against what was measured in them.

The figures are from recordings of the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich
(doi:10.34735/ped.da), evaluated with PedPy 1.5.1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs_umans.geometry.shapes import Bounds
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement
from ecs_umans.validation.paths import Paths, steady_flow

FLOW_TOLERANCE, DENSITY_TOLERANCE = 0.08, 0.15
SPEED_TOLERANCE = 0.1  # m/s
_CLOG = 10.0  # seconds in which nobody passes


class Bottleneck(NamedTuple):
    flow: float

    def measure(self, runs: Sequence[Paths]) -> tuple[float, bool]:
        """The mean flow, and whether any run clogged."""
        times = [run.crossing_times(axis=1, at=0.0) for run in runs]
        clogs = any(
            not run.everyone_left or np.diff(each).max() > _CLOG
            for run, each in zip(runs, times, strict=True)
        )
        return float(np.mean(list(map(steady_flow, times)))), clogs

    def judge(self, runs: Sequence[Paths]) -> Judgement:
        flow, clogs = self.measure(runs)
        times = {f"run {number}": run.crossing_times(1, 0.0) for number, run in enumerate(runs, 1)}
        return Judgement(
            abs(flow / self.flow - 1) <= FLOW_TOLERANCE and not clogs,
            f"{flow:.2f}/s ({flow / self.flow - 1:+.0%}){', clogged' * clogs}",
            f"{self.flow:.2f}/s within {FLOW_TOLERANCE:.0%}, and no clog",
            drawing.counts_over_time(times, self.flow),
        )


class Corridor(NamedTuple):
    density: float
    speed: float
    area: Bounds
    start: float
    end: float

    def measure(self, runs: Sequence[Paths]) -> list[tuple[float, float]]:
        return [run.density_and_speed(self.area, self.start, self.end) for run in runs]

    def judge(self, runs: Sequence[Paths]) -> Judgement:
        density, speed = np.mean(each := self.measure(runs), axis=0).tolist()
        box = [
            (self.density * (1 + i * DENSITY_TOLERANCE), self.speed + j * SPEED_TOLERANCE)
            for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
        ]
        return Judgement(
            abs(density / self.density - 1) <= DENSITY_TOLERANCE
            and abs(speed - self.speed) <= SPEED_TOLERANCE,
            f"{density:.2f}/m², {speed:.2f} m/s",
            f"{self.density:.2f}/m² within {DENSITY_TOLERANCE:.0%}, "
            f"{self.speed:.2f} ± {SPEED_TOLERANCE} m/s",
            drawing.points(
                ("density (1/m²)", "speed (m/s)"),
                {"each run": each, "recorded": [(self.density, self.speed)]},
                {"tolerance": box},
            ),
        )


def _narrow(density: float, speed: float, first_frame: int, last_frame: int) -> Corridor:
    return Corridor(density, speed, (0, -2, 1.8, 0), first_frame / 16, last_frame / 16)


RECORDINGS: dict[str, Bottleneck | Corridor] = {
    "040_c_56_h-": Bottleneck(1.160),
    "AO_300": Bottleneck(7.165),
    "uo-050-180-180": _narrow(0.50, 1.34, 211, 800),
    "uo-060-180-180": _narrow(0.55, 1.39, 243, 771),
    "uo-070-180-180": _narrow(0.67, 1.35, 203, 1113),
    "uo-145-180-180": _narrow(1.56, 1.01, 300, 1097),
    "uo-180-180-180": _narrow(1.68, 0.96, 400, 1284),
    "uo-180-180-120": _narrow(2.06, 0.66, 300, 1099),
    "uo-180-180-070": _narrow(3.06, 0.34, 500, 1399),
    "traj_UNI_CORR_500_01": Corridor(0.30, 1.44, (-1, 0, 1, 5), 12, 68),
    "bi_corr_400_b_03": Corridor(0.99, 1.04, (-1, 0, 1, 4), 20, 120),
}
