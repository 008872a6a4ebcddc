"""Put systems in order: by phase, then by `before` and `after`, then as they were added."""

import graphlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import esper

from ecs_umans.ecs.system import Phase
from ecs_umans.errors import InputError, suggest

_PHASES = list(Phase)


@dataclass(frozen=True)
class Entry:
    """A system and its place in the step."""

    name: str
    system: esper.Processor
    phase: Phase | None
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    writes: tuple[type, ...] = ()


def in_order(entries: Sequence[Entry]) -> list[Entry]:
    """The entries as they will run, each with its phase filled in."""
    by_name = {entry.name: entry for entry in entries}
    for entry in entries:
        for name in (*entry.before, *entry.after):
            if name not in by_name:
                raise InputError(
                    f"{entry.name} is ordered against {name!r}, but no system has that name; "
                    + suggest(name, by_name)
                )
    predecessors = _predecessors(entries)
    _refuse_cycle(predecessors)
    phases = {name: _phase_of(name, by_name, set()) or Phase.DECIDE for name in by_name}
    _refuse_order_against_phases(predecessors, phases)

    waiting = sorted(by_name, key=lambda name: _PHASES.index(phases[name]))
    ordered: list[str] = []
    while waiting:
        ordered.append(next(name for name in waiting if predecessors[name].isdisjoint(waiting)))
        waiting.remove(ordered[-1])
    return [replace(by_name[name], phase=phases[name]) for name in ordered]


def ambiguities(ordered: Sequence[Entry]) -> Iterator[str]:
    """A warning for each pair of systems that write the same data in no declared order."""
    earlier = _predecessors(ordered)
    for entry in ordered:
        earlier[entry.name].update(*(earlier[name] for name in list(earlier[entry.name])))
    for first, second in itertools.combinations(ordered, 2):
        contested = [kind.__name__ for kind in first.writes if kind in second.writes]
        if contested and first.phase == second.phase and first.name not in earlier[second.name]:
            yield (
                f"{first.name} and {second.name} both write {', '.join(contested)} in no declared "
                f"order; give {second.name} before={first.name!r} or after={first.name!r}"
            )


def _predecessors(entries: Sequence[Entry]) -> dict[str, set[str]]:
    predecessors = {entry.name: set(entry.after) for entry in entries}
    for entry in entries:
        for name in entry.before:
            predecessors[name].add(entry.name)
    return predecessors


def _phase_of(name: str, by_name: Mapping[str, Entry], asked: set[str]) -> Phase | None:
    """Its own phase, or else that of a system that it is ordered against."""
    entry = by_name[name]
    asked.add(name)
    others = (other for other in (*entry.before, *entry.after) if other not in asked)
    phases = (_phase_of(other, by_name, asked) for other in others)
    return entry.phase or next(filter(None, phases), None)


def _refuse_cycle(predecessors: Mapping[str, set[str]]) -> None:
    try:
        graphlib.TopologicalSorter(predecessors).prepare()
    except graphlib.CycleError as error:
        cycle = " before ".join(error.args[1])
        raise InputError(
            f"the systems are ordered in a cycle: {cycle}; drop one of those constraints"
        ) from None


def _refuse_order_against_phases(
    predecessors: Mapping[str, set[str]], phases: Mapping[str, Phase]
) -> None:
    for later, earlier_ones in predecessors.items():
        for earlier in sorted(earlier_ones):
            if _PHASES.index(phases[earlier]) > _PHASES.index(phases[later]):
                raise InputError(
                    f"{earlier} (phase {phases[earlier]}) cannot run before {later} (phase "
                    f"{phases[later]}); change a phase, or drop the constraint"
                )
