"""Where agents come from: a <Source> element, as Python."""

import math
from collections.abc import Callable, Sequence

from ecs_umans.attributes import Declared, attribute
from ecs_umans.components.agent_spec import AgentSpec, as_components
from ecs_umans.ecs import Component
from ecs_umans.errors import InputError
from ecs_umans.geometry.places import Area, Point
from ecs_umans.geometry.vectors import Vector
from ecs_umans.scenario.distributions import Distribution
from ecs_umans.scenario.navigation import require_shape

MOST_FROM_A_SOURCE = 10**7

_fixed = Distribution.coerce


class Source(Declared):
    """It puts agents at random free spots of its area. Those who find none wait for one."""

    components: Sequence[Component] = ()

    area: Area = attribute(meaning="`xmin,ymin,xmax,ymax` or WKT", unit="m")
    id: str | None = attribute(None, "its name in messages; by default a number")
    count: int | None = attribute(None, "how many in all", at_least=0, at_most=MOST_FROM_A_SOURCE)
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
        faults = {
            "needs a count, a density or a rate": self.count is None
            and self.density is None
            and not self.rate,
            "takes either a count or a density": self.count is not None
            and self.density is not None,
            "needs either a journey or a goal": (self.journey is None) == (self.goal is None),
            "takes an end_time only with a rate": self.end_time is not None and not self.rate,
            "needs an end_time after its start_time": self.end_time is not None
            and self.end_time <= self.start_time,
            "has no time for its count at that rate; raise one, or drop end_time": bool(
                self.rate
                and self.end_time
                and (self.count or 0) > math.ceil(self.rate * (self.end_time - self.start_time))
            ),
            "needs a journey for a reaction_time": self.journey is None
            and self.reaction_time.limits[1] > 0,
            "must not draw a rad of 0 or less; give limits": self.radius.limits[0] <= 0,
            "must not draw a pref_speed of 0 or less; give limits": self.preferred_speed.limits[0]
            <= 0,
            "must not draw a negative reaction_time; give limits": self.reaction_time.limits[0] < 0,
            f"would make over {MOST_FROM_A_SOURCE:,} agents": (self.density or 0) * self.area.size
            > MOST_FROM_A_SOURCE,
        }
        for fault in (fault for fault, applies in faults.items() if applies):
            raise InputError(f"a source {fault}")

    def draw(self, uniform: Callable[[], float]) -> list[float]:
        """A radius, a preferred speed and a reaction time, from numbers between 0 and 1."""
        drawn = self.radius, self.preferred_speed, self.reaction_time
        return [each.quantile(uniform()) for each in drawn]

    def agent_at(
        self, position: Vector, radius: float, speed: float, reaction_time: float
    ) -> AgentSpec:
        return AgentSpec(
            position=position,
            goal=(self.goal.x, self.goal.y) if self.goal else None,
            journey=self.journey,
            reaction_time=reaction_time,
            velocity=(self.velocity.x, self.velocity.y),
            policy=self.policy,
            radius=radius,
            preferred_speed=speed,
            max_speed=max(self.max_speed, speed),
            max_acceleration=self.max_acceleration,
            mass=self.mass,
            remove_at_goal=self.remove_at_goal,
            components=self.components,
        )
