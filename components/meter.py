"""A limit on the flow through a doorway."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Meter:
    """It stands on an entity that is no agent. Permits drip into it, and each person takes one."""

    line: Any
    doorway: Any
    """Shapely shapes: the line across it, and the floor that it takes a permit to step on."""
    flow: float
    """Permits a second."""
    permits: float = 1.0
    held_since: dict[int, int] = field(default_factory=dict)
    """The step in which each agent was first turned back, by its id."""
