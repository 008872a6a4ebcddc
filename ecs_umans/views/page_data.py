"""What the replay page is told of a run. `page/data.js` takes it apart."""

import base64
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.geometry.marks import key_entry
from ecs_umans.results.stored import Roster
from ecs_umans.views.framing import DIRECTIONS, direction_numbers, outlines_of
from ecs_umans.views.history import Spell
from ecs_umans.views.storeys import (
    STAIR_COLOURS,
    STAIR_KEY,
    Storey,
    arrow_of,
    floor_under,
    storeys_of,
    treads_of,
)
from ecs_umans.views.tracks import Tracks


def page_data(tracks: Tracks, floor: str | None) -> dict[str, Any]:
    """Places are relative to an origin, so that float32 serves at map coordinates too."""
    roster, space = tracks.stored.roster, tracks.stored.space
    origin = np.round(np.add(tracks.bounds[:2], tracks.bounds[2:]) / 2)
    return {
        "origin": origin.tolist(),
        "bounds": (tracks.bounds - np.tile(origin, 2)).tolist(),
        "torus": space.torus,
        "periods": space.periods,
        "storeys": [_storey_data(each, tracks, origin) for each in storeys_of(space)],
        "building": _building_data(tracks, floor, origin),
        "times": tracks.times.tolist(),
        "ids": list(map(str, roster.ids.tolist())),
        "compass": list(DIRECTIONS.items()),
        "directions": _packed(direction_numbers(tracks.went), "u1"),
        "traits": {name: _trait_data(tracks, each) for name, each in tracks.history.traits.items()},
        "firstTimes": _packed(roster.first_steps * tracks.stored.delta_time, "<f8"),
        "lastTimes": _packed(roster.last_steps * tracks.stored.delta_time, "<f8"),
        "knowsRadii": roster.knows_radii,
        "radii": _packed(roster.radii, "<f4"),
        "goals": _packed(_first_goals(roster) - origin, "<f4"),
        "starts": _packed(tracks.starts, "<u4"),
        "members": _packed(tracks.members, "<u4"),
        "positions": _packed(tracks.positions - origin, "<f4"),
    }


def _first_goals(roster: Roster) -> Doubles:
    """NaN for whoever began by waiting, since their goal was just the spot where they stood."""
    if roster.spawn_positions is None:
        return roster.goals
    waits = (roster.goals == roster.spawn_positions).all(axis=1, keepdims=True)
    return np.where(waits, np.nan, roster.goals)


def _storey_data(storey: Storey, tracks: Tracks, origin: Doubles) -> dict[str, Any]:
    stairs = [(each, False) for each in storey.arriving] + [(each, True) for each in storey.rising]
    first, last = tracks.times[[0, -1]]
    spells = [each for each in tracks.history.spells if each.overlaps(first, last)]
    return {
        "label": storey.label,
        "bounds": (tracks.bounds_of(storey) - np.tile(origin, 2)).tolist(),
        "marks": [_mark_data(each, origin) for each in spells if storey.marks_among([each.mark])],
        "outlines": [(each - origin).tolist() for each in outlines_of(storey.space)],
        "solids": len(storey.space.obstacles),
        "stairs": [
            {
                "colour": STAIR_COLOURS[surface.kind],
                "entry": STAIR_KEY.get(surface.kind),
                "rises": rises,
                "outline": (surface.outline - origin).tolist(),
                "treads": (treads_of(surface) - origin).round(3).tolist(),
                "arrow": (arrow_of(surface) - origin).tolist(),
            }
            for surface, rises in stairs
        ],
    }


def _mark_data(spell: Spell, origin: Doubles) -> dict[str, Any]:
    mark = spell.mark
    return {
        "points": (mark.points - origin).tolist(),
        "entry": key_entry(mark),
        "name": mark.name,
        "colour": mark.colour,
        "opacity": mark.opacity,
        "isOpen": mark.is_open,
        "isDotted": mark.is_dotted,
        "start": spell.start,
        "end": None if math.isinf(spell.end) else spell.end,
    }


def _trait_data(tracks: Tracks, changes: Integers) -> dict[str, Any]:
    """Indices into the values that occur: one for each person, or for each row if any changes."""
    values, by_row = np.unique(_values_by_row(tracks, changes), return_inverse=True)
    by_person = np.zeros(len(tracks.stored.roster.ids), np.int64)
    by_person[tracks.members] = by_row
    is_by_row = not np.array_equal(by_person[tracks.members], by_row)
    return {
        "values": list(map(str, values.tolist())),
        "isByRow": is_by_row,
        "indices": _packed(by_row if is_by_row else by_person, "<u4"),
    }


def _values_by_row(tracks: Tracks, changes: Integers) -> Integers:
    """Go through the changes, and fill in the rows that lie before each."""
    ids, members = tracks.stored.roster.ids, tracks.members
    now, values, done = np.zeros(len(ids), np.int64), np.empty(len(members), np.int64), 0
    for step, first_id, last_id, value in changes:
        row = tracks.starts[tracks.steps.searchsorted(step)]
        values[done:row], done = now[members[done:row]], row
        now[ids.searchsorted(first_id) : ids.searchsorted(last_id, "right")] = value
    values[done:] = now[members[done:]]
    return values


def _building_data(tracks: Tracks, floor: str | None, origin: Doubles) -> dict[str, Any] | None:
    """A storey goes by its place in the list, and a layer by its number."""
    space = tracks.stored.space
    first = None if floor is None else floor_under(space.layers, floor)
    if not (layers := space.layers):
        return None
    places = {storey.number: place for place, storey in enumerate(storeys_of(space))}
    slopes = layers.slopes.copy()
    slopes["x"], slopes["y"] = slopes["x"] - origin[0], slopes["y"] - origin[1]
    return {
        "shown": -1 if first is None else places[first],
        "names": layers.names,
        "storeys": [places[each.floor] for each in layers.surfaces],
        "slopes": slopes[["elevation", "rise", "run", "x", "y", "up_x", "up_y"]].tolist(),
        "layers": _packed(tracks.layers, "<u2"),
    }


def _packed(values: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
