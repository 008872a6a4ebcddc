"""Which optimiser serves a policy's `OptimizationMethod`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ecs_umans.costs.cost_function import forms_of
from ecs_umans.costs.optimisers.gradient import ForceMinimum, GradientDescent
from ecs_umans.costs.optimisers.half_planes import HalfPlaneMinimum
from ecs_umans.costs.optimisers.optimiser import OWN_OPTIMISERS, Optimiser
from ecs_umans.costs.optimisers.sampling import Sampling
from ecs_umans.costs.optimisers.step_sum import Part, StepSum

if TYPE_CHECKING:
    from ecs_umans.specs.policy import PolicySpec


def optimiser_for(
    policy: "PolicySpec", delta_time: float, steps_per_decision: int = 1
) -> Optimiser[Any]:
    """`delta_time` is that of the simulation's steps, which may be finer than a decision's."""
    if steps_per_decision == 1 and not hasattr(policy, "steps"):
        return _by_method(policy, delta_time)
    parts = []
    for step in getattr(policy, "steps", [policy]):
        every = 1 if getattr(step, "delta_time", "") == "fine" else steps_per_decision
        parts.append(Part(_by_method(step, every * delta_time), every > 1, not step.acts_at_goal))
    return StepSum(parts, delta_time, steps_per_decision)


def _by_method(policy: "PolicySpec", delta_time: float) -> Optimiser[Any]:
    if policy.optimisation_method == "gradient":
        return GradientDescent(policy, delta_time)
    if policy.optimisation_method == "sampling":
        return Sampling(policy, delta_time)

    if policy.optimisation_method != "global":
        own: Optimiser[Any] = OWN_OPTIMISERS.classes()[policy.optimisation_method](
            policy, delta_time
        )
        return own

    # "global": the exact minimum where there is a formula for it, or else a search of every speed.
    match policy.active_cost_functions:
        case [only] if "half_planes" in forms_of(type(only)):
            return HalfPlaneMinimum(policy, delta_time)
        case [only] if "cost" not in forms_of(type(only)):
            return ForceMinimum(policy, delta_time)
    everywhere = replace(
        policy,
        sampling_type="regular",
        sampling_base="zero",
        sampling_base_direction="unit",
        sampling_radius="maximum speed",
        sampling_angle=360,
        angle_samples=36,
        speed_samples=11,
        include_base_as_sample=True,
    )
    return Sampling(everywhere, delta_time)
