"""Report everything that is wrong with a scenario, without running it."""

import argparse
from pathlib import Path

from ecs_umans.cli.options import (
    add_plugin_option,
    add_scenario_argument,
    add_scenario_changes,
    chosen_scenario,
    outline,
)
from ecs_umans.cli.terminal import Status, complain, say
from ecs_umans.errors import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_argument(parser, "scenario")
    add_scenario_changes(parser)
    add_plugin_option(parser)
    parser.add_argument(
        "--draw",
        metavar="FILE",
        type=Path,
        help="draw the plan, with its sources, places and routes",
    )


def execute(options: argparse.Namespace) -> Status:
    scenario = chosen_scenario(options)
    warnings = scenario.warnings
    if scenario.end_time is None:
        warnings.append("the scenario has no end_time, so run will need --end-time")
    if options.draw:  # first, since a picture helps most where there is no way
        from ecs_umans.views.plan import draw_plan

        draw_plan(scenario, options.draw)
        say(f"The plan is in {options.draw}.")
    if scenario.navigation or scenario.sources:
        from ecs_umans.navigation.setup import bare_world, navigation_systems

        navigation_systems(scenario, bare_world(scenario), warnings.append)
    for warning in warnings:
        complain("warning", warning)
    say(outline(scenario))
    say(f"No errors, {counted(len(warnings), 'warning')}.", "green")
    return Status.DONE
