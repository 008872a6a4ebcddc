"""Find the agents and edges within each agent's range."""

import math

import numpy as np

from ecs_umans.attributes import LARGEST_NUMBER
from ecs_umans.compiled.arrays import Buffer, Doubles, Indices, Integers, Records
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import MEDIUM, Block, Workers
from ecs_umans.components import Identity, Kinematics, Neighbourhood, Policy, Position
from ecs_umans.components.neighbourhood import SENSE
from ecs_umans.costs.policies import Policies, no_such_policy
from ecs_umans.ecs import Clock, Columns, Phase, System
from ecs_umans.errors import RunError
from ecs_umans.geometry.cell_grid import BODY, CellGrid, CellSorter, rows_around, span
from ecs_umans.geometry.edge_tree import EdgeTree, edges_near
from ecs_umans.geometry.torus import Torus, image_shifts, wrap
from ecs_umans.geometry.walls import Walls

_SHORTEST_REACH = 0.1  # metres; finer cells would only be emptier
_NO_ROW = -1


class NeighbourSearch(System):
    """Sort everyone into a cell grid, make room for each agent's lists, and fill them."""

    phase = Phase.SENSE
    reads = (Identity, Position, Kinematics, Policy, Walls)
    writes = (Neighbourhood,)

    def __init__(self) -> None:
        self._sorter = CellSorter()
        self._senses = Buffer(SENSE)
        self._bodies = Buffer(BODY)
        self._neighbour_lists = Buffer(np.uint32)
        self._edge_lists = Buffer(np.uint32)

    def process(self) -> None:
        world, count = self.world, len(self.world)
        walls, workers = world.resource(Walls), world.resource(Workers)
        kinematics = world.columns(Kinematics)

        senses = self._senses.shaped(count)
        largest_range, largest_radius = self._survey(senses, walls.torus)
        reach = max(largest_range, 2 * largest_radius, _SHORTEST_REACH)  # contact is always found
        grid = self._sorter.sort(self._list_bodies(senses, walls.torus, reach), reach)
        tree = walls.tree(reach)

        workers.run(_count_candidates, count, 4 * MEDIUM, senses, kinematics, grid, tree)
        neighbour_total, edge_total = _lay_out(senses)
        neighbours = self._neighbour_lists.shaped(neighbour_total)
        edges = self._edge_lists.shaped(edge_total)
        workers.run(_fill_lists, count, MEDIUM, senses, kinematics, grid, tree, neighbours, edges)
        world.set_resource(
            Neighbourhood(senses, grid, neighbours, tree.edges, edges, largest_radius)
        )

    def _survey(self, senses: Records, torus: Torus) -> tuple[float, float]:
        world, policies = self.world, self.world.resource(Policies)
        agents = world.columns(Position), world.columns(Kinematics), world.columns(Policy)
        bad_row, largest_range, largest_radius = _survey(
            *agents, policies.ids, policies.ranges, torus, senses
        )
        if bad_row != _NO_ROW:
            position, body, policy = agents[0][bad_row], agents[1][bad_row], agents[2][bad_row]
            fault = (
                f"it is at ({position.x}, {position.y}) with radius {body.radius}, mass "
                f"{body.mass}, max_speed {body.max_speed} and max_acceleration "
                f"{body.max_acceleration}; check what made one of these infinite or negative"
                if policy.id in policies.ids
                else no_such_policy(policy.id, policies.ids.tolist())
            )
            agent_id, step = world.columns(Identity)[bad_row].id, world.resource(Clock).step
            raise RunError(f"agent {agent_id} cannot make step {step}: {fault}")
        return largest_range, largest_radius

    def _list_bodies(self, senses: Records, torus: Torus, reach: float) -> Records:
        agents = senses, self.world.columns(Identity), self.world.columns(Kinematics)
        count = _count_images(senses, torus, reach) if torus.width else len(senses)
        bodies = self._bodies.shaped(count)
        _list_images(*agents, torus, reach, bodies)
        return bodies


