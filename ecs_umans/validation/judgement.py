"""A test, and what it found."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

from ecs_umans.validation.paths import Trial


class Judgement(NamedTuple):
    passed: bool | None
    """None for a test that has no threshold, and is only plotted."""
    found: str
    required: str
    draw: Callable[[Any], None]
    """It draws the evidence on matplotlib axes."""

    @property
    def verdict(self) -> str:
        return "plotted" if self.passed is None else "passed" if self.passed else "FAILED"


class Use(StrEnum):
    """What part a test had in the making of the `pedestrian` policy."""

    FITTED = "fitted"
    IN_VIEW = "in view"
    HELD_BACK = "held back"


class Case(NamedTuple):
    """One test of the suite."""

    title: str
    description: str
    use: Use
    judge: Callable[[Trial], Judgement]


def case_of(judge: Callable[[Trial], Judgement], use: Use, prefix: str = "") -> Case:
    """The first line of the function's docstring is the title, and the rest describes the test."""
    title, _, description = (judge.__doc__ or "").partition("\n")
    return Case(prefix + title.removesuffix("."), " ".join(description.split()), use, judge)


def shown(value: float, *limits: float, decimals: int = 2, sign: str = "") -> str:
    """With as many more digits as it takes to see on which side of each limit the value lies."""
    while decimals < 9 and any(
        value != limit and (round(value, decimals) - limit) * (value - limit) <= 0
        for limit in limits
    ):
        decimals += 1
    return f"{value:{sign}.{decimals}f}"


def percent_off(error: float, tolerance: float) -> str:
    """Both are shares of 1."""
    return shown(100 * error, -100 * tolerance, 100 * tolerance, decimals=1, sign="+") + "%"


def seconds(time: float, *limits: float) -> str:
    return f"{shown(time, *limits, decimals=1)} s" if time < float("inf") else "unfinished"
