"""The command line of UMANS's console program, for scripts that already call it."""

import argparse
from collections.abc import Sequence

from ecs_umans.cli import run
from ecs_umans.cli.options import add_scenario_argument

_INPUT, _OUTPUT = ["-i", "-input"], ["-o", "--output", "-output"]
_THREADS = ["-t", "--threads", "-nrThreads"]


def is_meant(arguments: Sequence[str]) -> bool:
    starts_with_flag = bool(arguments) and arguments[0].startswith("-")
    return starts_with_flag and not set(arguments).isdisjoint(_INPUT)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ecs-umans", description=__doc__)
    add_scenario_argument(parser, *_INPUT, dest="scenario", required=True)
    run.add_run_options(parser, _OUTPUT, _THREADS, default_format="umans")
    parser.set_defaults(execute=run.execute)
    return parser
