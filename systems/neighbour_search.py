"""Find the agents and edges within each agent's range."""

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import LANES, Buffer, Doubles, Indices, Integers, Mask, Records
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.lanes import lane_count
from ecs_umans.compiled.workers import Block, Workers, largest
from ecs_umans.components import Identity, Kinematics, Neighbourhood, Policy, Position
from ecs_umans.ecs import Clock, Columns, Phase, System
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.errors import RunError
from ecs_umans.geometry.edge_tree import NO_CLEARING, EdgeTree, edges_near
from ecs_umans.geometry.torus import Torus, image_shifts, wrap
from ecs_umans.limits import LARGEST_NUMBER
from ecs_umans.neighbours.cell_grid import (
    BODY,
    SHORTEST_REACH,
    CellGrid,
    CellSorter,
    others_within,
    rows_around,
    span,
)
from ecs_umans.neighbours.line_of_sight import forget_the_hidden
from ecs_umans.neighbours.neighbourhood import NO_POLICY, PATCH, SENSE
from ecs_umans.resources.policies import Policies
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.policy import no_such_policy

_USUAL_PATCHES = 16


class Lists(NamedTuple):
    """Each block of agents fills its own part of these, which has equal room for every agent."""

    patches: Records
    edges: Indices


class NeighbourSearch(System):
    """Sort everyone into a cell grid, and list what each agent has in range."""

    phase = Phase.SENSE
    reads = (Identity, Position, Kinematics, Policy, Walls)
    writes = (Neighbourhood,)
    transient = ("_sorter", "_senses", "_bodies", "_images", "_patches", "_edges", "_room")

    def __init__(self) -> None:
        self._sorter = CellSorter()
        self._senses, self._bodies, self._images = Buffer(SENSE), Buffer(BODY), Buffer(BODY)
        self._patches, self._edges = Buffer(PATCH), Buffer(np.uint32)
        self._room = _USUAL_PATCHES, 0

    def process(self) -> None:
        world, count = self.world, len(self.world)
        walls, workers = world.resource(Walls), world.resource(Workers)

        senses, bodies = self._senses.shaped(count), self._bodies.shaped(count)
        largest_range, largest_radius = self._survey(senses, bodies, walls.torus)
        reach = max(largest_range, 2 * largest_radius, SHORTEST_REACH)  # contact is always found
        if walls.torus.width:
            bodies = self._with_images(bodies, walls.torus, reach)
        grid, tree = self._sorter.sort(bodies, reach, workers), walls.tree(reach)

        while True:  # a second time only if the lists have outgrown their room
            patch_room, edge_room = self._room
            lists = Lists(
                self._patches.shaped(count * patch_room), self._edges.shaped(count * edge_room)
            )
            arguments = senses, world.columns(Kinematics), grid, tree, lists
            patches, edges, *most = largest(workers.run(_fill_lists, count, *arguments))
            if patches <= patch_room and edges <= edge_room:
                break
            self._room = max(patch_room, 2 * patches), max(edge_room, 2 * edges)
        found = Neighbourhood(
            senses, grid, lists.patches, tree.edges, lists.edges, largest_radius, *most
        )
        if found.most_edges and (policies := world.resource(Policies)).walls_hide_people:
            workers.run(forget_the_hidden, count, found, policies.see_through_walls)
        world.set_resource(found)

    def _survey(self, senses: Records, bodies: Records, torus: Torus) -> tuple[float, float]:
        world, policies = self.world, self.world.resource(Policies)
        columns = world.columns
        agents = columns(Identity), columns(Position), columns(Kinematics), columns(Policy)
        arguments = *agents, world.has(Policy), policies.ids, policies.ranges, torus, senses, bodies
        bad_row, largest_range, largest_radius = largest(
            world.resource(Workers).run(_survey, len(world), *arguments)
        )
        if bad_row != NO_ROW:
            raise RunError(self._error(bad_row))
        return largest_range, largest_radius

    def _error(self, row: int) -> str:
        world, policy_ids = self.world, self.world.resource(Policies).ids.tolist()
        position, body = world.columns(Position)[row], world.columns(Kinematics)[row]
        message = (
            f"it is at ({position.x}, {position.y}) with radius {body.radius}, mass "
            f"{body.mass}, max_speed {body.max_speed} and max_acceleration "
            f"{body.max_acceleration}; check what made one of these infinite or negative"
            if (policy_id := world.columns(Policy)[row].id) in policy_ids
            or not world.has(Policy)[row]
            else no_such_policy(policy_id, policy_ids)
        )
        agent_id, step = world.columns(Identity)[row].id, world.resource(Clock).step
        return f"agent {agent_id} cannot make step {step}: {message}"

    def _with_images(self, bodies: Records, torus: Torus, reach: float) -> Records:
        images = self._images.shaped(_list_images(bodies, torus, reach, bodies[:0]))
        _list_images(bodies, torus, reach, images)
        return images


