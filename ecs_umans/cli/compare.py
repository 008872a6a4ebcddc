"""Run several policies on one scenario, and set their results side by side."""

import argparse

from ecs_umans.cli.study_options import (
    add_study_options,
    add_table_format,
    conclude,
    execution,
    studied_scenario,
)
from ecs_umans.cli.terminal import Status


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy",
        dest="policies",
        metavar="NAME|FILE",
        action="append",
        required=True,
        help="a shipped policy or a <Policies> file; give it once for each",
    )
    add_study_options(parser, "compare", seeds="10", policy=False)
    add_table_format(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.study_tables import show_comparison
    from ecs_umans.studies import compare

    scenario = studied_scenario(options)
    with execution(options) as common:
        study = compare(scenario, options.policies, format=options.format, **common)
    if not options.quiet:
        show_comparison(study, scenario.name)
    return conclude(
        study, options, f"runs.{options.format}, summary.{options.format}, trajectories.png"
    )
