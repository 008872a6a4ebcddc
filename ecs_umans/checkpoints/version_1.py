"""Read checkpoints of format 1, which held the library's classes and attributes by their own names.

This table says what `schema.py` calls them. Whatever it does not list kept its name.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import esper
import numpy as np

from ecs_umans.checkpoints.encoding import Decoder, named_tuple
from ecs_umans.checkpoints.objects import ObjectState, find_classes
from ecs_umans.checkpoints.schema import (
    built_in_bases,
    fields_of,
    keys_of,
    require_keys,
    stored_name,
)
from ecs_umans.compiled.arrays import columns_of
from ecs_umans.components.trip import Trip
from ecs_umans.ecs import World
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.processors import OutputProcessor
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.agent_table import AgentTable
from ecs_umans.user_code.locations import is_built_in

DROPPED = None
"""For what is made anew on loading."""


class Now(NamedTuple):
    name: str | None
    keys: Mapping[str, str | None] = {}
    """Of each attribute that had another name."""
    fields: str = ""
    """Of a named tuple, in the order in which they were stored."""
    whole: str = ""
    """The key for what was stored as one list."""


VERSION_1 = {
    "Roster": Now(
        "SpawnQueue",
        {"enrolled": "total", "_queue": "queue", "_numbering": "numbering", "_delta_time": DROPPED},
    ),
    "AgentNumbering": Now("AgentNumbering", {"_taken": "taken", "_next": "next"}),
    "Events": Now("Events", {"_clock": DROPPED}),
    "Policies": Now("Policies", whole="policies"),
    "Atlas": Now("RoadMaps", {"edition": "version"}),
    "_Headway": Now("Headway"),
    "Diagnosis": Now(
        "Diagnosis", {"_cases": "cases", "_next_look": "next_look", "_thinnest": "thinnest"}
    ),
    "Doors": Now("Doors", dict.fromkeys(["_is_open", "_timetable", "_walls"], DROPPED)),
    "Jitter": Now("Jitter", {"_newest_entity": "newest_entity"}),
    "Journeys": Now(
        "Journeys", {"_sent": "sent", "_next_start": "next_start", "_edition": "maps_version"}
    ),
    "ProcessorManager": Now("ResultWriting"),
    "Routing": Now("Routing", {"_edition": "maps_version"}),
    "Flow": Now("Flow", {"_just_short": "just_short"}),
    "FundamentalDiagramA": Now(
        "FundamentalDiagramA", {"_speeds": "speeds", "_first_time": "first_time"}
    ),
    "InArea": Now("InArea", {"_was_visited": "was_visited"}),
    "PedestrianTargetId": Now(
        "PedestrianTargetId",
        {"_numbers": "numbers", "_ids": "ids", "_goals": "goals", "_targets": "targets"},
    ),
    "PedestrianTrajectory": Now("PedestrianTrajectory", {"_spool": "spool"}),
    "_Roster": Now("Roster"),
    "_Spool": Now("Spool", whole="paths"),
    "_Trajectory": Now("Trajectory"),
    "State": Now(
        "State", {"_before_and_after": "before_and_after", "_live": "live", "moves": DROPPED}
    ),
    "Sightings": Now("Observations"),
    "AgentTable": Now("AgentTable", {"rows": "columns"}),
    "AgentRow": Now("AgentRow", fields="id position velocity view goal radius"),
    "Effect": Now("Effect", fields="system changes"),
    "Finding": Now("Finding", fields="kind ids place time"),
    "Gap": Now("Gap", fields="step time mean largest differing unmatched"),
    "Influence": Now("Influence", fields="agent_id points velocity radius distance without alone"),
    "Misfit": Now("Misfit", fields="before after"),
    "Parting": Now("Parting", fields="step time agent_id a b"),
    "ScheduledSystem": Now(
        "ScheduledSystem", fields="name phase reads writes after reason every is_paused"
    ),
    "Seed": Now("Seed", fields="value"),
    "Share": Now("Share", fields="name at_preferred at_chosen acceleration"),
    "Torus": Now("Torus", fields="width height"),
    "Traits": Now("Traits", fields="radius preferred_speed reaction_time"),
    **dict.fromkeys(("Neighbourhood", "CellGrid", "Bodies"), Now(DROPPED)),
    **dict.fromkeys(("SampledCosts", "CandidateTable", "GradientCosts"), Now(DROPPED)),
    **dict.fromkeys(("HalfPlaneCosts", "HalfPlanes"), Now(DROPPED)),
}
_OF_A_SOURCE = "placed due longest_backlog for_spots for_traits next_traits spots"
_BY_STORED_NAME = {now.name: now for now in VERSION_1.values()}


def classes_now(descriptions: Sequence[Sequence[str]]) -> list[Any]:
    named = [
        [VERSION_1.get(name, Now(name)).name, "ecs_umans", ""]
        if module.partition(".")[0] == "ecs_umans"
        else [name, module, file]
        for name, module, file in descriptions
    ]
    found = iter(find_classes([cast(list[str], each) for each in named if each[0] is not DROPPED]))
    return [DROPPED if name is DROPPED else next(found) for name, _, _ in named]


def former_names(parts: Mapping[str, Any]) -> dict[str, Any]:
    """A resource went by the name of its class in the code, whoever had written that."""
    former = {f"resource {now.name}": f"resource {name}" for name, now in VERSION_1.items()}
    return {former.get(name, name.removeprefix("own ")): part for name, part in parts.items()}


class Version1Decoder(Decoder):
    """A class that was dropped is None, and so are its instances."""

    def _build(self, tag: str, items: list[Any], place: int) -> Any:
        if tag not in ("object", "record"):
            return super()._build(tag, items, place)
        if (kind := self._classes[items[0]]) is DROPPED:
            self._all(items[1:])  # they count among the values that may be met again
            return None
        if tag == "record" and is_built_in(kind) and hasattr(kind, "_fields"):
            names = _BY_STORED_NAME[stored_name(kind)].fields.split()
            return named_tuple(kind, dict(zip(names, self._all(items[1:]), strict=True)))
        return super()._build(tag, items, place)

    def _state(self, kind: type, stored: Any) -> ObjectState:
        return state_now(kind, stored, is_running=False)


def state_now(kind: type, state: Any, *, is_running: bool) -> ObjectState:
    """Format 1 had the library's attributes and the user's in one dict."""
    if hasattr(kind, "save_state") and not is_built_in(kind):
        return ObjectState({}, (), state)
    changes = [_BY_STORED_NAME.get(stored_name(base), Now("")) for base in built_in_bases(kind)]
    if changes and changes[0].whole:
        return ObjectState({changes[0].whole: state}, (), {})

    renamed = {old: new for now in changes for old, new in now.keys.items()}
    if is_built_in(kind):
        renamed |= dict.fromkeys(["priority", *getattr(kind, "dependencies", ())], DROPPED)
    hidden = set(renamed.values())  # a user's attribute may have the name of a key
    built_in, own = {}, {}
    for name, value in state.items():
        if name in renamed:
            built_in[renamed[name]] = value
        elif name not in hidden and name in (*keys_of(kind), *fields_of(kind)):
            built_in[name] = value
        else:
            own[name] = value
    built_in.pop(DROPPED, None)
    if kind is AgentTable:
        built_in["columns"] = columns_of(built_in["columns"])

    # Only its `start` gives a processor its state, and an area is visited later still.
    may_lack = issubclass(kind, OutputProcessor) and not is_running
    unset = [
        key
        for key, attribute in keys_of(kind).items()
        if key not in built_in and (may_lack or hasattr(kind, attribute) or not is_built_in(kind))
    ]
    return ObjectState({str(key): value for key, value in built_in.items()}, tuple(unset), own)


def bring_up_to_date(state: dict[str, Any], parts: Mapping[str, Any]) -> None:
    """Turn the decoded state into that of today's format."""
    former = former_names(parts)
    names = {id(part): name for name, part in reversed([*parts.items()])}
    _add_other_entities(state, former)
    state["parts"] = {
        names[id(former[name])]: state_now(type(former[name]), held, is_running=True)._asdict()
        for name, held in state["parts"].items()
        if name in former
    }
    state["handlers"] = None  # they stay as `__init__` and `setup` set them
    entities = state["entities"]
    entities["columns"] = {kind: columns_of(rows) for kind, rows in entities["columns"].items()}
    entities["required"] = []
    _add_owners(entities)


