"""An entity-component-system core on esper and numpy. It knows nothing of crowds."""

from ecs_umans.ecs.clock import Clock
from ecs_umans.ecs.component import Columns, Component
from ecs_umans.ecs.schedule import Schedule
from ecs_umans.ecs.system import Phase, System
from ecs_umans.ecs.world import World

__all__ = ["Clock", "Columns", "Component", "Phase", "Schedule", "System", "World"]
