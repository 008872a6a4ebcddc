"""A world that notes what users' code asks it for."""

import sys
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from ecs_umans.compiled.arrays import Integers, Mask
from ecs_umans.ecs import Columns, Component, World
from ecs_umans.ecs.lifetimes import OF_ONE_STEP
from ecs_umans.ecs.table import ComponentStore

C = TypeVar("C", bound=Component)
R = TypeVar("R")


@dataclass
class Notes:
    """Of one system. A place is a file and a line."""

    asked_for: dict[type, str]
    """Each with the place where it first did so."""
    written_copies: list[tuple["weakref.ref[Any]", str]] = field(default_factory=list)


class WatchedWorld(World):
    notes: Notes | None = None
    """Set while a user's system runs."""

    def columns(self, kind: type[C], /) -> Columns[C]:
        columns: Any = super().columns(kind)
        if self.notes and self._note(kind):
            columns = columns.view(WatchedColumns)
            columns.world = self
        return columns  # type: ignore[no-any-return]

    def query(self, *kinds: type, without: type | Iterable[type] = ()) -> Integers:
        unwanted = (without,) if isinstance(without, type) else tuple(without)
        rows = super().query(*kinds, without=unwanted)
        for kind in (*kinds, *unwanted):
            self._note(kind)
        return rows

    def has(self, kind: type) -> Mask:
        mask = super().has(kind)
        self._note(kind)
        return mask

    def resource(self, kind: type[R], /) -> R:
        """Any other resource is the same throughout a step, so the order does not depend on it."""
        if kind in OF_ONE_STEP:
            self._note(kind)
        return super().resource(kind)

    def watch_views(self) -> None:
        """The objects that esper hands out read through their store."""
        for store in self.table.stores.values():
            vars(store)["read"] = partial(self._read, store)

    def _read(self, store: ComponentStore, entity: int, field: str) -> Any:
        self._note(store.kind, depth=3)
        return ComponentStore.read(store, entity, field)

    def _note(self, kind: type, depth: int = 2) -> bool:
        """Returns whether it was the user who asked, and not the library on their behalf."""
        caller = sys._getframe(depth)
        if is_noted := self.notes is not None and _is_users(caller.f_globals.get("__name__")):
            assert self.notes
            self.notes.asked_for.setdefault(kind, f"{caller.f_code.co_filename}:{caller.f_lineno}")
        return is_noted


@cache
def _is_users(module: str | None) -> bool:
    return str(module).partition(".")[0] not in ("ecs_umans", "esper")


class WatchedColumns(np.ndarray[Any, Any]):
    """It notices `columns[mask]["x"] = 0`, which writes to a copy that nobody keeps."""

    world: WatchedWorld | None = None
    is_copy = False
    whole: Any = None
    """The copy that this is a part of."""

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if isinstance(part, WatchedColumns):
            part.world = self.world
            part.is_copy = self.is_copy or not np.may_share_memory(part, self)
            if self.is_copy:
                part.whole = self if self.whole is None else self.whole
        return part

    def __setitem__(self, index: Any, values: Any) -> None:
        if self.is_copy and self.size and self.world and self.world.notes:
            whole, caller = self if self.whole is None else self.whole, sys._getframe(1)
            if not any(each is whole or each is self for each in caller.f_locals.values()):
                place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
                self.world.notes.written_copies.append((weakref.ref(whole), place))
        super().__setitem__(index, values)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array."""
        return result[()] if return_scalar else result

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))
