"""The few kinds of picture in the report."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.validation.paths import Paths

Drawing = Callable[[Any], None]

_MOST_PATHS = 200


def by_run(series: Iterable[Any]) -> dict[str, Any]:
    return {f"run {number}": each for number, each in enumerate(series, 1)}


def paths_on_the_plan(paths: Paths) -> Drawing:
    def draw(axes: Any) -> None:
        for polygon in paths.scenario.obstacles:
            axes.fill(*zip(*polygon, strict=True), color="#cccccc", lw=0)
        shown = paths.points[:, :: 1 + paths.points.shape[1] // _MOST_PATHS]
        axes.plot(shown[..., 0], shown[..., 1], lw=0.6, color="#0072b2", alpha=0.6)
        axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")

    return draw


def counts_over_time(times: Mapping[str, Doubles], recorded_flow: float | None = None) -> Drawing:
    def draw(axes: Any) -> None:
        for label, passing in times.items():
            axes.step(passing, np.arange(1, len(passing) + 1), where="post", label=label)
        if recorded_flow:
            people = np.array([0, max(map(len, times.values()))])
            axes.plot(people / recorded_flow, people, "k--", label="recorded flow")
        axes.set(xlabel="time (s)", ylabel="people")
        axes.legend()

    return draw


def points(labels: tuple[str, str], dots: Mapping[str, Any], lines: Mapping[str, Any]) -> Drawing:
    """Each entry is a list of (x, y)."""

    def draw(axes: Any) -> None:
        for style, series in ("o", dots), ("--", lines):
            for label, pairs in series.items():
                axes.plot(*np.transpose(pairs), style, label=label)
        axes.set(xlabel=labels[0], ylabel=labels[1], xlim=(0, None), ylim=(0, None))
        axes.legend()

    return draw
