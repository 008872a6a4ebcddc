"""What a cost function gets to know about one agent.

Everything is relative to the agent, so it fits float32 even at map coordinates, and it is
copied side by side, so a loop over the neighbours can use vector instructions.
"""

from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Buffer, Floats, Records, padded, record_type
from ecs_umans.compiled.float32 import f32
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.random import random_key
from ecs_umans.components import Goal, Heading, Identity, Kinematics, Neighbourhood, Position
from ecs_umans.components.neighbourhood import edge_slice, neighbour_slice, offset_to
from ecs_umans.ecs import Columns
from ecs_umans.geometry.edges import EdgeView, distance_to, seen_from

_EDGE_VIEW = record_type(**dict.fromkeys(EdgeView._fields, np.float32))
_SHORTEST_ROW = 256  # keeps the scratch rows apart, like the guard after a Buffer


class Agent(NamedTuple):
    """The agent that is deciding."""

    vx: float
    vy: float
    preferred_vx: float
    preferred_vy: float
    goal_dx: float
    goal_dy: float
    """From the agent to its goal, in float64 because goals can be very far away."""
    radius: float
    mass: float
    preferred_speed: float
    max_speed: float
    delta_time: float
    relaxation_time: float
    """The policy's, but at least one step."""
    random_key: np.uint64
    """For `uniform_pair`. It differs for every seed, agent, step and cost function."""


class Nearby(NamedTuple):
    """What is within a cost function's range. The five arrays have an item for each neighbour."""

    dx: Floats
    dy: Floats
    """From the agent to the neighbour."""
    vx: Floats
    vy: Floats
    reach: Floats
    """The sum of the two radii: the distance at which the discs touch."""
    edges: Records
    """Each with the fields of an `EdgeView`."""


class Crowd(NamedTuple):
    """The state that all decisions of one step are made from."""

    identities: Columns[Identity]
    positions: Columns[Position]
    goals: Columns[Goal]
    headings: Columns[Heading]
    kinematics: Columns[Kinematics]
    neighbourhood: Neighbourhood
    delta_time: float
    step: int
    seed: int


class Outlook(NamedTuple):
    """How one cost function of one policy looks at the crowd."""

    range: float
    sees_walls: bool
    relaxation_time: float
    random_purpose: int


class Scratch(NamedTuple):
    """Each thread's memory for one agent's `Nearby`."""

    neighbours: Floats
    edges: Records


class ScratchMemory:
    def __init__(self) -> None:
        self._neighbours = Buffer(np.float32)
        self._edges = Buffer(_EDGE_VIEW)

    def sized(self, threads: int, most_neighbours: int, most_edges: int) -> Scratch:
        return Scratch(
            self._neighbours.shaped(threads, 5, padded(most_neighbours + _SHORTEST_ROW)),
            self._edges.shaped(threads, padded(most_edges + 1)),
        )


@helper
def agent_at(crowd: Crowd, row: int, outlook: Outlook) -> Agent:
    body, heading = crowd.kinematics[row], crowd.headings[row]
    return Agent(
        f32(body.vx),
        f32(body.vy),
        f32(heading.preferred_vx),
        f32(heading.preferred_vy),
        crowd.goals[row].x - crowd.positions[row].x,
        crowd.goals[row].y - crowd.positions[row].y,
        f32(body.radius),
        f32(body.mass),
        f32(body.preferred_speed),
        f32(body.max_speed),
        f32(crowd.delta_time),
        f32(outlook.relaxation_time),
        random_key(crowd.seed, crowd.identities[row].id, crowd.step, outlook.random_purpose),
    )


@helper
def nearby_at(crowd: Crowd, row: int, outlook: Outlook, scratch: Scratch, thread: int) -> Nearby:
    rows, edges = scratch.neighbours[thread], scratch.edges[thread]
    count = _gather_neighbours(crowd, row, outlook.range, rows) if outlook.range > 0 else 0
    edge_count = _gather_edges(crowd, row, outlook.range, edges) if outlook.sees_walls else 0
    return Nearby(
        rows[0][:count],
        rows[1][:count],
        rows[2][:count],
        rows[3][:count],
        rows[4][:count],
        edges[:edge_count],
    )


@helper
def _gather_neighbours(crowd: Crowd, row: int, within: float, rows: Floats) -> int:
    neighbourhood = crowd.neighbourhood
    x, y = neighbourhood.senses[row].x, neighbourhood.senses[row].y
    agent_id, radius = crowd.identities[row].id, f32(crowd.kinematics[row].radius)
    count = np.uint64(0)
    for index in neighbourhood.neighbour_lists[neighbour_slice(neighbourhood.senses[row])]:
        other = neighbourhood.grid.bodies[index]
        dx, dy = offset_to(other, x, y, agent_id)
        rows[0, count], rows[1, count] = dx, dy
        rows[2, count], rows[3, count] = other.vx, other.vy
        rows[4, count] = radius + other.radius
        count += np.uint64(dx * dx + dy * dy <= within * within)  # or the next overwrites it
    return int(np.int64(count))


@helper
def _gather_edges(crowd: Crowd, row: int, within: float, edges: Records) -> int:
    sense = crowd.neighbourhood.senses[row]
    count = 0
    for index in crowd.neighbourhood.edge_lists[edge_slice(sense)]:
        view = seen_from(crowd.neighbourhood.edges[index], sense.x, sense.y)
        if distance_to(view) <= within:
            edge = edges[count]
            edge.along_x, edge.along_y, edge.first, edge.last, edge.side = view
            count += 1
    return count
