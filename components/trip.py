"""Which journey an agent is to make."""

from dataclasses import dataclass


@dataclass
class Trip:
    """A plain esper component, since it holds text. It is read when the agent appears."""

    journey: str
    reaction_time: float = 0.0
