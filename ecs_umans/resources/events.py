"""What happens to agents, for those who want to be told."""

from collections.abc import Callable
from typing import Any

from ecs_umans.compiled.arrays import Integers
from ecs_umans.ecs import Clock
from ecs_umans.errors import InputError, suggest
from ecs_umans.user_code.error_context import failure

EVENTS = ("spawn", "arrival", "removal")

Handler = Callable[[int], Any]


class Events:
    """A resource. Unlike esper's own events it keeps its handlers alive, so a lambda will do."""

    transient = ("handlers", "_clock")

    def __init__(self, clock: Clock) -> None:
        self.handlers: dict[str, list[Handler]] = {event: [] for event in EVENTS}
        self.newcomers: list[Integers] = []
        """The ids of agents that appeared between steps, who are announced in the next one."""
        self._clock = clock

    def subscribe(self, event: str, handler: Handler) -> None:
        if event not in EVENTS:
            raise InputError(f"there is no event {event!r}; {suggest(str(event), EVENTS)}")
        if not callable(handler):
            raise InputError(f"{handler!r} is no function; pass one that takes an agent's id")
        self.handlers[event].append(handler)

    def handler_names(self) -> dict[str, list[str]]:
        return {event: list(map(_name_of, handlers)) for event, handlers in self.handlers.items()}

    def announce(self, event: str, agent_ids: Integers) -> None:
        """By ascending id, since the order of the rows must change no result."""
        for handler in self.handlers[event]:
            for agent_id in sorted(agent_ids.tolist()):
                try:
                    handler(agent_id)
                except Exception as error:
                    who = f"the {event} handler {_name_of(handler)}"
                    when = f"for agent {agent_id} in step {self._clock.step}"
                    raise failure(who, when, error) from error


def _name_of(handler: Handler) -> str:
    return str(getattr(handler, "__qualname__", handler))
