"""Scenario files: from XML to the frozen settings of `specs`, and back."""

from ecs_umans.scenario.catalogue import shipped_policies, shipped_scenarios
from ecs_umans.scenario.parameters import with_settings
from ecs_umans.scenario.reader import load_outputs, load_policies, load_policy, load_scenario
from ecs_umans.scenario.writer import save_policies, save_scenario

__all__ = [
    "load_outputs",
    "load_policies",
    "load_policy",
    "load_scenario",
    "save_policies",
    "save_scenario",
    "shipped_policies",
    "shipped_scenarios",
    "with_settings",
]
