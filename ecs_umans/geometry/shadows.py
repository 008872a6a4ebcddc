"""What an edge hides from the point that it is seen from."""

from typing import Any

from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.lanes import mask_of
from ecs_umans.geometry.edges import EdgeView, point_on


@helper
def in_shadow(edge: EdgeView, x: Any, y: Any) -> int:
    """A mask of the lanes that lie beyond the edge, and between the rays through its ends."""
    if edge.side <= 0:  # the back of a wall, whose front casts the same shadow
        return 0
    (first_x, first_y), (last_x, last_y) = point_on(edge, edge.first), point_on(edge, edge.last)
    beyond = mask_of(x * edge.along_y - y * edge.along_x <= -edge.side)
    return beyond & mask_of(y * first_x <= x * first_y) & mask_of(x * last_y <= y * last_x)
