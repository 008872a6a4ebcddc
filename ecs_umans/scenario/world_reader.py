"""From a <World> element to its kind and its obstacles."""

from dataclasses import replace

import numpy as np

from ecs_umans.declarations.attributes import Attribute
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Bounds
from ecs_umans.scenario.checking import NO_ATTRIBUTES, Checker
from ecs_umans.scenario.elements import Element
from ecs_umans.scenario.floor_plans import FloorPlan
from ecs_umans.scenario.includes import Files
from ecs_umans.specs.worlds import WORLD_TYPES, InfiniteWorld, WorldSpec, as_obstacle

_TYPE = Attribute(name="type", xml="type", kind=str, default="Infinite", choices=tuple(WORLD_TYPES))
_USUAL_SIZES = 2.0, 2000.0  # metres


class WorldReader:
    def __init__(self, checker: Checker, files: Files) -> None:
        self.world: WorldSpec = InfiniteWorld()
        self.obstacles: list[Polygon] = []
        self.plan: Bounds | None = None
        self._checker, self._files = checker, files

    def read(self, element: Element) -> None:
        self.world = self._checker.build_chosen(element, _TYPE, WORLD_TYPES) or self.world
        for tag, child in self._checker.children(element, once=["Obstacles", "FloorPlan"]):
            if tag == "FloorPlan":
                self._read_floor_plan(child)
            else:
                for obstacle in self._files.items(child, "Obstacles", "Obstacle"):
                    self._read_obstacle(obstacle)

    def _read_obstacle(self, element: Element) -> None:
        checker, errors_before = self._checker, len(self._checker.errors)
        checker.values(element, NO_ATTRIBUTES)
        points = checker.points(element)
        if len(checker.errors) == errors_before:
            with checker.about(element):
                self.obstacles.append(as_obstacle(points, self.world))

    def _read_floor_plan(self, element: Element) -> None:
        with self._checker.strictly():
            plan = self._checker.build(element, FloorPlan)
            self._checker.expect_no_children(element)
        with self._checker.about(element):
            if plan and plan.file is not None:
                plan = replace(plan, file=str(self._files.floor_plan(plan.file)))
            if plan:
                self.obstacles += (obstacles := plan.obstacles())
                self._check_size(obstacles, element)

    def _check_size(self, obstacles: list[Polygon], element: Element) -> None:
        """A wrong unit leaves people in the open, where they would walk off quite happily."""
        corners = np.concatenate(obstacles)
        self.plan = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        width, height = np.ptp(corners, axis=0)
        if not _USUAL_SIZES[0] < max(width, height) < _USUAL_SIZES[1]:
            self._checker.warn(element, f"the plan is {width:.3g} × {height:.3g} m; check its unit")
