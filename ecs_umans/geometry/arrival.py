"""When an agent counts as being at its goal."""

from typing import Any

import numpy as np

from ecs_umans.compiled.jit import helper


@helper
def is_at_goal(dx: Any, dy: Any, radius: Any) -> Any:
    """Whether a goal at this offset is within the agent's disc. It takes numbers or arrays."""
    return np.sqrt(dx * dx + dy * dy) <= radius
