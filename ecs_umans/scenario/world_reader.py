"""From a <World> element to its kind and its obstacles, or its building."""

from dataclasses import replace
from typing import Any

import numpy as np

from ecs_umans.declarations.attributes import Attribute
from ecs_umans.ecs.plugin import Plugin, plugin_class
from ecs_umans.ecs.spec import child_lists
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.scenario.checking import NO_ATTRIBUTES, Checker
from ecs_umans.scenario.elements import Element
from ecs_umans.scenario.floor_plans import FloorPlan
from ecs_umans.scenario.includes import Files
from ecs_umans.specs.worlds import WORLD_TYPES, InfiniteWorld, WorldSpec, as_obstacle

_TYPE = Attribute(name="type", xml="type", kind=str, default="Infinite", choices=tuple(WORLD_TYPES))
_USUAL_SIZES = 2.0, 2000.0  # metres
_WALLS, _BUILDING = ("Obstacles", "FloorPlan"), "Building"
_OF_A_BUILDING = {"Floor": "floors", "Stair": "stairs", "Escalator": "escalators"}


class WorldReader:
    def __init__(self, checker: Checker, files: Files) -> None:
        self.world: WorldSpec = InfiniteWorld()
        self.obstacles: list[Polygon] = []
        self.plugins: list[Plugin] = []
        """The building, if <World> has floors."""
        self.plan: Bounds | None = None
        self._checker, self._files = checker, files

    def read(self, element: Element) -> None:
        checker, errors_before = self._checker, len(self._checker.errors)
        self.world = checker.build_chosen(element, _TYPE, WORLD_TYPES) or self.world
        parts: dict[str, list[Any]] = {name: [] for name in _OF_A_BUILDING.values()}
        for tag, child in checker.children(element, once=_WALLS, many=_OF_A_BUILDING):
            if tag in _WALLS:
                self.obstacles += self._read_walls(tag, child)
            else:
                parts[_OF_A_BUILDING[tag]].append(self._read_part(tag, child))
        if any(parts.values()) and len(checker.errors) == errors_before:
            with checker.about(element):
                building: Any = plugin_class(_BUILDING)
                self.plugins.append(checker.made_from(element, building(**parts)))

    def _read_part(self, tag: str, element: Element) -> Any:
        checker, lists = self._checker, child_lists(plugin_class(_BUILDING))
        with checker.strictly():
            part = checker.build(element, next(each.kind for each in lists if each.tag == tag))
            inner = checker.children(element, once=_WALLS if tag == "Floor" else ())
            walls = [wall for each in inner for wall in self._read_walls(*each)]
        if part and walls:
            return checker.made_from(element, replace(part, obstacles=[*part.obstacles, *walls]))
        return part

    def _read_walls(self, tag: str, element: Element) -> list[Polygon]:
        if tag == "FloorPlan":
            return self._read_floor_plan(element)
        obstacles = self._files.items(element, "Obstacles", "Obstacle")
        return list(filter(None, map(self._read_obstacle, obstacles)))

    def _read_obstacle(self, element: Element) -> Polygon | None:
        checker, errors_before = self._checker, len(self._checker.errors)
        checker.values(element, NO_ATTRIBUTES)
        points = checker.points(element)
        if len(checker.errors) == errors_before:
            with checker.about(element):
                return as_obstacle(points, self.world)
        return None

    def _read_floor_plan(self, element: Element) -> list[Polygon]:
        with self._checker.strictly():
            plan = self._checker.build(element, FloorPlan)
            self._checker.expect_no_children(element)
        with self._checker.about(element):
            if plan and plan.file is not None:
                plan = replace(plan, file=str(self._files.floor_plan(plan.file)))
            if plan:
                obstacles: list[Polygon] = plan.obstacles()
                self._check_size(obstacles, element)
                return obstacles
        return []

    def _check_size(self, obstacles: list[Polygon], element: Element) -> None:
        """A wrong unit leaves people in the open, where they would walk off quite happily."""
        corners = np.concatenate(obstacles)
        width, height = np.ptp(corners, axis=0)
        corners = np.concatenate([corners, np.reshape(self.plan or (), (-1, 2))])  # of all floors
        self.plan = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        if not _USUAL_SIZES[0] < max(width, height) < _USUAL_SIZES[1]:
            self._checker.warn(element, f"the plan is {width:.3g} × {height:.3g} m; check its unit")
