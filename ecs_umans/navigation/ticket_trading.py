"""People trade tickets, so that each has the spot that is nearest.

A crowd does so as it joins some queues all at once: any order is fair then, and otherwise they
would have to cross each other's files. So do a few who have got in each other's way at a gate.
"""

import math

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.components import Group
from ecs_umans.components.itinerary import Itinerary
from ecs_umans.components.route import UNPLANNED, Route
from ecs_umans.components.ticket import Ticket
from ecs_umans.ecs import World
from ecs_umans.navigation.service_points import ServicePoints, is_in_sight, spots_of_all
from ecs_umans.resources.sheet import sheet_points

_MOST_AT_ONCE = 500  # since the time grows with the cube
_OUT_OF_SIGHT = 1e3  # m²; the cost of keeping a spot that is behind a wall


def trade_tickets(world: World, traders: Integers) -> Integers:
    """Among those who are on the same leg of a journey. Returns those who have another now."""
    spots, takers = np.empty((len(world), 2)), []
    holders, spots_held, *_ = spots_of_all(world)
    spots[holders], legs = spots_held, world.columns(Itinerary)["leg"][traders]
    for leg in np.unique(legs):
        alike = traders[legs == leg]
        for rows in np.split(alike, range(_MOST_AT_ONCE, len(alike), _MOST_AT_ONCE)):
            givers = rows[_best_trade(world, rows, spots[rows])]
            takers.append(rows[rows != givers])
            _hand_over(world, takers[-1], givers[rows != givers])
    return np.concatenate(takers)


def _best_trade(world: World, rows: Integers, spots: Doubles) -> Integers:
    """Whose ticket each takes. With the least sum of squared distances, nobody has to overtake."""
    from scipy.optimize import linear_sum_assignment  # scipy is slow to load

    starts, ends = np.broadcast_arrays(sheet_points(world, rows)[:, None], spots)
    costs, places = np.square(ends - starts).sum(axis=2), world.columns(Ticket)["place"][rows]
    is_allowed = is_in_sight(world, starts.reshape(-1, 2), ends.reshape(-1, 2)).reshape(costs.shape)
    is_allowed &= (places[:, None] == places) | ~world.has(Group)[rows, None]
    penalties = np.where(is_allowed, 0, np.where(np.eye(len(rows)), _OUT_OF_SIGHT, math.inf))
    givers: Integers = linear_sum_assignment(costs + penalties)[1]
    return givers


def _hand_over(world: World, takers: Integers, givers: Integers) -> None:
    """Each keeps the time at which they joined. A service that had begun begins anew."""
    tickets, routes = world.columns(Ticket), world.columns(Route)
    desks = world.resource(ServicePoints).desks

    def visits_of(rows: Integers) -> list[list[object]]:
        return [desks[p].state.visits[n] for p, n in tickets[rows][["place", "visit"]].tolist()]

    own = [visit[:2] for visit in visits_of(takers)]
    for visit, who_and_when in zip(visits_of(givers), own, strict=True):
        visit[:] = *who_and_when, None, None
    tickets[takers] = tickets[givers]
    tickets["ends_at"][takers] = tickets["least_way"][takers] = math.inf
    moved = takers[routes["place"][takers] != tickets["place"][takers]]
    routes["place"][moved], routes["destination"][moved] = tickets["place"][moved], UNPLANNED
    routes["is_there"][moved] = False
