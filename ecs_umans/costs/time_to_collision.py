"""Time to collision with everything nearby, for many velocities at once.

This sweep is where the sampled models spend their time. It is `disc_rate`, split in two. Take a
neighbour at the offset d with the velocity u, the reach R and gap = |d|² − R². For a velocity v:

    along  = d·(v − u) / gap
    across = d×(v − u) / (|d|·√gap)
    rate   = along + √(R²/|d|² · along² − across²)

`along` and `across` are linear in v. Their coefficients describe the *cone* of velocities that
hit the neighbour, and are worked out once. What is left for each velocity has no division.
"""

from ecs_umans.compiled.arrays import LANES, Floats
from ecs_umans.compiled.float32 import INFINITY, ZERO, f32, larger
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.lanes import (
    first_lanes,
    lane_count,
    lanes,
    larger_lanes,
    largest_lane,
    mask_of,
    pack,
    put,
    roots,
)
from ecs_umans.costs.perception import Agent, Nearby
from ecs_umans.geometry.collisions import edge_rate
from ecs_umans.geometry.edges import EdgeView, distance_to
from ecs_umans.geometry.vectors import Vector

_ROUNDING = f32(1e-4)  # m/s
_ALONG_X, _ALONG_Y, _ALONG_AT_U, _ACROSS_X, _ACROSS_Y, _ACROSS_AT_U, _OPENING = range(7)


@helper
def collision_rates(agent: Agent, nearby: Nearby, vx: Floats, vy: Floats, rates: Floats) -> None:
    """Fill `rates` with 1/TTC for each velocity: 0 if it hits nothing, ∞ if it touches now.

    The three arrays hold whole vectors.
    """
    if collision_rates_ahead(agent, nearby, vx, vy, rates, (ZERO, ZERO), INFINITY):
        for k in range(len(rates)):
            rates[k] = INFINITY


@helper
def collision_rates_ahead(
    agent: Agent,
    nearby: Nearby,
    vx: Floats,
    vy: Floats,
    rates: Floats,
    centre: Vector,
    horizon: float,
) -> bool:
    """The same, leaving out whatever the agent touches now. Returns whether it left any out.

    A collision after `horizon` seconds may be left out too. `centre` is roughly the middle of the
    velocities: the better it is, the more neighbours need no test.
    """
    for k in range(len(rates)):
        rates[k] = ZERO
    touches_wall = _sweep_edges(agent, nearby, vx, vy, rates)
    spread = _spread(vx[: len(rates)], vy, centre)
    count, touches_neighbour = _find_cones(nearby, centre, spread, horizon)

    cones = nearby.spare
    for first in range(0, len(rates), LANES):
        x, y, soonest = lanes(vx, first), lanes(vy, first), lanes(rates, first)
        for j in range(count):
            along = x * cones[_ALONG_X, j] - cones[_ALONG_AT_U, j] + y * cones[_ALONG_Y, j]
            across = y * cones[_ACROSS_Y, j] - cones[_ACROSS_AT_U, j] - x * cones[_ACROSS_X, j]
            rate = along + roots(along * along * cones[_OPENING, j] - across * across)
            soonest = larger_lanes(rate, soonest)  # a miss is NaN or negative
        put(soonest, rates, first)
    return touches_wall or touches_neighbour


@helper
def _spread(vx: Floats, vy: Floats, centre: Vector) -> float:
    """The radius of a disc around `centre` that holds all the velocities."""
    farthest = lanes(vx, 0) * ZERO
    for first in range(0, len(vx), LANES):
        x, y = lanes(vx, first) - centre[0], lanes(vy, first) - centre[1]
        farthest = larger_lanes(x * x + y * y, farthest)
    return largest_lane(roots(farthest)) + _ROUNDING


@helper
def _find_cones(nearby: Nearby, centre: Vector, spread: float, horizon: float) -> tuple[int, bool]:
    """Put those cones into `nearby.spare` that reach into a disc of velocities in time.

    Returns their number, and whether any neighbour touches the agent.
    """
    cones, count, touching = nearby.spare, 0, 0
    for first in range(0, nearby.neighbours, LANES):
        dx, dy, reach = lanes(nearby.dx, first), lanes(nearby.dy, first), lanes(nearby.reach, first)
        ux, uy = lanes(nearby.vx, first), lanes(nearby.vy, first)
        distance_squared = dx * dx + dy * dy
        gap = distance_squared - reach * reach
        touching |= mask_of(gap <= ZERO)

        # The cone's nearer side is `aside` / |d|² from the centre, and w is at most `fastest`.
        wx, wy = ux - centre[0], uy - centre[1]
        aside = larger_lanes(dx * wy - dy * wx, dy * wx - dx * wy) * roots(gap)
        aside = aside + (dx * wx + dy * wy) * reach
        fastest = roots(wx * wx + wy * wy) + spread
        kept = first_lanes(nearby.neighbours - first) & ~mask_of(gap <= ZERO)
        kept &= mask_of(aside <= distance_squared * spread)
        kept &= mask_of(roots(distance_squared) <= fastest * horizon + reach)

        along_x, along_y = dx / gap, dy / gap
        across_x, across_y = dy / roots(distance_squared * gap), dx / roots(distance_squared * gap)
        pack(along_x, kept, cones[_ALONG_X], count)
        pack(along_y, kept, cones[_ALONG_Y], count)
        pack(along_x * ux + along_y * uy, kept, cones[_ALONG_AT_U], count)
        pack(across_x, kept, cones[_ACROSS_X], count)
        pack(across_y, kept, cones[_ACROSS_Y], count)
        pack(across_y * uy - across_x * ux, kept, cones[_ACROSS_AT_U], count)
        pack(reach * reach / distance_squared, kept, cones[_OPENING], count)
        count += lane_count(kept)
    return count, touching != 0


@helper
def _sweep_edges(agent: Agent, nearby: Nearby, vx: Floats, vy: Floats, rates: Floats) -> bool:
    touching = False
    for stored in nearby.walls:
        # A copy: the compiler cannot tell that writing rates leaves the stored edge alone.
        edge = EdgeView(stored.along_x, stored.along_y, stored.first, stored.last, stored.side)
        if distance_to(edge) <= agent.radius:
            touching = True
            continue
        for k in range(len(rates)):
            rates[k] = larger(edge_rate(edge, agent.radius, vx[k], vy[k]), rates[k])
    return touching
