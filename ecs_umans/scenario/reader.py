"""From XML to a `Scenario`. Each method reads one kind of element."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ecs_umans.compiled.collector import collector_paused
from ecs_umans.costs import cost_functions
from ecs_umans.declarations.attributes import Attribute
from ecs_umans.ecs.schedule import EVERY
from ecs_umans.errors import FileError, InputError, Problem, SimulationWarning
from ecs_umans.geometry.edges import Polygon
from ecs_umans.processors import Outputs
from ecs_umans.scenario.agents_reader import AgentsReader
from ecs_umans.scenario.catalogue import locate, shipped_policies, shipped_scenarios
from ecs_umans.scenario.checking import NAME, NO_ATTRIBUTES, Checker, form_of, text_of
from ecs_umans.scenario.elements import Element, Shortcut
from ecs_umans.scenario.includes import Files
from ecs_umans.scenario.navigation_reader import NavigationReader
from ecs_umans.scenario.outputs_reader import OutputsReader
from ecs_umans.specs.policy import PolicySpec
from ecs_umans.specs.scenario import Origin, Scenario, claim_policy_id
from ecs_umans.specs.system import SystemSpec
from ecs_umans.specs.worlds import WORLD_TYPES, InfiniteWorld, WorldSpec, as_obstacle, space_of
from ecs_umans.systems import optional_systems

PathOrName = str | PathLike[str]

_WORLD_TYPE = Attribute(
    name="type", xml="type", kind=str, default="Infinite", choices=tuple(WORLD_TYPES)
)


def load_scenario(
    path_or_name: PathOrName, *, policy: PathOrName | PolicySpec | None = None
) -> Scenario:
    """Read a scenario file, or a shipped scenario by name. Raises FileError with every error.

    `policy` is a shipped policy's name or a <Policies> file. One policy replaces every agent's;
    several replace those with the same ids.
    """
    scenario = _Reader().scenario(locate(path_or_name, shipped_scenarios(), "scenario"))
    return scenario if policy is None else with_policies(scenario, policy)


def with_policies(scenario: Scenario, policy: PathOrName | PolicySpec) -> Scenario:
    if isinstance(policy, PolicySpec):
        return scenario.with_policy(policy)
    reader = _Reader()
    others, origin = reader.policy_file(policy), scenario.origin
    files, notes = (
        origin.files | reader.files.digests,
        origin.warnings + reader.checker.grouped_warnings(),
    )
    scenario = replace(scenario, origin=replace(origin, files=files, warnings=notes))
    return (
        scenario.with_policy(others[0]) if len(others) == 1 else replace(scenario, policies=others)
    )


def load_policies(path_or_name: PathOrName) -> Sequence[PolicySpec]:
    """The policies of a <Policies> file, or a shipped policy by name."""
    return _Reader().policy_file(path_or_name)


def load_policy(path_or_name: PathOrName, *, id: int = 0) -> PolicySpec:
    """A shipped policy by name, or the only one in a file, under the given id."""
    policies = load_policies(path_or_name)
    if len(policies) > 1:
        raise InputError(f"{path_or_name} has {len(policies)} policies; read it with load_policies")
    return replace(policies[0], id=id)


def load_outputs(path: str | PathLike[str]) -> Outputs:
    """The <Outputs> of a file that holds just that block."""
    reader = _Reader()
    outputs = reader.outputs_file(Path(path))
    for warning in reader.checker.grouped_warnings():
        warnings.warn(warning, SimulationWarning, stacklevel=2)
    return outputs


class _Reader:
    """Reads on after an error, so that one report has them all."""

    def __init__(self) -> None:
        self.checker = Checker()
        self.files = Files(self.checker)
        self._outputs = OutputsReader(self.checker, self.files)
        self._navigation = NavigationReader(self.checker, self.files)
        self._world: WorldSpec = InfiniteWorld()
        self._obstacles: list[Polygon] = []
        self._policies: list[PolicySpec] = []
        self._systems: list[SystemSpec] = []
        # A policy with an error still counts as defined, or each of its agents would get one too.
        self._policy_ids: set[int] = set()
        self._policy_ids_are_known = True
        self._agents = AgentsReader(self.checker, self._policy_ids)

    def scenario(self, file: Path) -> Scenario:
        settings: dict[str, Any] = {}
        with self._reporting(), collector_paused():
            for simulation in self.files.main_block(file, "Simulation"):
                settings = self._read_simulation(simulation)
        try:
            return Scenario(
                **settings,
                world=self._world,
                obstacles=self._obstacles,
                policies=self._policies,
                agents=(agents := self._agents.table()),
                navigation=self._navigation.navigation,
                sources=self._navigation.sources,
                systems=self._systems,
                outputs=self._outputs.outputs,
                name=file.stem,
                origin=Origin(
                    self.files.digests,
                    self.checker.grouped_warnings(),
                    (self._world, tuple(self._obstacles), agents),
                ),
            )
        except InputError as error:  # a limit that only the whole can exceed
            raise FileError([Problem(simulation.file, simulation.line, str(error))]) from None

    def policy_file(self, path_or_name: PathOrName) -> list[PolicySpec]:
        with self._reporting():
            for block in self.files.main_block(
                locate(path_or_name, shipped_policies(), "policy"), "Policies"
            ):
                self._read_policies(block)
                if not self._policies and not self.checker.errors:
                    self.checker.error(block, "<Policies> is empty; add a <Policy>")
        return self._policies

    def outputs_file(self, file: Path) -> Outputs:
        with self._reporting():
            for block in self.files.main_block(file, "Outputs"):
                self._outputs.read(block)
        return self._outputs.outputs

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except FileError as fatal:
            self.checker.errors += fatal.problems
        if self.checker.errors:
            files = list(self.files.digests)
            errors = sorted(self.checker.errors, key=lambda e: (files.index(e.file), e.line or 0))
            raise FileError(errors, self.checker.grouped_warnings())

    def _read_simulation(self, element: Element) -> dict[str, Any]:
        settings = self.checker.values(element, form_of(Scenario))
        readers = {
            "World": self._read_world,
            "Policies": self._read_policies,
            "Agents": self._read_agents,
            "Navigation": self._navigation.read_navigation,
            "Sources": self._navigation.read_sources,
            "Systems": self._read_systems,
            "Outputs": self._outputs.read,
        }
        for tag, child in self.checker.children(element, once=readers):
            readers[tag](child)
        self._outputs.check(space_of(self._world, self._obstacles))
        if self._policy_ids_are_known:
            self._agents.check_policies()
        policy_ids = self._policy_ids if self._policy_ids_are_known else None
        self._navigation.check(self._agents.journey_uses, policy_ids)
        return settings

    def _read_world(self, element: Element) -> None:
        if world := self.checker.build_chosen(element, _WORLD_TYPE, WORLD_TYPES):
            self._world = world
        for tag, child in self.checker.children(element, once=["Obstacles", "FloorPlan"]):
            if tag == "FloorPlan":
                self._obstacles += self._navigation.read_floor_plan(child)
            else:
                for obstacle in self.files.items(child, "Obstacles", "Obstacle"):
                    self._read_obstacle(obstacle)

    def _read_obstacle(self, element: Element) -> None:
        errors_before = len(self.checker.errors)
        self.checker.values(element, NO_ATTRIBUTES)
        points = self.checker.points(element)
        if len(self.checker.errors) == errors_before:
            with self.checker.blaming(element):
                self._obstacles.append(as_obstacle(points, self._world))

    def _read_policies(self, element: Element) -> None:
        errors_before, read = len(self.checker.errors), 0
        for policy in self.files.items(element, "Policies", "Policy"):
            self._read_policy(policy)
            read += 1
        if len(self.checker.errors) > errors_before and (not read or len(self._policy_ids) < read):
            self._policy_ids_are_known = False

    def _read_policy(self, element: Element) -> None:
        errors_before = len(self.checker.errors)
        settings = self.checker.values(element, form_of(PolicySpec))
        functions = [
            self._read_cost_function(child)
            for _, child in self.checker.children(element, many=["costfunction"])
        ]
        if not functions:
            self.checker.error(element, '<Policy> has no cost; add <costfunction name="…"/>')
        if "id" in settings:
            with self.checker.blaming(element):
                claim_policy_id(settings["id"], self._policy_ids)
        if len(self.checker.errors) == errors_before:
            with self.checker.blaming(element):
                self._policies.append(PolicySpec(**settings, cost_functions=functions))

    def _read_cost_function(self, element: Element) -> Any:
        self.checker.refuse_later_dialect(element, text_of(element, "name") or "")
        kind = self.checker.named_class(element, cost_functions())
        function = kind and self.checker.build(element, kind, NAME)
        self.checker.expect_no_children(element)
        return function

    def _read_agents(self, element: Element) -> None:
        for agent in self.files.items(
            element, "Agents", "Agent", Shortcut("Agent", self._agents.take_run)
        ):
            self._agents.read(agent)

    def _read_systems(self, element: Element) -> None:
        with self.checker.strictly():
            for child in self.files.items(element, "Systems", "System"):
                if kind := self.checker.named_class(child, optional_systems()):
                    errors_before = len(self.checker.errors)
                    settings = self.checker.leaf(child, form_of(kind, NAME, EVERY))
                    name, every = settings.pop("name", ""), settings.pop("every", 1)
                    if len(self.checker.errors) == errors_before:
                        with self.checker.blaming(child):
                            self._systems.append(SystemSpec(name, settings, every))
