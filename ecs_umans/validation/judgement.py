"""What a test found."""

from collections.abc import Callable
from typing import Any, NamedTuple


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
