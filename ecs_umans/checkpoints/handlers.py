"""The handlers of esper's events, as data.

A method of a user's object is saved with that object. Any other handler is code, of which only the
name is kept, to find it among those that are set when the checkpoint is loaded.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from ecs_umans.checkpoints.encoding import IfSaved
from ecs_umans.checkpoints.schema import require_keys
from ecs_umans.ecs import World
from ecs_umans.ecs.esper_handlers import Handler, listed, name_of, owner_of
from ecs_umans.user_code.locations import is_built_in


def capture_handlers(world: World) -> list[dict[str, Any]]:
    return [
        {"event": event, "name": name_of(handler), "owner": IfSaved(owner_of(handler))}
        for event, handler in listed(world.context.handlers)
    ]


def restore_handlers(
    world: World,
    saved: Sequence[dict[str, Any]],
    restored_parts: Iterable[object],
    at_hand: Sequence[tuple[str, Handler]],
) -> None:
    """In their old order, followed by any new ones. `at_hand` are those of a fork's original."""
    handlers, restored = world.context.handlers, set(map(id, restored_parts))
    present = [each for each in listed(handlers) if id(owner_of(each[1])) not in restored]
    unused = [*present, *at_hand]
    handlers.clear()
    for each in saved:
        require_keys("handler", each, ("event", "name", "owner"))
        event, name, owner = each["event"], each["name"], each["owner"]
        namesakes = [pair for pair in unused if (pair[0], name_of(pair[1])) == (event, name)]
        method: Any = getattr(owner, name.rpartition(".")[2], None)
        if owner is not None and not is_built_in(type(owner)) and owner_of(method) is owner:
            handlers.add(event, method)
        elif namesakes:
            unused.remove(namesakes[0])
            handlers.add(*namesakes[0])
        else:
            world.warn(
                f"the run had {name} as a handler of the event {event!r}, and code is never "
                "saved; set it again in setup(sim), inside sim.entities()"
            )
    for event, handler in present:
        handlers.add(event, handler)
