"""An agent's turn at a service point."""

import math

from ecs_umans.components.route import NO_PLACE
from ecs_umans.ecs import Component

NO_SERVER = -1


class Ticket(Component):
    """An agent has one from joining a queue until it walks on."""

    place: int = NO_PLACE
    visit: int = 0
    """Its index among that place's visits."""
    turn: int = 0
    """The lowest is served next. It is the order of joining, unless someone was cut off."""

    server: int = NO_SERVER
    ends_at: float = math.inf
    """When its service is over; infinite until that has begun."""
    is_served: bool = False

    least_way: float = math.inf
    nearer_at: float = 0.0
    """How near it has come to the place since it was called, and when."""
