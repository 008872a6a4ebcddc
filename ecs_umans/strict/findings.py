"""Compare what a system did with what it declares, and with where it stands."""

from collections.abc import Iterator

from ecs_umans.ecs.lifetimes import REMADE_FIELDS
from ecs_umans.ecs.ordering import Entry, declared_predecessors
from ecs_umans.ecs.system import MeasuringSystem
from ecs_umans.strict.watched_world import Notes
from ecs_umans.user_code.locations import is_built_in


def is_users(entry: Entry) -> bool:
    return not (is_built_in(type(entry.system)) or isinstance(entry.system, MeasuringSystem))


def undeclared(entry: Entry, notes: Notes, changed: dict[type, list[str]]) -> Iterator[str]:
    for kind in dict.fromkeys([*changed, *notes.asked_for]):
        place = f" ({notes.asked_for[kind]})" if kind in notes.asked_for else ""
        if kind in changed and kind not in entry.writes:
            yield f"changes {kind.__name__}{place}, which is not in its writes; add it there"
        elif kind not in (*entry.reads, *entry.writes):
            yield f"uses {kind.__name__}{place}, which is in neither its reads nor its writes"


def in_vain(entry: Entry, ordered: list[Entry], changed: dict[type, list[str]]) -> Iterator[str]:
    """A field that is made anew in each step counts only from there until its last use."""
    ordered = [each for each in ordered if each.is_running]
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
        is_read = any(kind in each.reads for each in filter(is_users, until_remade))
        if not (made <= own <= used or is_read):
            when = f"before {maker} sets it" if own < made else f"after {user} has used it"
            yield (
                f"writes {kind.__name__}.{lost[0]} {when}, which has no effect; give it "
                f"after={maker!r} and before={user!r}"
            )


def lost_copies(notes: Notes) -> Iterator[str]:
    for copy, place in notes.written_copies:
        if copy() is None:
            yield (
                f"writes to a copy of the columns ({place}), which has no effect; index the field "
                'first, as in columns["x"][mask] = 0'
            )


def read_too_early(entry: Entry, ordered: list[Entry]) -> Iterator[str]:
    """The second pass of a model may run first, merely because it was added first."""
    earlier, place = declared_predecessors(ordered), [e.name for e in ordered].index(entry.name)
    for later in filter(is_users, ordered[place + 1 :]):
        if (
            later.is_running
            and later.phase == entry.phase
            and entry.name not in earlier[later.name]
        ):
            for kind in (k for k in entry.reads if k in later.writes and not is_built_in(k)):
                yield (
                    f"reads {kind.__name__} before {later.name} writes it, in no declared order; "
                    f"give it after={later.name!r}, or before= if it is to see the last step's"
                )
