"""Follow the road map, with a look around now and then.

Every step an agent only heads for its *aim*. A few times a second it looks whether the next
waypoint has come into sight, or whether it has been pushed out of sight of its own. Every few
seconds it searches anew, since the crowd may have carried it to a better way. Before a closed door
and in a zone, where a step aside can change the best way, it searches at every look.
"""

import math
from typing import Any

from ecs_umans.compiled.arrays import Doubles, Integers, Records
from ecs_umans.compiled.float32 import clamp
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block
from ecs_umans.components import Goal, Heading, Identity, Kinematics
from ecs_umans.components.route import NO_PLACE, UNPLANNED, Route
from ecs_umans.costs.body import passing_radius
from ecs_umans.ecs import Columns
from ecs_umans.geometry.vectors import dot, length, unit
from ecs_umans.navigation.corners import DOOR_WIDTH
from ecs_umans.navigation.looking_around import Scratch
from ecs_umans.navigation.sight import CLOSED_DOOR, NO_EDGE, Way, blocker
from ecs_umans.navigation.tolls import toll_on
from ecs_umans.navigation.ways import (
    NO_WAY,
    STRAIGHT,
    Graph,
    Ways,
    best_way,
    by_way_of,
    skip_ahead,
    straight_to,
    ways_to,
)
from ecs_umans.neighbours.neighbour_lists import NO_POLICY

UNSEARCHED = -3

_LOOK_EVERY, _LOOKS_PER_SEARCH = 0.4, 10  # seconds, and a count
_NEARLY_THERE = 0.15  # metres from the aim after a step, within which an agent looks in every step
_ON_TOP = 0.05  # metres
_CROWDED = 0.6  # people per m², at which a stream takes the full width


@kernel
def find_unplanned(
    routed: Integers,
    goals: Columns[Goal],
    kinematics: Columns[Kinematics],
    senses: Records,
    builds: Doubles,
    routes: Columns[Route],
    rows: Integers,
) -> int:
    """List those with a new goal, place or size."""
    count = 0
    for row in routed:
        route, goal, radius = routes[row], goals[row], kinematics[row].radius
        policy = senses[row].policy_index
        if policy != NO_POLICY:
            radius = passing_radius(builds[policy, 0] > 0, builds[policy, 1], radius)
        clearance = clearance_for(radius)
        if goal.x != route.goal_x or goal.y != route.goal_y or clearance != route.clearance:
            route.goal_x, route.goal_y, route.clearance = goal.x, goal.y, clearance
            route.destination = UNPLANNED
        if route.destination == UNPLANNED:
            route.waypoint, route.is_there, rows[count] = UNSEARCHED, False, row
            count += 1
    return count


@helper
def clearance_for(radius: float) -> float:
    """Rounded down to 2 cm, so that few maps serve all sizes."""
    return max(math.floor(radius * 50 + 1e-9), 0.5) / 50


@kernel
def steer(
    block: Block,
    graph: Graph,
    scratch: Scratch,
    identities: Columns[Identity],
    kinematics: Columns[Kinematics],
    senses: Records,
    routes: Columns[Route],
    headings: Columns[Heading],
    step: int,
    delta_time: float,
) -> None:
    steps_per_look = max(1, int(_LOOK_EVERY / delta_time))
    for row in range(block.start, block.stop):
        route, sense, body, heading = routes[row], senses[row], kinematics[row], headings[row]
        if route.clearance != graph.around.clearance:
            continue
        wants_to_stand = (
            route.place == NO_PLACE and heading.preferred_vx == 0 and heading.preferred_vy == 0
        )
        if route.is_waiting or (wants_to_stand and route.waypoint == STRAIGHT):
            heading.preferred_vx = heading.preferred_vy = 0.0
            continue

        looks, remainder = divmod(step + identities[row].id, steps_per_look)
        distance = length(route.aim_x - sense.x, route.aim_y - sense.y)
        if (
            remainder == 0
            or distance < _NEARLY_THERE + body.preferred_speed * delta_time
            or route.waypoint == UNSEARCHED
        ):
            ways = ways_to(graph, route.destination)
            searches = remainder == 0 and looks % _LOOKS_PER_SEARCH == 0
            _look(ways, route, sense, searches, scratch, block.thread)
            distance = length(route.aim_x - sense.x, route.aim_y - sense.y)
            if route.place != NO_PLACE:
                reach = max(_ON_TOP, length(body.vx, body.vy) * delta_time)
                route.is_there = _is_there(ways, route, sense, reach)
        speed = 0.0 if route.waypoint == NO_WAY else body.preferred_speed
        ahead_x, ahead_y = unit(route.aim_x - sense.x, route.aim_y - sense.y)
        heading.preferred_vx, heading.preferred_vy = speed * ahead_x, speed * ahead_y
        heading.way_left = distance + route.beyond


