"""Real places: routes around walls, journeys, doors and sources.

These are systems like any user's, and only a scenario that asks for them loads them. Read
`road_map.py`, then `steering.py`, then `routing.py`.
"""

from ecs_umans.navigation.doors import Doors
from ecs_umans.navigation.journeys import Journeys
from ecs_umans.navigation.routing import Routing
from ecs_umans.navigation.sources import Sources
from ecs_umans.scenario.floor_plans import load_floor_plan
from ecs_umans.scenario.navigation import Door, Go, Journey, Navigation, Place
from ecs_umans.scenario.source import Source

__all__ = [
    "Door",
    "Doors",
    "Go",
    "Journey",
    "Journeys",
    "Navigation",
    "Place",
    "Routing",
    "Source",
    "Sources",
    "load_floor_plan",
]
