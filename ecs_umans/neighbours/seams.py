"""Let people see each other where a flight meets a floor."""

import numpy as np

from ecs_umans.compiled.arrays import Buffer, Indices, Records
from ecs_umans.compiled.jit import kernel
from ecs_umans.errors import InputError
from ecs_umans.geometry.edge_tree import NO_CLEARING, EdgeTree, edges_near
from ecs_umans.geometry.edges import seen_from
from ecs_umans.geometry.layers import LONGEST_REACH, Layers

_ROUNDING = 1e-6  # metres


def with_ghosts(bodies: Records, layers: Layers, reach: float, memory: Buffer) -> Records:
    """The bodies on the sheet, and a copy of each on any layer that sees it across a seam."""
    if reach > LONGEST_REACH:
        raise InputError(
            f"in a building a range or radius may be at most {LONGEST_REACH:g} m, not {reach:g}"
        )
    seams, near = layers.seam_tree, np.empty(len(layers.seams), np.uint32)
    listed = memory.shaped(2 * len(bodies))
    while (count := _list_with_ghosts(bodies, seams, reach, near, listed)) > len(listed):
        listed = memory.shaped(count)
    return listed[:count]


@kernel
def _list_with_ghosts(
    bodies: Records, seams: EdgeTree, reach: float, near: Indices, listed: Records
) -> int:
    """Count them, and list as many as fit."""
    count, clearing = len(bodies), NO_CLEARING
    for row, body in enumerate(bodies):
        listed[row] = body
        found, clearing = edges_near(seams, body.x, body.y, reach, clearing, near)
        for index in near[:found]:
            seam = seams.edges[index]
            if -_ROUNDING <= seen_from(seam, body.x, body.y).side <= seam.depth:
                if count < len(listed):
                    listed[count] = body
                    listed[count].x += seam.shift
                count += 1
    return count