@helper
def _look(
    ways: Ways, route: Route, sense: Any, searches: bool, scratch: Scratch, thread: int
) -> None:
    x, y, waypoint, distance = sense.x, sense.y, route.waypoint, math.inf
    if waypoint >= len(ways.waypoints) or (waypoint >= 0 and ways.distances[waypoint] == math.inf):
        waypoint = UNSEARCHED  # it is from a checkpoint that was made with other waypoints
    if waypoint >= 0:
        successor, here = int(ways.successors[waypoint]), ways.waypoints[waypoint]
        distance, onward = by_way_of(ways, waypoint, x, y), by_way_of(ways, successor, x, y)
        aside_x, aside_y, swings_wide = _lane(here, sense)
        lane = Way(x, y, here.x + aside_x - x, here.y + aside_y - y)
        if (
            swings_wide
            and distance < CLOSED_DOOR
            and blocker(ways.around, lane, NO_EDGE) == NO_EDGE
        ):
            searches = False
        elif onward <= distance + _ON_TOP or (
            length(here.x - x, here.y - y) < _ON_TOP and distance < math.inf
        ):
            waypoint, distance = successor, min(onward, distance)
            searches = searches and onward < math.inf
            if ways.part.is_large:
                distance, waypoint = skip_ahead(ways, x, y, distance, waypoint)
    elif waypoint == STRAIGHT:
        distance = by_way_of(ways, STRAIGHT, x, y)
    if (
        searches
        or (distance == math.inf and route.waypoint != NO_WAY)
        or CLOSED_DOOR < distance < math.inf
        or _delay(ways, Way(x, y, route.aim_x - x, route.aim_y - y)) > 0
    ):
        _, better = best_way(ways, x, y, distance - _ON_TOP, scratch, thread)
        if (
            better != NO_WAY or waypoint == UNSEARCHED
        ):  # or else it is wedged in, and goes on as it was
            waypoint = better

    route.waypoint = waypoint
    if waypoint >= 0:
        _aim_beside(ways, route, sense)
    elif waypoint == STRAIGHT:
        found, aim, _ = straight_to(ways, x, y, math.inf)
        if found < math.inf:
            route.aim_x, route.aim_y = aim
            route.beyond = _delay(ways, Way(x, y, aim[0] - x, aim[1] - y))


@helper
def _lane(at: Any, sense: Any) -> tuple[float, float, bool]:
    """Alone, an agent cuts the corner. In a crowd it keeps its own distance from the wall, or a
    whole stream would squeeze through one spot.

    Returns its aim's offset from the waypoint, and whether it is to swing wide before it turns.
    """
    near_x, near_y, far_x, far_y = at.first_x, at.first_y, at.second_x, at.second_y
    dx, dy = sense.x - at.x, sense.y - at.y
    if dot(dx, dy, far_x, far_y) >= dot(dx, dy, near_x, near_y):
        near_x, near_y, far_x, far_y = far_x, far_y, near_x, near_y
    crowding = min(1.0, sense.neighbour_count / (math.pi * max(sense.range, 1.0) ** 2 * _CROWDED))
    aside = crowding * clamp(dot(dx, dy, near_x, near_y), 0.0, at.width)
    beyond = max(0.0, aside - DOOR_WIDTH) * (1 - dot(near_x, near_y, far_x, far_y))
    swings_wide = beyond > 0 and dot(dx, dy, far_x, far_y) < beyond - 1
    return aside * near_x + beyond * far_x, aside * near_y + beyond * far_y, swings_wide


@helper
def _aim_beside(ways: Ways, route: Route, sense: Any) -> None:
    at = ways.waypoints[route.waypoint]
    aside_x, aside_y, _ = _lane(at, sense)
    way = Way(sense.x, sense.y, at.x + aside_x - sense.x, at.y + aside_y - sense.y)
    if (aside_x or aside_y) and (
        length(way.dx, way.dy) < _ON_TOP or blocker(ways.around, way, NO_EDGE) != NO_EDGE
    ):
        aside_x = aside_y = 0.0
    route.aim_x, route.aim_y = at.x + aside_x, at.y + aside_y
    delay = _delay(ways, Way(sense.x, sense.y, at.x - sense.x, at.y - sense.y))
    route.beyond = ways.distances[route.waypoint] % CLOSED_DOOR + delay


@helper
def _delay(ways: Ways, way: Way) -> float:
    """The metres that zones add."""
    toll = toll_on(ways.tolls, way, ways.around.clearance)
    return toll % CLOSED_DOOR if 0 < toll < math.inf else 0.0


@helper
def _is_there(ways: Ways, route: Route, sense: Any, reach: float) -> bool:
    """Within the outline, or about to cross it."""
    x, y, is_inside = sense.x, sense.y, False
    for side in ways.sides:
        if (side.y > y) != (side.end_y > y):
            is_inside ^= x < side.x + (y - side.y) / side.dy * side.dx
    distance = length(route.aim_x - x, route.aim_y - y)
    is_near = distance <= reach
    return is_inside or (
        is_near
        and route.waypoint == STRAIGHT
        and toll_on(ways.tolls, Way(x, y, route.aim_x - x, route.aim_y - y), ways.around.clearance)
        < CLOSED_DOOR
    )
