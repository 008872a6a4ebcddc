"""What an output processor sees of one step. It is the same for a simulation and a recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles, Integers, Records
from ecs_umans.ecs import Component
from ecs_umans.errors import InputError
from ecs_umans.geometry.edges import Polygon
from ecs_umans.geometry.shapes import Area
from ecs_umans.geometry.space import Space
from ecs_umans.geometry.vectors import Vector
from ecs_umans.resources.agents_by_id import AgentsById


class _Arrays:
    """A dataclass of read-only arrays, with an item for each of the ascending `ids`."""

    ids: Integers

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.setflags(False)  # write=False; as a keyword it takes twice as long

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, selection: NDArray[Any] | slice) -> Self:
        """Those that a mask, indices or a slice select."""
        return type(self)(**{name: array[selection] for name, array in vars(self).items()})

    def merged(self, others: Self) -> Self:
        """These and `others`, which must be different agents."""
        if not len(others):
            return self
        both = {
            name: np.concatenate([mine, vars(others)[name]]) for name, mine in vars(self).items()
        }
        order = both["ids"].argsort(kind="stable")
        return type(self)(**{name: array[order] for name, array in both.items()})


class AgentRow(NamedTuple):
    id: int
    position: Vector
    velocity: Vector
    view: Vector
    goal: Vector
    radius: float


@dataclass(frozen=True)
class Snapshot(_Arrays):
    """Some agents at one moment. Take whole arrays, or loop to get one agent at a time."""

    ids: Integers
    positions: Doubles
    velocities: Doubles
    views: Doubles
    goals: Doubles
    """NaN where a recording does not tell."""
    radii: Doubles

    @classmethod
    def empty(cls) -> Self:
        none = np.empty((0, 2))
        return cls(np.empty(0, np.int64), none, none, none, none, np.empty(0))

    def __iter__(self) -> Iterator[AgentRow]:
        vectors = self.positions, self.velocities, self.views, self.goals
        pairs = (map(tuple, array.tolist()) for array in vectors)
        return map(AgentRow, self.ids.tolist(), *pairs, self.radii.tolist())


@dataclass(frozen=True)
class Observations(_Arrays):
    """Where and when some agents were."""

    ids: Integers
    steps: Integers
    positions: Doubles
    unwrapped: Doubles
    """The positions if a toric world were rolled out flat; in any other, just the positions."""


@dataclass(frozen=True)
class Moves(_Arrays):
    """The straight moves that end in this step, including the last one of those who leave."""

    ids: Integers
    start_times: Doubles
    starts: Doubles
    ends: Doubles
    """Not wrapped, so `ends - starts` is the move even across a toric world's seam."""
    laps: Doubles
    """How far the agent had been wrapped back at the start. It is 0 unless the world is toric."""


@dataclass(frozen=True)
class State:
    """All that a processor sees of one step."""

    transient = ("moves",)

    name: str
    step: int
    delta_time: float
    stride: int
    """The steps from one update to the next. It is 1, unless a recording skips frames."""
    space: Space
    agents: Snapshot
    """Those who are there after the step."""
    unwrapped: Doubles
    """Their positions, as in `Observations.unwrapped`."""
    entered: Snapshot
    """The new agents, as they were at `entry_step`: before their first move."""
    entry_step: int
    left: Observations
    """Those who will not be seen again, as they were last seen."""
    _before_and_after: tuple[Observations, Observations]
    _live: AgentsById | None

    @property
    def is_live(self) -> bool:
        """Whether it comes from a running simulation, and not from a file."""
        return self._live is not None

    def component(self, kind: type[Component]) -> Records:
        """`component(Kind)["field"]` has a value for each of `agents`, in a simulation."""
        if self._live is None:
            raise InputError(
                f"stored positions have no {kind.__name__}; measure it while the run goes"
            )
        return self._live.component(kind)

    @cached_property
    def moves(self) -> Moves:
        before, after = self._before_and_after
        start_times = np.multiply(before.steps, self.delta_time)
        laps = before.unwrapped - before.positions
        moves = Moves(after.ids, start_times, before.positions, after.unwrapped - laps, laps)
        has_moved = before.steps < after.steps
        return moves if has_moved.all() else moves.where(has_moved)

    @property
    def time(self) -> float:
        return self.step * self.delta_time

    @property
    def obstacles(self) -> Sequence[Polygon]:
        return self.space.obstacles

    def agents_in(self, area: Area) -> Integers:
        """The indices into `agents` of those whose centre is in the area."""
        indices, images = self.space.points_within(self.agents.positions, area.bounds)
        return indices[area.contains(images)]

    def shares_in(self, area: Area) -> Doubles:
        """How much of each of the `moves` is in the area, from 0 to 1."""
        starts, ends = self.moves.starts, self.moves.ends
        near, shifts = self.moves_near(area.bounds)
        shares = area.fractions_inside(starts[near] + shifts, ends[near] + shifts)
        return np.bincount(near, shares, minlength=len(starts)).astype(np.float64)

    def moves_near(self, bounds: tuple[float, float, float, float]) -> tuple[Integers, Doubles]:
        """Which `moves` could touch a box, and by what shift around a toric world."""
        starts, ends = self.moves.starts, self.moves.ends
        return self.space.images(np.minimum(starts, ends), np.maximum(starts, ends), bounds)
