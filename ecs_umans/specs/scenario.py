"""Everything that a simulation starts from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, cast

import numpy as np

from ecs_umans.costs import TimeGap
from ecs_umans.declarations.attributes import Declared, attribute
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.errors import InputError, counted
from ecs_umans.geometry.edges import Polygon
from ecs_umans.limits import MOST_AGENTS, MOST_EDGES, MOST_STEPS
from ecs_umans.specs.agent import AgentNumbering, AgentSpec
from ecs_umans.specs.agent_table import AgentTable
from ecs_umans.specs.navigation import Navigation, journey_error
from ecs_umans.specs.outputs import Outputs
from ecs_umans.specs.policy import PolicySpec, no_such_policy
from ecs_umans.specs.source import Source
from ecs_umans.specs.system import SystemSpec
from ecs_umans.specs.worlds import InfiniteWorld, WorldSpec, as_obstacle

_RUNNING = 3.0  # m/s


@dataclass(frozen=True)
class Origin:
    """The files that a scenario was read from."""

    files: dict[Path, str] = field(default_factory=dict)
    """The SHA-256 of each, the main file first."""
    warnings: list[str] = field(default_factory=list)
    scene: object = None
    """The world, obstacles and agents in them, to tell whether Python has changed any since."""
    settings: dict[str, str] = field(default_factory=dict)
    """What has been set by its path since."""

    @property
    def digests(self) -> dict[str, str]:
        return {str(file.absolute()): digest for file, digest in self.files.items()}

    def describes(self, scenario: "Scenario") -> bool:
        return self.scene == scene_of(scenario)


class Scenario(Declared):
    """A whole scenario. It is frozen: make a variant with `dataclasses.replace`."""

    delta_time: float = attribute(meaning="the length of a step", unit="s", at_least=1e-6)
    end_time: float | None = attribute(None, "when a run ends", unit="s", above=0)
    world: WorldSpec = field(default_factory=InfiniteWorld)
    obstacles: Sequence[Polygon] = field(default=(), repr=False)
    policies: Sequence[PolicySpec] = field(default=(), repr=False)
    agents: Sequence[AgentSpec] = field(default=(), repr=False)
    navigation: Navigation | None = field(default=None, repr=False)
    sources: Sequence[Source] = field(default=(), repr=False)
    systems: Sequence[SystemSpec] = field(default=(), repr=False)
    outputs: Outputs = field(default_factory=Outputs, repr=False)

    name: str = field(default="scenario", compare=False)
    origin: Origin = field(default_factory=Origin, compare=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.world, WorldSpec):
            raise InputError("world must be an InfiniteWorld(), a PlanarWorld or a ToricWorld")
        self._settle("sources", tuple(self.sources))
        self._settle("obstacles", tuple(as_obstacle(each, self.world) for each in self.obstacles))
        self._settle("policies", tuple(self.policies))
        self._settle("systems", tuple(self.systems))
        if not all(isinstance(each, SystemSpec) for each in self.systems):
            raise InputError("systems must be SystemSpecs; for an instance, use sim.add_system")
        policy_ids: set[int] = set()
        for policy in self.policies:
            check_policy(policy, self.world)
            claim_policy_id(policy.id, policy_ids)
        if not isinstance(self.agents, AgentTable):
            self._settle("agents", AgentTable.of(map(AgentNumbering().identify, self.agents)))
        agents = self.agent_table.rows
        if len(strays := agents[~np.isin(agents["policy"], list(policy_ids))]):
            message = no_such_policy(strays["policy"][0], policy_ids)
            raise InputError(f"agent {strays['id'][0]}: {message}")
        diameter = 2 * agents["radius"].max(initial=0)
        self.world.check_span(diameter, diameter, "an agent")
        self._check_navigation(policy_ids)
        self._check_size()

    def _check_size(self) -> None:
        at_once = sum(source.count or 0 for source in self.sources if not source.rate)
        for count, what, limit in (
            (self.steps or 0, "steps (end_time / delta_time)", MOST_STEPS),
            (len(self.agents) + at_once, "agents", MOST_AGENTS),
            (sum(map(len, self.obstacles)), "edges", MOST_EDGES),
        ):
            if count > limit:
                raise InputError(f"there are {count:,} {what}; the limit is {limit:,}")

    def _check_navigation(self, policy_ids: set[int]) -> None:
        if not isinstance(self.navigation, Navigation | None) or not all(
            isinstance(each, Source) for each in self.sources
        ):
            raise InputError("navigation must be a Navigation(), and sources a list of Source")
        if self.navigation and self.world.torus.width:
            raise InputError("there is no routing in a toric world; leave the navigation out")
        journeys = {each.get("journey") for each in self.agent_table.extras.values()}
        for name in sorted(filter(None, journeys | {source.journey for source in self.sources})):
            if message := journey_error(name, self.navigation):
                raise InputError(message)
        for policy_id in {source.policy for source in self.sources} - policy_ids:
            raise InputError(f"a source: {no_such_policy(policy_id, policy_ids)}")

    @property
    def agent_table(self) -> AgentTable:
        """`agents`, which is given as any sequence and kept as a table."""
        return cast(AgentTable, self.agents)

    @property
    def steps(self) -> int | None:
        """How many steps a run has, if it has an end."""
        return None if self.end_time is None else steps_to_reach(self.end_time, self.delta_time)

    @property
    def named_systems(self) -> dict[str, SystemSpec]:
        """By their names in the schedule: a second Wind is Wind-2."""
        named = {}
        for place, spec in enumerate(self.systems):
            twins = sum(each.name == spec.name for each in self.systems[:place])
            named[f"{spec.name}-{twins + 1}" if twins else spec.name] = spec
        return named

    @property
    def warnings(self) -> list[str]:
        """What is allowed, but probably not meant."""
        return [*self.origin.warnings, *self._warnings()]

    def with_policy(self, policy: PolicySpec) -> Self:
        """The same scenario with every agent following `policy`."""
        ids = sorted({spec.id for spec in self.policies}) or [policy.id]
        return replace(self, policies=[replace(policy, id=policy_id) for policy_id in ids])

    def _warnings(self) -> Iterator[str]:
        if not (self.agents or self.sources):
            yield "the scenario has no agents"
        for policy in (each for each in self.policies if each.samples_a_force_coarsely):
            yield (
                f"policy {policy.id} samples a force over all speeds, too coarsely for agents to "
                'reach their own; use gradient, or sampling with SamplingBase="current velocity" '
                'and SamplingRadius="maximum acceleration"'
            )
        yield from self._warnings_about_sources()
        agents = self.agent_table.rows
        if len(hasty := agents["id"][agents["preferred_speed"] > agents["max_speed"]]):
            yield (
                f"pref_speed is above max_speed for {counted(len(hasty), 'agent')}, such as agent "
                f"{hasty[0]}, which slows or even stops them; raise max_speed too"
            )
        if (steps := self.steps) is None:
            return
        if any(steps_to_reach(each.start_time, self.delta_time) >= steps for each in self.sources):
            yield f"a source will never start: the run ends at {self.end_time:g} s"
        start_times, counts = np.unique(agents["start_time"], return_counts=True)
        too_late = [steps_to_reach(time, self.delta_time) >= steps for time in start_times.tolist()]
        if any(too_late):
            yield (
                f"{counted(counts[too_late].sum(), 'agent')} will never appear: the run ends at "
                f"{self.end_time:g} s, and start_time goes up to {start_times[-1]:g} s"
            )

    def _warnings_about_sources(self) -> Iterator[str]:
        keep_a_gap = {
            policy.id
            for policy in self.policies
            if any(isinstance(function, TimeGap) for function in policy.cost_functions)
        }
        if any(each.policy in keep_a_gap and each.radius == Source.radius for each in self.sources):
            yield (
                "a source has the default radius, which gives the pedestrian policy far too low a "
                'flow; write rad="0.1", with which it was fitted'
            )
        if any(each.preferred_speed.quantile(0.5) > _RUNNING for each in self.sources):
            yield f"a source's pref_speed is over {_RUNNING:g} m/s, a run; is it in km/h?"


def scene_of(scenario: Scenario) -> object:
    return scenario.world, scenario.obstacles, scenario.agents


def claim_policy_id(policy_id: int, taken: set[int]) -> None:
    if policy_id in taken:
        raise InputError(f"policy id {policy_id} is taken; give each policy an id of its own")
    taken.add(policy_id)


def check_policy(policy: PolicySpec, world: WorldSpec) -> None:
    if not isinstance(policy, PolicySpec):
        raise InputError(f"{policy!r} is no PolicySpec; load_policy(name) gives a shipped one")
    world.check_span(policy.range, policy.range, f"the range of policy {policy.id}")
