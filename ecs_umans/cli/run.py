"""Simulate a scenario, and write its results."""

import argparse
import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ecs_umans.cli.options import (
    add_plugin_option,
    add_quiet_option,
    add_scenario_argument,
    add_scenario_changes,
    chosen_scenario,
    number,
    outline,
)
from ecs_umans.cli.output_options import (
    add_format_option,
    add_measuring_options,
    chosen_formats,
    chosen_outputs,
    report,
)
from ecs_umans.cli.profiling import StepTimes
from ecs_umans.cli.terminal import Status, complain, say
from ecs_umans.errors import InputError, counted

if TYPE_CHECKING:
    from ecs_umans.simulation import Simulation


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
    add_format_option(parser, default_format)
    add_plugin_option(parser)
    add_quiet_option(parser)
    parser.add_argument("--profile", action="store_true", help="show the time of each system")
    add_measuring_options(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import progress_display
    from ecs_umans.compiled.jit import when_compiling
    from ecs_umans.simulation import Simulation

    formats = chosen_formats(options)
    with progress_display(options.quiet) as display:
        scenario = chosen_scenario(options)
        if (steps := scenario.steps) is None:
            raise InputError(
                f"{options.scenario} has no end_time; add it to <Simulation>, or pass --end-time S"
            )
        if (outputs := chosen_outputs(options, scenario.outputs)) != scenario.outputs:
            scenario = replace(scenario, outputs=outputs)
        if not options.quiet:
            say(outline(scenario))
        sim = Simulation(
            scenario,
            seed=options.seed,
            threads=options.threads,
            output=options.output,
            formats=formats,
        )
        times = StepTimes(sim) if options.profile else None
        started = time.perf_counter()
        with _polite_interrupt() as interrupt, sim, when_compiling(display.compiling):
            while sim.steps < steps and not interrupt.is_set():
                sim.step()
                display.update(sim, steps)
                if times:
                    times.count_step()
            display.finishing()

    if not options.quiet:
        _summarise(sim, time.perf_counter() - started, display.has_compiled)
    status = report(sim.results if sim.is_measured else None, options)
    if times:
        times.show()
    if sim.steps < steps:
        kept = "; the results are marked incomplete" if options.output else ""
        complain("stopped", f"interrupted after step {sim.steps:,} of {steps:,}{kept}")
        return Status.INTERRUPTED
    return status


@contextlib.contextmanager
def _polite_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C, or a batch system's SIGTERM, only asks to stop after the current step.

    A second Ctrl-C abandons that step.
    """
    interrupt = threading.Event()

    def note(*_: object) -> None:
        interrupt.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    usual = {each: signal.signal(each, note) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupt
    finally:
        for signal_number, handler in usual.items():
            signal.signal(signal_number, handler)


def _summarise(sim: "Simulation", seconds: float, compiled: bool) -> None:
    say(
        f"Simulated {sim.time:g} s in {seconds:.2f} s{', with compiling' if compiled else ''} "
        f"({counted(sim.steps, 'step')}, {counted(sim.threads, 'thread')}, seed {sim.seed})."
    )
    waiting = f", {sim.agents.waiting:,} yet to appear" if sim.agents.waiting else ""
    say(
        f"Arrived: {sim.arrived:,} of {len(sim.scenario.agents):,}. "
        f"In the world: {len(sim.agents):,}{waiting}."
    )
