"""Question a simulation: what each system did, why an agent decided so, and what went wrong."""

from ecs_umans.inspection.explanation import Explanation, Influence, Share, explain
from ecs_umans.inspection.trace import Effect, trace
from ecs_umans.systems.diagnosis import Diagnosis, Finding

__all__ = [
    "Diagnosis",
    "Effect",
    "Explanation",
    "Finding",
    "Influence",
    "Share",
    "explain",
    "trace",
]
