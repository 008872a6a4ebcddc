"""From the <Navigation>, <Sources> and <FloorPlan> elements to their classes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ecs_umans.ecs import Component
from ecs_umans.geometry.edges import Polygon
from ecs_umans.scenario.agents_reader import with_component
from ecs_umans.scenario.checking import Checker, form_of, text_of
from ecs_umans.scenario.elements import Element
from ecs_umans.scenario.floor_plans import FloorPlan
from ecs_umans.scenario.includes import ONLY_FILE, Files
from ecs_umans.specs.navigation import (
    Door,
    Go,
    Journey,
    Navigation,
    Place,
    journey_error,
    navigation_errors,
)
from ecs_umans.specs.policy import no_such_policy
from ecs_umans.specs.source import Source

_USUAL_SIZES = 2.0, 2000.0  # metres
_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2}\.000\s*")


class NavigationReader:
    def __init__(self, checker: Checker, files: Files) -> None:
        self.navigation: Navigation | None = None
        self.sources: list[Source] = []
        self._checker, self._files = checker, files
        self._elements: dict[int, Element] = {}
        """Where each item came from, by its identity."""
        self._is_whole = True
        self._plan: Any = None

    def read_navigation(self, element: Element) -> None:
        checker, errors_before = self._checker, len(self._checker.errors)
        items: dict[str, list[Any]] = {"Place": [], "Door": [], "Journey": []}
        with checker.strictly():
            for block in self._files.block(element, "Navigation"):
                checker.values(block, ONLY_FILE)
                for tag, child in checker.children(block, many=items):
                    kind = {"Place": Place, "Door": Door}.get(tag)
                    items[tag].append(self._leaf(child, kind) if kind else self._journey(child))
        if len(checker.errors) == errors_before:
            for culprit, message in navigation_errors(*items.values()):
                checker.error(self._elements[id(culprit)], message)
        self._is_whole = len(checker.errors) == errors_before
        if self._is_whole:
            self.navigation = Navigation(
                places=items["Place"], doors=items["Door"], journeys=items["Journey"]
            )

    def read_sources(self, element: Element) -> None:
        checker = self._checker
        with checker.strictly():
            for child in self._files.items(element, "Sources", "Source"):
                source = checker.build(child, Source)
                if _THOUSANDS.fullmatch(count := text_of(child, "count") or ""):
                    checker.error(child, f"count={count!r} is ambiguous; write it without a point")
                components: tuple[Component, ...] = ()
                for _, part in checker.children(child, many=["Component"]):
                    components = with_component(checker, part, components)
                if source:
                    with checker.blaming(child):
                        self.sources.append(replace(source, components=components))
                        self._elements[id(self.sources[-1])] = child

    def read_floor_plan(self, element: Element) -> list[Polygon]:
        with self._checker.strictly():
            plan = self._leaf(element, FloorPlan)
        with self._checker.blaming(element):
            if plan and plan.file is not None:
                plan = replace(plan, file=str(self._files.floor_plan(plan.file)))
            if plan:
                return self._with_its_size_checked(plan.obstacles(), element)
        return []

    def check(
        self, journey_uses: Mapping[str, Element], policy_ids: Collection[int] | None
    ) -> None:
        uses = list(journey_uses.items())
        for source in self.sources:
            uses.append((source.journey or "", element := self._elements[id(source)]))
            if self._plan and not self._plan.intersects(source.area.polygon.centroid):
                span = "({:g}, {:g}) to ({:g}, {:g})".format(*self._plan.bounds)
                self._checker.warn(
                    element, f"the source is outside the plan, {span}; check the unit"
                )
            if policy_ids is not None and source.policy not in policy_ids:
                self._checker.error(element, no_such_policy(source.policy, policy_ids))
        for name, element in uses:
            if name and self._is_whole and (message := journey_error(name, self.navigation)):
                self._checker.error(element, message)

    def _with_its_size_checked(self, obstacles: list[Polygon], element: Element) -> list[Polygon]:
        """A wrong unit leaves people in the open, where they would walk off quite happily."""
        width, height = np.ptp(np.concatenate(obstacles), axis=0)
        if not _USUAL_SIZES[0] < max(width, height) < _USUAL_SIZES[1]:
            self._checker.warn(element, f"the plan is {width:.3g} × {height:.3g} m; check its unit")
        self._plan = shapely.multipoints(np.concatenate(obstacles)).envelope
        return obstacles

    def _leaf(self, element: Element, kind: Any) -> Any:
        item = self._checker.build(element, kind)
        self._checker.expect_no_children(element)
        self._elements[id(item)] = element
        return item

    def _journey(self, element: Element) -> Journey | None:
        settings = self._checker.values(element, form_of(Journey))
        legs = [self._leaf(child, Go) for _, child in self._checker.children(element, many=["Go"])]
        with self._checker.blaming(element):
            if settings and None not in legs:
                self._elements[id(journey := Journey(**settings, legs=legs))] = element
                return journey
        return None
