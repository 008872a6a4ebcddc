"""Go on with a run from its checkpoint."""

import argparse
from functools import partial
from pathlib import Path

from ecs_umans.cli.options import add_end_time_option, add_plugin_option, add_threads_option
from ecs_umans.cli.run_loop import add_watching_options, run_loop
from ecs_umans.cli.terminal import Status, say
from ecs_umans.errors import InputError
from ecs_umans.files.names import CHECKPOINT, MANIFEST, STUDY
from ecs_umans.user_code.loading import call_setups


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "checkpoint",
        metavar="FOLDER|FILE",
        type=Path,
        help="a result folder, or a file that sim.save wrote",
    )
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="the folder for results (default: that folder)"
    )
    add_threads_option(parser)
    add_end_time_option(parser)
    add_plugin_option(parser)
    add_watching_options(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.simulation import Simulation

    path = options.checkpoint
    if path.name == CHECKPOINT and (path.parent / MANIFEST).exists():
        path = path.parent
    if (path / STUDY).exists():
        raise InputError(
            f"{path} holds a study; repeat its command, which goes on where it stopped"
        )
    if options.output is None and path.is_dir():
        options.output = str(path)
        if options.end_time is None and _is_complete(path):
            if not options.quiet:
                further = "; to go further, pass --end-time S" * (path / CHECKPOINT).exists()
                say(f"The run in {path} is complete{further}.")
            return Status.DONE

    def load() -> Simulation:
        settings = {
            name: getattr(options, name) for name in ("output", "threads", "end_time", "strict")
        }
        return Simulation.load(path, setup=partial(call_setups, options.plugins), **settings)

    return run_loop(load, options)


def _is_complete(folder: Path) -> bool:
    from ecs_umans.results.folder import read_manifest

    try:
        return bool(read_manifest(folder).get("complete"))
    except InputError:  # a killed run may have left it torn, and the checkpoint does not need it
        return False
