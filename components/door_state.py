"""What a door has come to be."""

from dataclasses import dataclass


@dataclass
class DoorState:
    """It stands beside a `Door`, on an entity that is no agent and has no row."""

    is_open: bool
    timetable: list[tuple[float, bool]]
    """The times at which it is still to open (True) or close, the next one last."""
