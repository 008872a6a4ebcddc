"""Compare what each of a user's systems does with what it declares, and with where it stands."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Mask, Records
from ecs_umans.components import Identity
from ecs_umans.ecs import Component, Schedule
from ecs_umans.ecs.lifetimes import REMADE_FIELDS
from ecs_umans.ecs.ordering import Entry, in_order
from ecs_umans.ecs.schedule import Process
from ecs_umans.ecs.system import MeasuringSystem
from ecs_umans.strict.shuffling import shuffle_rows
from ecs_umans.strict.watched_world import Notes, WatchedWorld
from ecs_umans.user_code.locations import is_built_in

PREFIX = "strict: "
_TOO_MANY_FOR_CHANCE = 5


class Before(NamedTuple):
    columns: Records
    presence: Mask


class StrictChecks:
    """Each finding is a warning, so that one run names them all."""

    def __init__(self, world: WatchedWorld, schedule: Schedule) -> None:
        self._world, self._schedule = world, schedule
        self._retired: dict[type, Records] = {}
        self._first_places: dict[str, dict[type, str]] = defaultdict(dict)
        self._arrays: dict[tuple[str, str], object] = {}
        schedule.wrap(self._checked)

    def begin_step(self) -> None:
        self._retired = {kind: store.memory for kind, store in self._world.table.stores.items()}
        shuffle_rows(self._world)
        for entry in filter(_is_users, self._schedule.entries):
            self._report(entry, self._kept_columns(entry))
            self._report(entry, self._kept_by_row(entry))

    def _checked(self, entry: Entry, process: Process) -> Process:
        if not _is_users(entry):
            return process
        world, table = self._world, self._world.table
        ordered = [each for each in in_order(self._schedule.entries) if each.is_running]

        def run() -> None:
            version, before = (
                table.version,
                {
                    kind: Before(store.columns.copy(), table.presence(kind).copy())
                    for kind, store in table.stores.items()
                },
            )
            world.watch_views()
            notes = world.notes = Notes(self._first_places[entry.name])
            try:
                process()
            finally:
                world.notes = None
            changed = dict(self._changes(before)) if table.version == version else {}
            self._report(entry, _undeclared(entry, notes, changed))
            self._report(entry, _in_vain(entry, ordered, changed))
            self._report(entry, _lost_copies(notes))

        return run

    def _changes(self, before: dict[type[Component], Before]) -> Iterator[tuple[type, list[str]]]:
        """The fields that differ now. A component that has only come or gone has none."""
        table = self._world.table
        for kind, store in table.stores.items():
            columns, presence = before.get(kind) or (store.default_row, False)
            fields = [
                field
                for field in kind.defaults
                if not _is_same(store.columns[field], columns[field])
            ]
            if fields or (table.presence(kind) != presence).any():
                yield kind, fields

    def _kept_columns(self, entry: Entry) -> Iterator[str]:
        for name, value in vars(entry.system).items():
            for kind, memory in self._retired.items() if isinstance(value, np.ndarray) else ():
                if np.may_share_memory(value, memory):
                    yield (
                        f"keeps the columns of {kind.__name__} in self.{name}, but they hold for "
                        "one step; ask for them in each, and keep an agent's state in a component"
                    )

    def _kept_by_row(self, entry: Entry) -> Iterator[str]:
        """One array for each row, from a system that never asks who is in which."""
        asked_for, count = self._first_places[entry.name], len(self._world)
        if not asked_for or Identity in asked_for or count < _TOO_MANY_FOR_CHANCE:
            return
        for name, value in vars(entry.system).items():
            if isinstance(value, np.ndarray) and value.shape[:1] == (count,):
                is_old = self._arrays.get((entry.name, name)) is value
                self._arrays[entry.name, name] = value
                if is_old and name not in getattr(entry.system, "transient", ()):
                    yield (
                        f"keeps self.{name}, with an item for each row, but rows move; keep that "
                        "in a component, or list it in transient if it is only working memory"
                    )

    def _report(self, entry: Entry, findings: Iterator[str]) -> None:
        for finding in findings:
            self._world.warn(f"{PREFIX}{entry.name} {finding}")


def _is_users(entry: Entry) -> bool:
    return not (is_built_in(type(entry.system)) or isinstance(entry.system, MeasuringSystem))


def _is_same(now: Any, before: Any) -> bool:
    return bool(((now == before) | ((now != now) & (before != before))).all())  # NaN is NaN


def _undeclared(entry: Entry, notes: Notes, changed: dict[type, list[str]]) -> Iterator[str]:
    for kind in dict.fromkeys([*changed, *notes.asked_for]):
        place = f" ({notes.asked_for[kind]})" if kind in notes.asked_for else ""
        if kind in changed and kind not in entry.writes:
            yield f"changes {kind.__name__}{place}, which is not in its writes; add it there"
        elif kind not in (*entry.reads, *entry.writes):
            yield f"uses {kind.__name__}{place}, which is in neither its reads nor its writes"


def _in_vain(entry: Entry, ordered: list[Entry], changed: dict[type, list[str]]) -> Iterator[str]:
    """A field that is made anew in each step counts only from there until its last use."""
    names = [each.name for each in ordered]
    for kind, fields in changed.items():
        remade, maker, user = REMADE_FIELDS.get(kind, ((), "", ""))
        lost = [field for field in fields if field in remade]
        if not (lost and maker in names and user in names):
            continue
        own, made, used = map(names.index, (entry.name, maker, user))
        until_remade = (
            ordered[own + 1 : made] if own < made else ordered[own + 1 :] + ordered[:made]
        )
        is_read = any(kind in each.reads for each in filter(_is_users, until_remade))
        if not (made <= own <= used or is_read):
            when = f"before {maker} sets it" if own < made else f"after {user} has used it"
            yield (
                f"writes {kind.__name__}.{lost[0]} {when}, which has no effect; give it "
                f"after={maker!r} and before={user!r}"
            )


def _lost_copies(notes: Notes) -> Iterator[str]:
    for copy, place in notes.written_copies:
        if copy() is None:
            yield (
                f"writes to a copy of the columns ({place}), which has no effect; index the field "
                'first, as in columns["x"][mask] = 0'
            )
