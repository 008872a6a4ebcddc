"""Buildings: floors, and the stairs and escalators between them.

This is a plug-in like any user's, and only a scenario with a <Floor> loads it. Read
`geometry/layers.py` first, then `plugin.py`, `flights.py` and `shafts.py`.
"""

from ecs_umans.building.plugin import Building
from ecs_umans.specs.building import Escalator, Floor, Stair

__all__ = ["Building", "Escalator", "Floor", "Stair"]