@kernel
def _survey(
    block: Block,
    identities: Columns[Identity],
    positions: Columns[Position],
    kinematics: Columns[Kinematics],
    policies: Columns[Policy],
    has_policy: Mask,
    policy_ids: Integers,
    ranges: Doubles,
    torus: Torus,
    senses: Records,
    bodies: Records,
) -> tuple[int, float, float]:
    """Note how each agent sees, and how it is seen. Stops at a row that makes no sense."""
    largest_range = largest_radius = 0.0
    for row in range(block.start, block.stop):
        position, agent, sense, body = positions[row], kinematics[row], senses[row], bodies[row]
        index = _index_of(policy_ids, policies[row].id) if has_policy[row] else NO_POLICY
        if (has_policy[row] and index == NO_POLICY) or not _is_sound(position, agent):
            return row, 0.0, 0.0
        sense.x, sense.y = wrap(position.x, torus.width), wrap(position.y, torus.height)
        sense.policy_index, sense.range = index, ranges[index] if has_policy[row] else 0.0
        body.x, body.y, body.vx, body.vy = sense.x, sense.y, agent.vx, agent.vy
        body.radius, body.row, body.id = agent.radius, row, identities[row].id
        largest_range = max(largest_range, sense.range)
        largest_radius = max(largest_radius, agent.radius)
    return NO_ROW, largest_range, largest_radius


@helper
def _is_sound(position: Position, body: Kinematics) -> bool:
    is_bounded = abs(position.x) + abs(position.y) + body.radius < 4 * LARGEST_NUMBER
    has_body = (body.radius > 0) & (body.mass > 0)
    return is_bounded & has_body & (body.max_speed >= 0) & (body.max_acceleration >= 0)


@helper
def _index_of(ascending: Integers, value: int) -> int:
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= value else (low, middle)
    return low if high > low and ascending[low] == value else NO_POLICY


@kernel
def _list_images(bodies: Records, torus: Torus, reach: float, images: Records) -> int:
    """Count the bodies with each copy that is seen across a seam, and list as many as fit."""
    count = 0
    for body in bodies:
        for i in image_shifts(body.x, body.x, torus.width, reach):
            for j in image_shifts(body.y, body.y, torus.height, reach):
                if count < len(images):
                    images[count] = body
                    images[count].x += i * torus.width
                    images[count].y += j * torus.height
                count += 1
    return count


@kernel
def _fill_lists(
    block: Block,
    senses: Records,
    kinematics: Columns[Kinematics],
    grid: CellGrid,
    tree: EdgeTree,
    lists: Lists,
) -> tuple[int, int, int, int]:
    """Returns the room that an agent needs for patches and for edges; then the most neighbours
    and the most edges that any has."""
    patch_room = len(lists.patches) // max(len(senses), 1)
    edge_room = len(lists.edges) // max(len(senses), 1)
    patches, edges = lists.patches[: block.stop * patch_room], lists.edges[: block.stop * edge_room]
    next_patch, next_edge = block.start * patch_room, block.start * edge_room
    most_neighbours = most_edges = 0
    clearing = NO_CLEARING

    for row in range(block.start, block.stop):
        sense = senses[row]
        sense.first_patch, sense.first_edge = next_patch, next_edge
        sense.patch_count, sense.neighbour_count = _list_patches(
            grid, sense, row, patches[next_patch:]
        )
        sense.has_twin = _has_twin(grid, sense, row)
        edge_range = max(sense.range, kinematics[row].radius)
        sense.edge_count, clearing = edges_near(
            tree, sense.x, sense.y, edge_range, clearing, edges[next_edge:]
        )
        next_patch, next_edge = next_patch + sense.patch_count, next_edge + sense.edge_count
        most_neighbours = max(most_neighbours, sense.neighbour_count)
        most_edges = max(most_edges, sense.edge_count)

    agents = max(block.stop - block.start, 1)
    patch_room = math.ceil((next_patch - block.start * patch_room) / agents)
    edge_room = math.ceil((next_edge - block.start * edge_room) / agents)
    return patch_room, edge_room, most_neighbours, most_edges


@helper
def _list_patches(grid: CellGrid, sense: Any, row: int, patches: Records) -> tuple[int, int]:
    """Count one agent's patches and neighbours, and list as many patches as fit."""
    x, y, within = sense.x, sense.y, sense.range
    count = neighbours = 0
    for cell_row in rows_around(grid, y, within):
        start, stop = span(grid, cell_row, x, y, within)
        for first in range(start, stop, LANES):
            mask = others_within(grid.bodies, first, stop, sense, row, within)
            if count < len(patches):
                patches[count].first, patches[count].mask = first, mask
            count += mask != 0  # or the next overwrites it, which is cheaper than a branch
            neighbours += lane_count(mask)
    return count, neighbours


@helper
def _has_twin(grid: CellGrid, sense: Any, row: int) -> bool:
    start, stop = span(grid, math.floor(sense.y * grid.rows_per_metre), sense.x, sense.y, 0.0)
    twins = 0
    for first in range(start, stop, LANES):
        twins |= others_within(grid.bodies, first, stop, sense, row, 0.0)
    return twins != 0
