"""Where agents come from: a <Source> element, as Python."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ecs_umans.declarations.attributes import Declared, attribute
from ecs_umans.ecs import Component
from ecs_umans.errors import InputError
from ecs_umans.geometry.shapes import Area, Point
from ecs_umans.geometry.vectors import Vector
from ecs_umans.limits import MOST_AGENTS
from ecs_umans.specs.agent import AgentSpec, as_components
from ecs_umans.specs.distributions import Distribution
from ecs_umans.specs.navigation import require_shape

_fixed = Distribution.coerce


class Source(Declared):
    """It puts agents at random free spots of its area. Those who find none wait for one."""

    components: Sequence[Component] = ()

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
    radius: Distribution = attribute(
        _fixed(AgentSpec.radius), "may be a distribution", unit="m", xml="rad"
    )
    preferred_speed: Distribution = attribute(
        _fixed(AgentSpec.preferred_speed), "may be a distribution", unit="m/s", xml="pref_speed"
    )
    reaction_time: Distribution = attribute(
        _fixed(0), "how long each stands before its journey; may be a distribution", unit="s"
    )
    max_speed: float = attribute(
        AgentSpec.max_speed, "raised to the agent's pref_speed if need be", unit="m/s", above=0
    )
    max_acceleration: float = attribute(
        AgentSpec.max_acceleration, "unless pushed", unit="m/s²", above=0
    )
    mass: float = attribute(AgentSpec.mass, "divides every force", unit="kg", above=0)
    velocity: Point = attribute(Point(0.0, 0.0), "`vx,vy` at the start", unit="m/s", xml="vel")
    remove_at_goal: bool = attribute(True, "leave the world on arrival")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("components", as_components(self.components))
        require_shape("a source", "area", self.area)
        for message in itertools.chain(_errors_in_numbers(self), _errors_in_agents(self)):
            raise InputError(f"a source {message}")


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
