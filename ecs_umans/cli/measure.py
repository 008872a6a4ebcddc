"""Run output processors over a stored run, or over a recording of a real crowd."""

import argparse

from ecs_umans.cli.options import add_plugin_option, add_quiet_option, number
from ecs_umans.cli.output_options import (
    add_format_option,
    add_measuring_options,
    chosen_formats,
    chosen_outputs,
    report,
)
from ecs_umans.cli.terminal import Status, say
from ecs_umans.errors import InputError, counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="FOLDER|RECORDING",
        help="a result folder, or a file in PedPy's text format",
    )
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="the folder for results (default: none)"
    )
    add_format_option(parser, default="table")
    add_plugin_option(parser)
    add_quiet_option(parser)
    add_measuring_options(parser)
    group = parser.add_argument_group("for a recording")
    group.add_argument(
        "--unit", type=str.lower, choices=["m", "cm", "mm"], help="(default: from its header)"
    )
    group.add_argument(
        "--frame-rate", metavar="N", type=number(float, above=0), help="(default: from its header)"
    )
    group.add_argument("--geometry", metavar="WKT|FILE", help="the walkable area, in metres")
    group.add_argument(
        "--radius",
        metavar="M",
        type=number(float, above=0, unit="m"),
        help="of a person (default: 0.24)",
    )


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import frame_progress
    from ecs_umans.measurement import measure
    from ecs_umans.processors import Outputs

    outputs = chosen_outputs(options, Outputs())
    if not (outputs.processors or outputs.files or options.format):
        raise InputError("there is nothing to measure; add --processor NAME or --outputs FILE")
    with frame_progress(options.quiet) as progress:
        results = measure(
            options.source,
            outputs,
            output=options.output,
            formats=chosen_formats(options),
            unit=options.unit,
            frame_rate=options.frame_rate,
            geometry=options.geometry,
            radius=options.radius,
            progress=progress,
        )
    if not options.quiet:
        run = results.run
        say(
            f"{run['scenario']}: measured {counted(run['agents'], 'person', 'people')} up to "
            f"{run['steps'] * run['delta_time']:g} s."
        )
    return report(results, options)
