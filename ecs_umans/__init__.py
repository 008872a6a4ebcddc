"""A crowd simulator that runs UMANS scenarios on a compiled entity-component-system engine.

Components are in `ecs_umans.components`, systems in `ecs_umans.systems`, cost functions in
`ecs_umans.costs`, measurements in `ecs_umans.processors`, questions to a run in
`ecs_umans.inspection`, pictures in `ecs_umans.views` and many runs in `ecs_umans.studies`.
Routes, doors and sources are in `ecs_umans.navigation`. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ecs_umans.attributes import attribute
from ecs_umans.errors import FileError, InputError, RunError, SimulationWarning
from ecs_umans.version import __version__

if TYPE_CHECKING:
    from ecs_umans.agents import Agents
    from ecs_umans.components.agent_spec import AgentSpec
    from ecs_umans.costs.policy_spec import PolicySpec
    from ecs_umans.ecs import Clock, Component, Phase, System, World
    from ecs_umans.measurement import measure
    from ecs_umans.results.tables import Results, Table, load_results
    from ecs_umans.scenario import (
        InfiniteWorld,
        PlanarWorld,
        Scenario,
        SystemSpec,
        ToricWorld,
        load_outputs,
        load_policies,
        load_policy,
        load_scenario,
        save_policies,
        save_scenario,
        shipped_policies,
        shipped_scenarios,
        with_settings,
    )
    from ecs_umans.simulation import Simulation

__all__ = [
    "AgentSpec",
    "Agents",
    "Clock",
    "Component",
    "FileError",
    "InfiniteWorld",
    "InputError",
    "Phase",
    "PlanarWorld",
    "PolicySpec",
    "Results",
    "RunError",
    "Scenario",
    "Simulation",
    "SimulationWarning",
    "System",
    "SystemSpec",
    "Table",
    "ToricWorld",
    "World",
    "__version__",
    "attribute",
    "load_outputs",
    "load_policies",
    "load_policy",
    "load_results",
    "load_scenario",
    "measure",
    "save_policies",
    "save_scenario",
    "shipped_policies",
    "shipped_scenarios",
    "with_settings",
]

_HOMES = (
    "ecs",
    "components.agent_spec",
    "costs.policy_spec",
    "scenario",
    "simulation",
    "results.tables",
    "measurement",
)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `ecs-umans --help` does not wait for numba."""
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := importlib.import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
