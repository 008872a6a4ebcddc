"""Where agents come from: a <Source> element, as Python."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ecs_umans.costs import TimeGap
from ecs_umans.declarations.attributes import attribute, attributes_of
from ecs_umans.ecs import Component
from ecs_umans.ecs.clock import steps_to_reach
from ecs_umans.ecs.spec import Spec, children
from ecs_umans.errors import InputError
from ecs_umans.geometry.shapes import Area, Point
from ecs_umans.geometry.vectors import Vector
from ecs_umans.limits import MOST_AGENTS
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.distributions import Distribution
from ecs_umans.specs.policy import no_such_policy
from ecs_umans.specs.shipped_plugins import require_journey

if TYPE_CHECKING:
    from ecs_umans.specs.scenario import Scenario

_RUNNING = 3.0  # m/s


def _as_for_an_agent(name: str, meaning: str = "") -> Any:
    """An attribute with the name in files, the default, the unit and the limit of an agent's."""
    own = attributes_of(AgentSpec)[name]
    return attribute(
        own.default, meaning or own.meaning, unit=own.unit, xml=own.xml, above=own.above
    )


class Source(Spec):
    """It puts agents at random free spots of its area. Those who find none wait for one."""

    makes_agents = True
    acted_on_by = "Sources"

    components: Sequence[Component] = children(Component)

    area: Area = attribute(meaning="`xmin,ymin,xmax,ymax` or WKT", unit="m")
    id: str | None = attribute(None, "its name in messages; by default a number")
    count: int | None = attribute(None, "how many in all", at_least=0, at_most=MOST_AGENTS)
    density: float | None = attribute(
        None,
        "in place of a count; of the area that is not wall",
        unit="1/m²",
        at_least=0,
        at_most=20,
    )
    rate: float | None = attribute(
        None, "an even inflow; without it, all come at once", unit="1/s", above=0, at_most=10_000
    )
    start_time: float = attribute(0.0, "when the first comes", unit="s", at_least=0)
    end_time: float | None = attribute(None, "when an inflow stops", unit="s", at_least=0)
    journey: str | None = attribute(None, "a journey or a place to go to")
    goal: Point | None = attribute(None, "`x,y`, in place of a journey", unit="m")
    policy: int = attribute(0, "its agents' policy", at_least=0)
    radius: Distribution = _as_for_an_agent("radius", "may be a distribution")
    preferred_speed: Distribution = _as_for_an_agent("preferred_speed", "may be a distribution")
    reaction_time: Distribution = attribute(
        0,
        "how long each stands before its journey; may be a distribution",
        unit="s",
    )
    max_speed: float = _as_for_an_agent("max_speed", "raised to the agent's pref_speed if need be")
    max_acceleration: float = _as_for_an_agent("max_acceleration")
    mass: float = _as_for_an_agent("mass")
    velocity: Point = attribute(Point(0.0, 0.0), "`vx,vy` at the start", unit="m/s", xml="vel")
    remove_at_goal: bool = attribute(True, "leave the world on arrival")

    def __post_init__(self) -> None:
        super().__post_init__()
        for message in itertools.chain(_errors_in_numbers(self), _errors_in_agents(self)):
            raise InputError(f"a source {message}")

    def check(self, scenario: "Scenario") -> Iterator[str]:
        policies = {policy.id: policy for policy in scenario.policies}
        if self.policy not in policies:
            raise InputError(f"a source: {no_such_policy(self.policy, policies)}")
        if self.journey:
            require_journey(self.journey, scenario.navigation)
        functions = policies[self.policy].cost_functions
        if self.radius == Source.radius and any(isinstance(each, TimeGap) for each in functions):
            yield (
                "a source has the default radius, which gives the pedestrian policy far too low a "
                'flow; write rad="0.1", with which it was fitted'
            )
        if self.preferred_speed.quantile(0.5) > _RUNNING:
            yield f"a source's pref_speed is over {_RUNNING:g} m/s, a run; is it in km/h?"
        steps = scenario.steps
        if steps is not None and steps_to_reach(self.start_time, scenario.delta_time) >= steps:
            yield f"a source will never start: the run ends at {scenario.end_time:g} s"


def _errors_in_numbers(source: Source) -> Iterator[str]:
    """How many come, and when."""
    if source.count is None and source.density is None and not source.rate:
        yield "needs a count, a density or a rate"
    if source.count is not None and source.density is not None:
        yield "takes either a count or a density"
    if (source.density or 0) * source.area.size > MOST_AGENTS:
        yield f"would make over {MOST_AGENTS:,} agents"
    if source.end_time is None:
        return
    if not source.rate:
        yield "takes an end_time only with a rate"
    elif source.end_time <= source.start_time:
        yield "needs an end_time after its start_time"
    elif (source.count or 0) > math.ceil(source.rate * (source.end_time - source.start_time)):
        yield "has no time for its count at that rate; raise one, or drop end_time"


def _errors_in_agents(source: Source) -> Iterator[str]:
    if (source.journey is None) == (source.goal is None):
        yield "needs either a journey or a goal"
    if source.journey is None and source.reaction_time.limits[1] > 0:
        yield "needs a journey for a reaction_time"
    for name, drawn in ("rad", source.radius), ("pref_speed", source.preferred_speed):
        if drawn.limits[0] <= 0:
            yield f"must not draw a {name} of 0 or less; give limits"
    if source.reaction_time.limits[0] < 0:
        yield "must not draw a negative reaction_time; give limits"


class Traits(NamedTuple):
    """What a source draws for each agent."""

    radius: float
    preferred_speed: float
    reaction_time: float


def draw_traits(source: Source, uniform: Callable[[], float]) -> Traits:
    """`uniform` gives numbers between 0 and 1."""
    return Traits(*(getattr(source, name).quantile(uniform()) for name in Traits._fields))


def agent_from(source: Source, position: Vector, traits: Traits) -> AgentSpec:
    return AgentSpec(
        **traits._asdict(),
        position=position,
        goal=(source.goal.x, source.goal.y) if source.goal else None,
        journey=source.journey,
        velocity=(source.velocity.x, source.velocity.y),
        policy=source.policy,
        max_speed=max(source.max_speed, traits.preferred_speed),
        max_acceleration=source.max_acceleration,
        mass=source.mass,
        remove_at_goal=source.remove_at_goal,
        components=source.components,
    )
