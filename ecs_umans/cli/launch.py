"""From a command's options to a simulation."""

import argparse
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ecs_umans.cli.options import chosen_scenario
from ecs_umans.cli.terminal import complain, is_live
from ecs_umans.errors import InputError
from ecs_umans.user_code.loading import call_setups

if TYPE_CHECKING:
    from ecs_umans.simulation import Simulation
    from ecs_umans.specs.scenario import Scenario


def launch(scenario: "Scenario", options: argparse.Namespace, **outputs: Any) -> "Simulation":
    """A plug-in's function `setup(sim)`, if it has one, is called on it."""
    from ecs_umans.simulation import Simulation

    sim = Simulation(
        scenario,
        seed=options.seed,
        threads=options.threads,
        uncompiled=options.uncompiled,
        **outputs,
    )
    try:
        call_setups(options.plugins, sim)
    except InputError:
        sim.close()
        raise
    for file, module in zip(options.plugin, options.plugins, strict=True):
        if hint := _how_to_use(module, sim):
            complain("warning", f"no {hint[0]} of {file} is in use; add {hint[1]}")
    return sim


def _how_to_use(module: ModuleType, sim: "Simulation") -> tuple[str, str] | None:
    """If a file's blocks and systems all lie idle: which it has, and what would switch one on."""
    from ecs_umans.ecs.plugin import plugin_class, plugin_tags
    from ecs_umans.systems import optional_systems

    own = module.__name__
    systems = [name for name, kind in optional_systems().items() if kind.__module__ == own]
    blocks = [tag for tag in plugin_tags() if plugin_class(tag).__module__ == own]
    in_use = {*sim.systems, *(plugin.xml_tag for plugin in sim.scenario.plugins)}
    if hasattr(module, "setup") or not in_use.isdisjoint([*systems, *blocks]):
        return None
    if blocks:
        return "block", f"<{'> or <'.join(blocks)}> to the scenario"
    return ("system", f"--system {' or '.join(systems)}") if systems else None


def simulation_at_the_moment(options: argparse.Namespace) -> "Simulation":
    """Run up to the step that --agent and --time mean. Nothing is measured."""
    from dataclasses import replace

    from ecs_umans.cli.progress import progress_display
    from ecs_umans.compiled.jit import when_compiling
    from ecs_umans.ecs.clock import steps_to_reach
    from ecs_umans.processors import Outputs

    scenario = replace(chosen_scenario(options), outputs=Outputs())
    agents = scenario.agent_table.rows
    start_times = agents["start_time"][agents["id"] == options.agent]
    time = start_times.max(initial=0) if options.time is None else options.time
    steps = steps_to_reach(float(time), scenario.time_step)
    if scenario.steps is not None and steps >= scenario.steps:
        raise InputError(f"the run ends at {scenario.end_time:g} s; choose an earlier --time")
    sim = launch(scenario, options)
    with (
        progress_display(quiet=not is_live() or options.uncompiled) as display,
        when_compiling(display.compiling),
    ):
        while sim.steps < steps:
            sim.step()
            display.update(sim, steps)
    return sim
