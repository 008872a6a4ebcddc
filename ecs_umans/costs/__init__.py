"""Steering as costs in velocity space (van Toll et al., I3D 2020).

A policy is a sum of cost functions, from `models/`, and an optimiser, from `optimisers/`, which
turns that sum into an acceleration.
"""

from typing import TYPE_CHECKING

from ecs_umans.costs.body import Build
from ecs_umans.costs.cost_function import CostFunction, cost_functions
from ecs_umans.costs.models.foe_avoidance import FOEAvoidance
from ecs_umans.costs.models.generic import Generic
from ecs_umans.costs.models.goal_reaching import GoalReachingForce
from ecs_umans.costs.models.karamouzas import Karamouzas
from ecs_umans.costs.models.moussaid import Moussaid
from ecs_umans.costs.models.orca import ORCA
from ecs_umans.costs.models.paris import Paris
from ecs_umans.costs.models.pledestrians import PLEdestrians
from ecs_umans.costs.models.power_law import PowerLaw
from ecs_umans.costs.models.random_function import RandomFunction
from ecs_umans.costs.models.rvo import RVO
from ecs_umans.costs.models.social_forces import SocialForcesAvoidance
from ecs_umans.costs.models.time_gap import TimeGap
from ecs_umans.costs.models.ttca_dca import TtcaDca
from ecs_umans.costs.models.van_toll import VanToll
from ecs_umans.costs.models.walking import Walking
from ecs_umans.costs.optimisers.gradient import GradientCosts
from ecs_umans.costs.optimisers.half_planes import HalfPlaneCosts
from ecs_umans.costs.optimisers.picking import SamplingOptimiser
from ecs_umans.costs.optimisers.sampling import SampledCosts
from ecs_umans.costs.optimisers.step_sum import StepCosts
from ecs_umans.costs.perception import intentions_of
from ecs_umans.costs.plain_functions import cost, force, gradient
from ecs_umans.declarations.attributes import attribute
from ecs_umans.declarations.lazy_exports import lazy_exports

if TYPE_CHECKING:
    from ecs_umans.sph import SPH, ContactForces_Helbing

__all__ = [
    "ORCA",
    "RVO",
    "SPH",
    "Build",
    "ContactForces_Helbing",
    "CostFunction",
    "FOEAvoidance",
    "Generic",
    "GoalReachingForce",
    "GradientCosts",
    "HalfPlaneCosts",
    "Karamouzas",
    "Moussaid",
    "PLEdestrians",
    "Paris",
    "PowerLaw",
    "RandomFunction",
    "SampledCosts",
    "SamplingOptimiser",
    "SocialForcesAvoidance",
    "StepCosts",
    "TimeGap",
    "TtcaDca",
    "VanToll",
    "Walking",
    "attribute",
    "cost",
    "cost_functions",
    "force",
    "gradient",
    "intentions_of",
]

# These are built on this package, as a user's would be.
__getattr__ = lazy_exports(__name__, {"sph": "SPH ContactForces_Helbing"})
