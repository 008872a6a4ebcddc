"""Show the systems in order, or what each does to one agent in a step."""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ecs_umans.cli.launch import launch, simulation_at_the_moment
from ecs_umans.cli.options import (
    add_moment_options,
    add_scenario_argument,
    add_simulation_options,
    chosen_scenario,
)
from ecs_umans.cli.terminal import Status, out, say, show_table
from ecs_umans.errors import InputError

if TYPE_CHECKING:
    from ecs_umans.ecs.schedule import ScheduledSystem


def configure(parser: argparse.ArgumentParser) -> None:
    add_scenario_argument(parser, "scenario", nargs="?")
    parser.add_argument("--mermaid", action="store_true", help="print a Mermaid graph")
    add_moment_options(parser, required=False)
    add_simulation_options(parser)


def execute(options: argparse.Namespace) -> Status:
    if options.agent is not None or options.time is not None:
        if options.scenario is None or options.agent is None or options.mermaid:
            raise InputError("to follow an agent, give a SCENARIO and --agent ID, and no --mermaid")
        _follow(options)
        return Status.DONE
    options.scenario = options.scenario or "circle"  # any scenario without systems of its own
    with launch(chosen_scenario(options), options) as sim:
        systems = sim.schedule
    if options.mermaid:
        for line in _mermaid(systems):
            say(line)
    elif out.is_terminal:
        rows = (itertools.zip_longest([s.name], _details(s), fillvalue="") for s in systems)
        show_table("", itertools.chain.from_iterable(rows))
    else:
        show_table("", [(each.name, each.phase, *_details(each)) for each in systems])
    return Status.DONE


def _details(system: "ScheduledSystem") -> list[str]:
    when = "; paused" * system.is_paused + f"; every {system.every} steps" * (system.every > 1)
    reads, writes = (", ".join(kinds) or "-" for kinds in (system.reads, system.writes))
    return [system.reason + when, f"reads {reads}", f"writes {writes}"]


def _mermaid(systems: Sequence["ScheduledSystem"]) -> Iterator[str]:
    def label(*lines: str) -> str:
        escaped = (
            "".join(c if c.isalnum() or c in " ," else f"#{ord(c)};" for c in line)
            for line in lines
        )
        return f'"{"<br/>".join(escaped)}"'

    nodes = {each.name: f"s{place}" for place, each in enumerate(systems)}
    yield "flowchart TD"
    for phase, members in itertools.groupby(systems, lambda each: each.phase):
        yield f"  subgraph {phase}"
        yield from (
            f"    {nodes[each.name]}[{label(each.name, *_details(each)[1:])}]" for each in members
        )
        yield "  end"
    for earlier, later in itertools.pairwise(systems):
        yield from (f"  {nodes[name]} -->|declared| {nodes[later.name]}" for name in later.after)
        if earlier.name not in later.after:
            why = "phase" if earlier.phase != later.phase else "added later"
            yield f"  {nodes[earlier.name]} -.->|{why}| {nodes[later.name]}"


def _follow(options: argparse.Namespace) -> None:
    from ecs_umans.inspection import trace

    with simulation_at_the_moment(options) as sim:
        title = f"Agent {options.agent} in step {sim.steps + 1}, which begins at {sim.time:g} s"
        effects = trace(sim, options.agent)
    rows = []
    for system, changes in effects:
        lines = [f"{name}: {_change(*values)}" for name, values in changes.items()] or ["-"]
        rows += [
            ("" if place and out.is_terminal else system, line) for place, line in enumerate(lines)
        ]
    show_table(title if out.is_terminal else "", rows)


def _change(before: Any, after: Any) -> str:
    old, new = (
        f"{value:.6g}" if isinstance(value, float) else str(value) for value in (before, after)
    )
    if old == new:
        old, new = repr(before), repr(after)
    return new if before is None else f"{old} -> {new}"
