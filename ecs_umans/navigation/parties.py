"""Who goes with whom. A *party* is those members of a `Group` who are on the same journey."""

import zlib
from collections.abc import Iterator

import numpy as np

from ecs_umans.compiled.arrays import Integers, Mask
from ecs_umans.components import Group, Identity, Kinematics, Layer
from ecs_umans.components.itinerary import Itinerary
from ecs_umans.components.next_seam import NextSeam
from ecs_umans.components.route import NO_PLACE, UNPLANNED, Route
from ecs_umans.components.ticket import Ticket
from ecs_umans.ecs import World
from ecs_umans.resources.random_numbers import Seed
from ecs_umans.resources.walls import Walls


def party_numbers(world: World, rows: Integers) -> Integers:
    """From 0, for members of groups."""
    groups = np.unique(world.columns(Group)["number"][rows], return_inverse=True)[1]
    journeys = world.columns(Itinerary)["last_leg"][rows] + 1
    keys = groups * (journeys.max(initial=0) + 1) + journeys
    numbers: Integers = np.unique(keys, return_inverse=True)[1]
    return numbers


def leaders_of(world: World, rows: Integers, alike: Integers) -> Integers:
    """For each, the row of the one who chooses for those of its party with the same number in
    `alike`. That is the widest, since the others fit wherever it does."""
    ids, radii = world.columns(Identity)["id"][rows], world.columns(Kinematics)["radius"][rows]
    order = np.lexsort((ids, -radii, alike, parties := party_numbers(world, rows)))
    is_first = (np.diff(parties[order], prepend=-1) != 0) | (np.diff(alike[order], prepend=0) != 0)
    leaders = np.empty_like(rows)
    leaders[order] = rows[order][is_first][is_first.cumsum() - 1]
    return leaders


def is_committed(world: World, rows: Integers) -> Mask:
    """For each, whether one of its party has joined a queue, or is on another leg."""
    legs, parties = world.columns(Itinerary)["leg"][rows], party_numbers(world, rows)
    is_apart = legs != world.columns(Itinerary)["leg"][leaders_of(world, rows, 0 * rows)]
    return np.bincount(parties, is_apart | world.has(Ticket)[rows])[parties] > 0


def is_on_two_layers(world: World) -> Mask:
    """For every row, whether some of its party have taken a flight, so that it has to follow."""
    is_split = np.zeros(len(world), np.bool_)
    if len(rows := world.query(Group, Itinerary)):
        layers, leaders = world.columns(Layer)["number"], leaders_of(world, rows, 0 * rows)
        is_split[rows] = np.isin(leaders, leaders[layers[rows] != layers[leaders]])
    return is_split


def keep_to_one_stair(world: World) -> None:
    """For StairChoice: those of a party who are on one floor head for the same flight."""
    if not len(rows := world.query(Group, Itinerary)):
        return
    nexts, routes = world.columns(NextSeam), world.columns(Route)
    layers, floors = world.columns(Layer)["number"], len(world.resource(Walls).layers.floors)
    rows = rows[(routes["place"][rows] != NO_PLACE) & (layers[rows] < floors)]
    leaders = leaders_of(world, rows, routes["place"][rows] * floors + layers[rows])
    routes["destination"][rows[nexts["number"][rows] != nexts["number"][leaders]]] = UNPLANNED
    for field in "number", "further":
        nexts[field][rows] = nexts[field][leaders]


def shared_draw(world: World, row: int, purpose: str) -> float:
    """A random number in [0, 1) that is the same for a whole group on one leg."""
    number, leg = int(world.columns(Group)[row].number), world.columns(Itinerary)[row].leg
    seeds = world.resource(Seed).value, number % 2**64, leg, zlib.crc32(purpose.encode())
    return np.random.default_rng(seeds).random()


def groups_and_legs(world: World, rows: Integers) -> Iterator[tuple[int, int]]:
    numbers, legs = world.columns(Group)["number"][rows], world.columns(Itinerary)["leg"][rows]
    return zip(numbers.tolist(), legs.tolist(), strict=True)
