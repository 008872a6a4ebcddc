"""A number that may differ from agent to agent."""

import re
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

from ecs_umans.declarations.attributes import Attribute, Value
from ecs_umans.errors import InputError

_NUMBER = Attribute(name="", xml="", kind=float)
_CALL = re.compile(r"\s*(\w+)\s*\((.*)\)\s*")
_COUNTS = {"": (1,), "uniform": (2,), "normal": (2, 4)}
_NAMES = {"uniform": ("low", "high"), "normal": ("mean", "sd", "low", "high")}
_FORMS = "write a number, uniform(low, high), normal(mean, sd) or normal(mean, sd, low, high)"
_USUAL_CUT = 3  # standard deviations


@dataclass(frozen=True)
class Distribution(Value):
    """The type of an attribute that is drawn at random.

    As text it is a number, `uniform(low, high)`, `normal(mean, sd)` or
    `normal(mean, sd, low, high)`. `quantile(share)` turns a random number between 0 and 1 into a
    draw.
    """

    name: str
    numbers: tuple[float, ...]

    @classmethod
    def coerce(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        call = _CALL.fullmatch(str(value))
        name, parts = (call[1].lower(), call[2].split(",")) if call else ("", [str(value)])
        if call and ", " in call[2] and re.search(r"\d,\d", call[2]):
            raise InputError("seems to have a decimal comma; write a decimal point")
        if len(parts) not in _COUNTS.get(name, ()):
            raise InputError(f"is no distribution; {_FORMS}, with decimal points")
        return cls(name, tuple(map(_NUMBER.parse, parts)))

    def __post_init__(self) -> None:
        (low, high), is_normal = self.limits, self.name == "normal"
        if low > high or (
            is_normal and not (self.numbers[1] > 0 and low <= self.numbers[0] <= high)
        ):
            raise InputError(
                "needs low ≤ high; a normal one also sd > 0, and its mean between them"
            )

    @property
    def named_numbers(self) -> dict[str, float]:
        return dict(zip(_NAMES.get(self.name, ()), self.numbers, strict=False))

    @property
    def limits(self) -> tuple[float, float]:
        if self.name == "normal" and len(self.numbers) == 2:
            mean, deviation = self.numbers
            return mean - _USUAL_CUT * deviation, mean + _USUAL_CUT * deviation
        return self.numbers[-2:][0], self.numbers[-1]

    def quantile(self, share: float) -> float:
        low, high = self.limits
        if self.name != "normal":
            return low + share * (high - low)
        normal = NormalDist(*self.numbers[:2])
        below = normal.cdf(low) + share * (normal.cdf(high) - normal.cdf(low))
        return min(max(normal.inv_cdf(min(max(below, 1e-15), 1 - 1e-15)), low), high)

    def __str__(self) -> str:
        numbers = ", ".join(map(_NUMBER.format, self.numbers))
        return f"{self.name}({numbers})" if self.name else numbers
