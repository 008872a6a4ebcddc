"""Report everything that is wrong with a scenario, without running it."""

import argparse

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


def execute(options: argparse.Namespace) -> Status:
    scenario = chosen_scenario(options)
    warnings = scenario.warnings
    if scenario.end_time is None:
        warnings.append("the scenario has no end_time, so run will need --end-time")
    for warning in warnings:
        complain("warning", warning)
    say(outline(scenario))
    say(f"No errors, {counted(len(warnings), 'warning')}.", "green")
    return Status.DONE
