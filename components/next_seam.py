"""Which end of a flight an agent heads for."""

from ecs_umans.components.route import NO_PLACE
from ecs_umans.ecs import Component

NO_SEAM = -1


class NextSeam(Component):
    number: int = NO_SEAM
    """Its index among the building's seams, unless the way on stays on this layer."""
    further: float = 0.0
    """The length of the way from there on."""
    came_by: int = NO_SEAM
    lane: float = 0.0
    """The seam that it crossed last, and its distance from the inside of the turn onto the next."""

    place: int = NO_PLACE
    layer: int = -1
    maps_version: int = -1
    """What it was chosen for, where, and with which doors open."""
    home: int = -1
    """The layer of the agent's goal, when it has no place to go to."""
