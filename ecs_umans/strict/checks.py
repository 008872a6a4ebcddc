"""Stand around each of a user's systems, and note what it asks for and changes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ecs_umans.compiled.arrays import Mask, Records, differs
from ecs_umans.ecs import Component, Schedule
from ecs_umans.ecs.ordering import Entry, in_order
from ecs_umans.ecs.schedule import Process
from ecs_umans.strict import findings
from ecs_umans.strict.kept_arrays import kept_by_row, kept_columns
from ecs_umans.strict.shuffling import shuffle_rows
from ecs_umans.strict.watched_world import Notes, WatchedWorld

PREFIX = "strict: "


class Before(NamedTuple):
    columns: Records
    presence: Mask


class StrictChecks:
    """Each finding is a warning, so that one run names them all."""

    def __init__(self, world: WatchedWorld, schedule: Schedule) -> None:
        self._world, self._schedule = world, schedule
        self._first_places: dict[str, dict[type, str]] = defaultdict(dict)
        schedule.wrap(self._checked)

    def begin_step(self) -> None:
        world = self._world
        retired = {kind: store.memory for kind, store in world.table.stores.items()}
        shuffle_rows(world)
        for entry in filter(findings.is_users, self._schedule.entries):
            self._report(entry, kept_columns(entry.system, retired))
            self._report(
                entry, kept_by_row(entry.system, self._first_places[entry.name], len(world))
            )

    def _checked(self, entry: Entry, process: Process) -> Process:
        if not findings.is_users(entry):
            return process
        world, table = self._world, self._world.table
        ordered = in_order(self._schedule.entries)
        self._report(entry, findings.read_too_early(entry, ordered))

        def run() -> None:
            version = table.version
            before = {
                kind: Before(store.columns.copy(), table.presence(kind).copy())
                for kind, store in table.stores.items()
            }
            world.watch_views()
            notes = world.notes = Notes(self._first_places[entry.name])
            try:
                process()
            finally:
                world.notes = None
            changed = dict(self._changes(before)) if table.version == version else {}
            self._report(entry, findings.undeclared(entry, notes, changed))
            self._report(entry, findings.in_vain(entry, ordered, changed))
            self._report(entry, findings.lost_copies(notes))

        return run

    def _changes(self, before: dict[type[Component], Before]) -> Iterator[tuple[type, list[str]]]:
        """The fields that differ now. A component that has only come or gone has none."""
        table = self._world.table
        for kind, store in table.stores.items():
            columns, presence = before.get(kind) or (store.default_row, False)
            fields = [
                field
                for field in kind.defaults
                if differs(store.columns[field], columns[field]).any()
            ]
            if fields or (table.presence(kind) != presence).any():
                yield kind, fields

    def _report(self, entry: Entry, found: Iterator[str]) -> None:
        for finding in found:
            self._world.warn(f"{PREFIX}{entry.name} {finding}")
