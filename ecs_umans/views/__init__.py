"""Pictures of runs: plots, the replay page and the terminal map.

matplotlib is slow to load, so each function imports it when it is called.
"""

from ecs_umans.views.plotting import plot
from ecs_umans.views.replay import replay

__all__ = ["plot", "replay"]
