"""What changed in a stored run besides the positions: its marks, policies and groups.

`resources/chronicle.py` notes them. A recording has none, and nor has a run of an earlier release.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Integers
from ecs_umans.files.names import MANIFEST
from ecs_umans.geometry.marks import Mark, mark_from_json
from ecs_umans.results.stored import Stored
from ecs_umans.results.versions import reporting_damage

_SLACK = 1e-9  # seconds, since a step's time is a rounded product


class Spell(NamedTuple):
    """A mark, and the times from which and up to which it is shown."""

    mark: Mark
    start: float
    end: float

    def overlaps(self, first: float, last: float) -> bool:
        return self.start <= last and first < self.end


@dataclass(frozen=True)
class History:
    spells: list[Spell] = field(default_factory=list)
    traits: dict[str, Integers] = field(default_factory=dict)
    """For "policy" and "group", a row for each change, in the order of time: the step, the first
    id, the last id, and the new value of those people. Everyone begins with 0."""

    def marks_at(self, time: float) -> list[Mark]:
        return [each.mark for each in self.spells if each.overlaps(time, time)]

    def marks_during(self, first: float, last: float) -> list[Mark]:
        """For one picture of a span of time: each shape once, as it was last.

        A door that was both open and shut is drawn open, because paths may lead through it.
        """
        latest: dict[Any, Mark] = {}
        for mark in (each.mark for each in self.spells if each.overlaps(first, last)):
            shape = mark.kind, mark.floor, mark.points
            if mark.is_open or not latest.get(shape, mark).is_open:
                latest[shape] = mark
        return list(latest.values())


def history_of(path: Path, stored: Stored, warn: Callable[[str], None]) -> History:
    if (kept := stored.chronicle) is None:
        return History()
    with reporting_damage(path / MANIFEST, "run again"):
        spells = [_spell(each, kept["since"], stored.delta_time, warn) for each in kept["marks"]]
        traits = {
            name: np.array(changes, np.int64).reshape(-1, 4)
            for name, changes in kept["traits"].items()
        }
        for changes in traits.values():
            changes[changes[:, 0] <= kept["since"], 0] = 0
    return History(spells, traits)


def _spell(
    entry: dict[str, Any], since: int, delta_time: float, warn: Callable[[str], None]
) -> Spell:
    """What was there when the chronicle began, such as at a checkpoint, was there before too."""
    mark = _in_plain_colour(mark_from_json(entry["mark"]), warn)
    came = entry["came"] * delta_time if entry["came"] > since else 0
    went = math.inf if entry["went"] is None else entry["went"] * delta_time
    end_time = math.inf if mark.end_time is None else mark.end_time
    return Spell(mark, max(came, mark.start_time) - _SLACK, min(went, end_time) - _SLACK)


def _in_plain_colour(mark: Mark, warn: Callable[[str], None]) -> Mark:
    """As #rrggbb, which a browser knows too. A slip must not keep a finished run from view."""
    from matplotlib.colors import is_color_like, to_hex

    if is_color_like(mark.colour):
        return replace(mark, colour=to_hex(mark.colour))
    warn(f'{mark.colour!r} is no colour for a {mark.kind}; write one like "red"')
    return replace(mark, colour=Mark.colour)