@kernel
def _survey(
    positions: Columns[Position],
    kinematics: Columns[Kinematics],
    policies: Columns[Policy],
    policy_ids: Integers,
    ranges: Doubles,
    torus: Torus,
    senses: Records,
) -> tuple[int, float, float]:
    """Note where each agent looks from, and how far. Stops at a row that makes no sense."""
    largest_range = largest_radius = 0.0
    for row in range(len(senses)):
        position, radius, sense = positions[row], kinematics[row].radius, senses[row]
        index = _index_of(policy_ids, policies[row].id)
        if index < 0 or not _is_sound(position, kinematics[row]):
            return row, math.nan, math.nan
        sense.x, sense.y = wrap(position.x, torus.width), wrap(position.y, torus.height)
        sense.policy_index, sense.range = index, ranges[index]
        largest_range, largest_radius = max(largest_range, sense.range), max(largest_radius, radius)
    return _NO_ROW, largest_range, largest_radius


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
    return low if high > low and ascending[low] == value else -1


@kernel
def _count_images(senses: Records, torus: Torus, reach: float) -> int:
    count = 0
    for sense in senses:
        across = len(image_shifts(sense.x, sense.x, torus.width, reach))
        count += across * len(image_shifts(sense.y, sense.y, torus.height, reach))
    return count


@kernel
def _list_images(
    senses: Records,
    identities: Columns[Identity],
    kinematics: Columns[Kinematics],
    torus: Torus,
    reach: float,
    bodies: Records,
) -> None:
    """A body for each agent, and for each of its images that someone could see across a seam."""
    count = 0
    for row in range(len(senses)):
        sense, agent = senses[row], kinematics[row]
        for i in image_shifts(sense.x, sense.x, torus.width, reach):
            for j in image_shifts(sense.y, sense.y, torus.height, reach):
                body = bodies[count]
                body.x, body.y = sense.x + i * torus.width, sense.y + j * torus.height
                body.vx, body.vy, body.radius = agent.vx, agent.vy, agent.radius
                body.row, body.id = row, identities[row].id
                count += 1


@kernel
def _count_candidates(
    block: Block, senses: Records, kinematics: Columns[Kinematics], grid: CellGrid, tree: EdgeTree
) -> None:
    """The bodies in the cells around an agent are a cheap upper bound on its neighbours."""
    for row in range(block.start, block.stop):
        sense = senses[row]
        candidates = 0
        for cell_row in rows_around(grid, sense.y, sense.range):
            candidates += len(span(grid, cell_row, sense.x, sense.y, sense.range))
        sense.neighbour_count = candidates
        edge_range = max(sense.range, kinematics[row].radius)
        sense.edge_count = edges_near(tree, sense.x, sense.y, edge_range, grid.starts[:0])


@kernel
def _lay_out(senses: Records) -> tuple[int, int]:
    neighbour_total = edge_total = 0
    for sense in senses:
        sense.first_neighbour, sense.first_edge = neighbour_total, edge_total
        neighbour_total += sense.neighbour_count
        edge_total += sense.edge_count
    return neighbour_total, edge_total


@kernel
def _fill_lists(
    block: Block,
    senses: Records,
    kinematics: Columns[Kinematics],
    grid: CellGrid,
    tree: EdgeTree,
    neighbour_lists: Indices,
    edge_lists: Indices,
) -> None:
    for row in range(block.start, block.stop):
        sense = senses[row]
        x, y, within = sense.x, sense.y, sense.range
        neighbours, count = neighbour_lists[sense.first_neighbour :], np.uint64(0)
        for cell_row in rows_around(grid, y, within):
            for index in span(grid, cell_row, x, y, within):
                other = grid.bodies[np.uint64(index)]
                in_range = (other.x - x) ** 2 + (other.y - y) ** 2 <= within**2
                # Write always and advance sometimes: a branch here would often be mispredicted.
                neighbours[count] = index
                count += np.uint64(in_range & (other.row != row))
        sense.neighbour_count = count
        if sense.edge_count:
            edge_range = max(within, kinematics[row].radius)
            edges_near(tree, x, y, edge_range, edge_lists[sense.first_edge :])
