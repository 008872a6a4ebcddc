"""Write a web page that plays a stored run or a recording."""

import argparse

from ecs_umans.cli.options import add_floor_option
from ecs_umans.cli.stored_options import add_stored_options, add_time_window, recording_options
from ecs_umans.cli.terminal import Status, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_stored_options(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", default="replay.html", help="(default: replay.html)"
    )
    add_time_window(parser)
    add_floor_option(parser, "the floor that the page opens with (default: all)")


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.views import replay

    window = {"start_time": options.start_time, "end_time": options.end_time}
    replay(
        options.path, options.output, floor=options.floor, **window, **recording_options(options)
    )
    say(f"Open {options.output} in a browser. It needs no network.")
    return Status.DONE
