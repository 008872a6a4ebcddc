"""Who queued for what, and for how long.

A service point knows its own queue. Anywhere else, whoever is held up is in the queue for the next
door, opening, stair or exit that they pass.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.reports.passages import Passage
from ecs_umans.reports.site import Facts, Gateway
from ecs_umans.reports.survey import Survey

NOT_PASSED = Gateway("unknown", "still ahead at the end")

_SAME_TIME = 1e-7  # seconds

Spell = tuple[int, float, float | None]
"""An agent's id, and from when until when. No end means until the end of the run."""


class Queue(NamedTuple):
    ids: Integers
    waits: Doubles
    """In seconds, of each who was held up. At a service point it is of each visit, even with 0."""
    lengths: Integers
    """At each look, from look 0 until the last with a queue."""
    longest: int


def queues_on_the_way(
    survey: Survey, passages: Sequence[Passage], stays: Iterable[Spell]
) -> dict[Gateway, Queue]:
    """`stays` are when people stood by choice, or were at a service point."""
    gateways = [NOT_PASSED, *dict.fromkeys(each.gateway for each in passages)]
    numbers = {gateway: number for number, gateway in enumerate(gateways)}
    ahead: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for agent_id, time, gateway in passages:
        ahead[agent_id].append((time, numbers[gateway]))
    excused: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
    for agent_id, start, end in stays:
        # A look judges the time since the last one, so the first after a stay still sees it.
        excused[agent_id].append((start, np.inf if end is None else end + survey.look_time))

    members: defaultdict[int, dict[int, Integers]] = defaultdict(dict)
    for agent_id, looks in survey.looks_held_up():
        for start, end in excused.get(agent_id, ()):
            looks = looks[(looks * survey.look_time < start) | (looks * survey.look_time >= end)]
        times, targets = np.array([*sorted(ahead[agent_id]), (np.inf, 0)]).T
        targets = targets[times.searchsorted(looks * survey.look_time + _SAME_TIME)]
        for target in np.unique(targets):
            members[int(target)][agent_id] = looks[targets == target]
    return {gateways[n]: _queue_of(members[n], survey.look_time) for n in sorted(members)}


def queue_at_service(service: Facts, end: float, look_time: float) -> Queue:
    """Whoever is not served by the `end` of the run has waited at least until then."""
    visits = np.array([visit[1:3] for visit in service["visits"]], float).reshape(-1, 2)
    joined, served = visits[:, 0], np.nan_to_num(visits[:, 1], nan=np.inf)

    def length_at(times: Doubles) -> Integers:
        come, gone = (np.sort(each).searchsorted(times + _SAME_TIME) for each in (joined, served))
        lengths: Integers = come - gone
        return lengths

    looks = np.multiply(range(int(end / look_time + _SAME_TIME) + 1), look_time)
    return Queue(
        np.array([visit[0] for visit in service["visits"]], np.int64),
        np.minimum(served, end) - joined,
        np.trim_zeros(length_at(looks), "b"),
        int(length_at(joined).max(initial=0)),
    )


def _queue_of(looks: Mapping[int, Integers], look_time: float) -> Queue:
    lengths = np.zeros(max(each[-1] for each in looks.values()) + 1, np.int64)
    for each in looks.values():
        lengths[each] += 1
    waits = look_time * np.array([len(each) for each in looks.values()])
    return Queue(np.array(list(looks)), waits, lengths, int(lengths.max()))
