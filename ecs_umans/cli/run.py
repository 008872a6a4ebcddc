"""Simulate a scenario, and write its results."""

import argparse
import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ecs_umans.cli.launch import launch
from ecs_umans.cli.options import (
    add_quiet_option,
    add_scenario_argument,
    add_simulation_options,
    chosen_scenario,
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
from ecs_umans.cli.terminal import Status, complain, is_live, say
from ecs_umans.errors import InputError, counted

if TYPE_CHECKING:
    from ecs_umans.scenario import Scenario
    from ecs_umans.simulation import Simulation


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_argument(parser, "scenario")
    add_run_options(parser, ["-o", "--output"], ["-t", "--threads"], default_format="table")


def add_run_options(
    parser: argparse.ArgumentParser, output: list[str], threads: list[str], default_format: str
) -> None:
    parser.add_argument(*output, metavar="DIR", help="the folder for results (default: none)")
    add_simulation_options(parser, threads)
    add_format_option(parser, default_format)
    add_quiet_option(parser)
    parser.add_argument("--live", action="store_true", help="draw the crowd in the terminal")
    parser.add_argument("--profile", action="store_true", help="show the time of each system")
    add_measuring_options(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import progress_display
    from ecs_umans.compiled.jit import when_compiling
    from ecs_umans.inspection import Diagnosis

    formats = chosen_formats(options)
    if options.live and not (is_live() and sys.stdin.isatty() and not options.quiet):
        raise InputError("--live needs a terminal, and no --quiet; or try replay on the results")
    with contextlib.ExitStack() as stack:
        display = stack.enter_context(
            progress_display(options.quiet, in_lines=options.uncompiled or options.live)
        )
        scenario = _scenario_with_outputs(options)
        steps = scenario.steps or 0
        if not options.quiet:
            say(outline(scenario))
        sim = launch(scenario, options, output=options.output, formats=formats)
        diagnosis = Diagnosis()
        if not options.quiet:
            sim.add_system(diagnosis)
        times = StepTimes(sim) if options.profile else None
        interrupt = stack.enter_context(_polite_interrupt())
        stack.enter_context(sim)
        if options.live:
            from ecs_umans.cli.live import live_display

            display = stack.enter_context(live_display(sim, interrupt))
        started = time.perf_counter()
        with when_compiling(display.compiling):
            while sim.steps < steps and not interrupt.is_set():
                sim.step()
                display.update(sim, steps)
                if times:
                    times.count_step()
        display.finishing()

    if not options.quiet:
        _summarise(sim, time.perf_counter() - started, display.has_compiled)
        for finding in diagnosis.findings():
            say(str(finding), "yellow")
    status = report(sim.results if sim.is_measured else None, options)
    if times:
        times.show()
    if sim.steps < steps:
        kept = "; the results are marked incomplete" if options.output else ""
        complain("stopped", f"interrupted after step {sim.steps:,} of {steps:,}{kept}")
        return Status.INTERRUPTED
    return status


def _scenario_with_outputs(options: argparse.Namespace) -> "Scenario":
    scenario = chosen_scenario(options)
    if scenario.steps is None:
        raise InputError(
            f"{options.scenario} has no end_time; add it to <Simulation>, or pass --end-time S"
        )
    outputs = chosen_outputs(options, scenario.outputs)
    return scenario if outputs == scenario.outputs else replace(scenario, outputs=outputs)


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
        f"Arrived: {sim.arrived:,} of {sim.agents.total:,}. "
        f"In the world: {len(sim.agents):,}{waiting}."
    )
    if sim.scenario.sources:
        from ecs_umans.navigation import Sources

        for tap in (tap for tap in sim.world.resource(Sources).taps if tap.longest_backlog):
            backlog = (
                f"up to {tap.longest_backlog:,} had to wait for room, and {tap.backlog:,} still do"
            )
            say(f"At source {tap.name}, {backlog}.", "yellow" if tap.backlog else "")
