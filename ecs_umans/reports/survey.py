"""Watch one run, step by step, and keep only what the report needs.

A live run and a stored one must give the same figures. So this uses nothing but positions, and
rounds them as a text file does.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, record_type
from ecs_umans.processors.state import State
from ecs_umans.reports.crowding import Crowding
from ecs_umans.reports.ledger import Ledger
from ecs_umans.reports.passages import Passages
from ecs_umans.reports.site import Site

SLOW = 0.2  # m/s
_SET_OUT, _AT_GOAL = 0.25, 0.5  # metres
_DECIMALS = 6

_POINT = (np.float64, 2)
_PERSON = record_type(
    goal=_POINT,
    first_seen=_POINT,
    last_seen=_POINT,
    is_seen=np.bool_,
    has_set_out=np.bool_,
    congested_looks=np.int64,
)


def steps_per_look(delta_time: float) -> int:
    """The crowd is looked at about once a second. Passages are found in every step."""
    return max(1, round(1 / delta_time))


class Survey:
    def __init__(self, site: Site, delta_time: float) -> None:
        self.site, self.every = site, steps_per_look(delta_time)
        self.look_time = self.every * delta_time
        self.passages, self.crowding = Passages(site), Crowding(site)
        self.people = Ledger(_PERSON)
        self.turns: dict[int, Integers] = {}
        """By the number of each look, the ids of those who began or ceased to be held up."""
        self._held_up: Integers = np.empty(0, np.int64)
        self.congested_looks = np.zeros(len(site.surfaces), np.int64)
        """On each layer, summed over the people."""
        self.seen_in_steps = self.seen_in_looks = 0
        """How many positions it was shown, to tell whether any were missing."""
        self.is_empty = True

    def see(self, state: State) -> None:
        if len(new := state.entered):
            places = self.people.places_of(new.ids)
            self.people.rows["goal"][places] = new.goals
        moves = state.moves
        if len(moves):
            rounded = replace(moves, starts=_rounded(moves.starts), ends=_rounded(moves.ends))
            self.passages.follow(rounded, state.time)
        self.seen_in_steps += len(state.agents)
        self.is_empty = not len(state.agents)
        if state.step % self.every == 0:
            self._look(state.step // self.every, state)

    def looks_held_up(self) -> Iterator[tuple[int, Integers]]:
        """Each who was ever slow or in congestion, with the numbers of those looks."""
        looks = np.repeat(list(self.turns), [len(ids) for ids in self.turns.values()])
        ids = np.concatenate([np.empty(0, np.int64), *self.turns.values()])
        order, end = ids.argsort(kind="stable"), max(self.turns, default=0) + 1
        distinct, starts = np.unique(ids[order], return_index=True)
        for agent_id, own in zip(
            distinct.tolist(), np.split(looks[order], starts[1:]), strict=False
        ):
            spells = zip_longest(own[::2], own[1::2], fillvalue=end)
            yield agent_id, np.concatenate([np.arange(*each, dtype=np.int32) for each in spells])

    def _look(self, number: int, state: State) -> None:
        agents, positions = state.agents, _rounded(state.agents.positions)
        is_congested = self.crowding.look(number, positions, agents.layers)
        places = self.people.places_of(agents.ids)
        is_slow = self._find_the_slow(places, _rounded(state.unwrapped))
        is_at_goal = np.hypot(*(positions - self.people.rows["goal"][places]).T) < _AT_GOAL
        held_up = agents.ids[is_congested | (is_slow & ~is_at_goal)]
        self.turns[number] = np.setxor1d(self._held_up, held_up, assume_unique=True)
        self._held_up = held_up
        self.people.rows["congested_looks"][places] += is_congested
        np.add.at(self.congested_looks, agents.layers[is_congested], 1)
        self.seen_in_looks += len(agents)

    def _find_the_slow(self, places: Integers, points: Doubles) -> Mask:
        """Since the last look. Those who have yet to react stand too, but are not held up."""
        people = self.people.rows[places]
        people["first_seen"][~people["is_seen"]] = points[~people["is_seen"]]
        speeds = np.hypot(*(points - people["last_seen"]).T) / self.look_time
        is_slow: Mask = people["has_set_out"] & (speeds < SLOW)
        people["has_set_out"] |= np.hypot(*(points - people["first_seen"]).T) > _SET_OUT
        people["last_seen"], people["is_seen"] = points, True
        self.people.rows[places] = people
        return is_slow


def _rounded(points: Doubles) -> Doubles:
    return points.round(_DECIMALS)
