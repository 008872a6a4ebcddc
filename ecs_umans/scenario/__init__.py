"""Scenarios: from XML to frozen, checked dataclasses, and back."""

from ecs_umans.scenario.catalogue import shipped_policies, shipped_scenarios
from ecs_umans.scenario.parameters import with_settings
from ecs_umans.scenario.reader import load_outputs, load_policies, load_policy, load_scenario
from ecs_umans.scenario.scenario import Scenario
from ecs_umans.scenario.system_spec import SystemSpec
from ecs_umans.scenario.worlds import InfiniteWorld, PlanarWorld, ToricWorld
from ecs_umans.scenario.writer import save_policies, save_scenario

__all__ = [
    "InfiniteWorld",
    "PlanarWorld",
    "Scenario",
    "SystemSpec",
    "ToricWorld",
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
