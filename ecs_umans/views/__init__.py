"""Pictures of scenarios and runs: plans, plots, the replay page and the terminal map.

matplotlib is slow to load, so it is imported only when a picture is made.
"""

from typing import TYPE_CHECKING

from ecs_umans.declarations.lazy_exports import lazy_exports
from ecs_umans.views.plotting import plot
from ecs_umans.views.replay import replay

if TYPE_CHECKING:
    from ecs_umans.views.plan import draw_plan

__all__ = ["draw_plan", "plot", "replay"]

__getattr__ = lazy_exports(__name__, {"views.plan": "draw_plan"})
