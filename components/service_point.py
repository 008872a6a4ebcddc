"""What a place with servers has to remember."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class ServicePoint:
    """It stands beside a `Place`, on an entity that is no agent and has no row."""

    file: list[list[float]] = field(default_factory=list)
    """Points on the sheet along which people queue, from the head back. It grows with the queue."""
    is_full: bool = False
    """Whether the file has no room to grow."""
    visits: list[list[Any]] = field(default_factory=list)
    """For each: the agent's id, and when it joined, began and ended. None is "not yet"."""