def _add_other_entities(state: dict[str, Any], former: Mapping[str, Any]) -> None:
    """Doors, places and sources were no entities, and their systems held their state. So it goes
    into the entities that the plug-ins have just built, and those join the saved ones."""
    world, entities = former["World"], state["entities"]
    held = {type(former[name]).__name__: name for name in state["parts"] if name in former}
    doors = state["parts"].get(held.get("Doors"))
    inflows = iter(state["parts"].get(held.get("Sources"), ()))
    with world:
        built: list[Any] = [esper.components_for_entity(each) for each in _without_rows(world)]
    for first, *rest in built:
        match type(first).__name__:
            case "Door":
                changes = [(t, opens) for t, name, opens in doors["_timetable"] if name == first.id]
                rest[0].is_open, rest[0].timetable = doors["_is_open"][first.id], changes
            case "Source":
                require_keys("source", inflow := next(inflows), _OF_A_SOURCE.split())
                vars(rest[0]).update(inflow, walls_version=0)
            case "Place":
                pass
            case _:
                continue
        entities["highest"] += 1
        entities["alive"] = np.append(entities["alive"], entities["highest"])
        entities["others"] += [{"entity": entities["highest"], "value": c} for c in (first, *rest)]
    state["parts"][held["Walls"]] |= {"doors": world.resource(Walls).doors, "version": 0}
    if "Sources" in held:
        state["parts"][held["Sources"]] = {"count": len(state["parts"][held["Sources"]])}


def _without_rows(world: World) -> list[int]:
    return sorted(each for each in esper.get_entities() if world.table.row_of(each) == NO_ROW)


def _add_owners(entities: dict[str, Any]) -> None:
    """The library's private components were only columns, in which a flag stood for presence."""
    rows, columns = entities["rows"], entities["columns"]
    travellers = [each["entity"] for each in entities["others"] if type(each["value"]) is Trip]
    for kind, fields in columns.items():
        match stored_name(kind) if is_built_in(kind) else None:
            case "Headway":
                has_it = fields.pop("is_seen")
            case "Itinerary":
                has_it = fields.pop("is_known") & np.isin(rows, travellers)
            case "LastArrival":
                has_it = ~np.isnan(fields["x"])
            case "Route" | "Walk":
                has_it = True
            case _:
                continue
        entities["owners"][kind] = rows[has_it & np.isin(rows, entities["alive"])]
