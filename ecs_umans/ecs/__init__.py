"""An entity-component-system core on esper and numpy. It knows nothing of crowds.

Read `world.py` and `schedule.py` first. The files named `esper_…` are the bridge to esper, and the
only ones that know how it works inside.
"""

from ecs_umans.ecs.clock import Clock
from ecs_umans.ecs.component import Columns, Component
from ecs_umans.ecs.schedule import Schedule
from ecs_umans.ecs.system import Phase, System
from ecs_umans.ecs.world import World

__all__ = ["Clock", "Columns", "Component", "Phase", "Schedule", "System", "World"]
