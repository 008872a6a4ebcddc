"""How far an agent has got on its journey."""

import math

from ecs_umans.ecs import Component

NO_LEG = -1


class Itinerary(Component):
    leg: int = NO_LEG
    """Its index among the legs of all journeys, which lie end to end."""
    last_leg: int = NO_LEG
    sets_out_at: float = math.inf
    """When it starts on `leg`; infinite once it has."""
