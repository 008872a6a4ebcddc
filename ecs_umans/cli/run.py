"""Simulate a scenario, and write its results."""

import argparse
import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecs_umans.cli.options import (
    add_scenario_argument,
    add_scenario_changes,
    chosen_scenario,
    number,
    outline,
)
from ecs_umans.cli.terminal import Status, complain, say
from ecs_umans.errors import InputError, counted

if TYPE_CHECKING:
    from ecs_umans.simulation import Simulation

FORMATS = ("table", "umans")


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_argument(parser, "scenario")
    add_run_options(parser, ["-o", "--output"], ["-t", "--threads"], default_format="table")


def add_run_options(
    parser: argparse.ArgumentParser, output: list[str], threads: list[str], default_format: str
) -> None:
    parser.add_argument(*output, metavar="DIR", help="the folder for results (default: none)")
    parser.add_argument(
        *threads, metavar="N", type=number(int, at_least=1), help="(default: all cores)"
    )
    parser.add_argument(
        "--seed",
        metavar="N",
        type=number(int, at_least=0, at_most=2**63 - 1),
        default=0,
        help="for random sampling and noise (default: 0)",
    )
    add_scenario_changes(parser)
    parser.add_argument(
        "--format",
        action="append",
        type=str.lower,
        choices=FORMATS,
        help=f"how to write positions; may be repeated (default: {default_format})",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    parser.set_defaults(default_format=default_format)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import progress_display
    from ecs_umans.compiled.jit import when_compiling
    from ecs_umans.simulation import Simulation

    if options.format and options.output is None:
        raise InputError("--format needs a folder to write to; add -o DIR")
    with progress_display(options.quiet) as display:
        scenario = chosen_scenario(options)
        if (steps := scenario.steps) is None:
            raise InputError(
                f"{options.scenario} has no end_time; add it to <Simulation>, or pass --end-time S"
            )
        if not options.quiet:
            say(outline(scenario))
        sim = Simulation(
            scenario,
            seed=options.seed,
            threads=options.threads,
            output=options.output,
            formats=options.format or [options.default_format],
        )
        started = time.perf_counter()
        with _polite_interrupt() as interrupt, sim, when_compiling(display.compiling):
            for warning in sim.warnings:
                complain("warning", warning)
            while sim.steps < steps and not interrupt.is_set():
                sim.step()
                display.update(sim, steps)

    if not options.quiet:
        _summarise(sim, time.perf_counter() - started, display.has_compiled, options.output)
    if sim.steps < steps:
        kept = "; the results are marked incomplete" if options.output else ""
        complain("stopped", f"interrupted after step {sim.steps:,} of {steps:,}{kept}")
        return Status.INTERRUPTED
    return Status.DONE


@contextlib.contextmanager
def _polite_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C only asks to stop after the current step. A second one stops at once."""
    interrupt = threading.Event()

    def note(*_: object) -> None:
        interrupt.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupt
    finally:
        signal.signal(signal.SIGINT, usual)


def _summarise(sim: "Simulation", seconds: float, compiled: bool, output: str | None) -> None:
    say(
        f"Simulated {sim.time:g} s in {seconds:.2f} s{', with compiling' if compiled else ''} "
        f"({counted(sim.steps, 'step')}, {counted(sim.threads, 'thread')}, seed {sim.seed})."
    )
    waiting = f", {sim.agents.waiting:,} yet to appear" if sim.agents.waiting else ""
    say(
        f"Arrived: {sim.arrived:,} of {len(sim.scenario.agents):,}. "
        f"In the world: {len(sim.agents):,}{waiting}."
    )
    say(f"Results are in {output}" if output else "No results were written; add -o DIR for that.")
