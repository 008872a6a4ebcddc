"""A simulation keeps the objects that it was given. Say so if their class is defined again."""

from collections.abc import Iterator
from typing import Any

from ecs_umans.compiled.fingerprint import fingerprint
from ecs_umans.costs import CostFunction, cost_functions
from ecs_umans.declarations.attributes import attributes_of
from ecs_umans.ecs import Schedule, World
from ecs_umans.ecs.component import own_components
from ecs_umans.ecs.system import optional_systems
from ecs_umans.resources.policies import Policies

_OPTIONS = ("phase", "before", "after", "every", "reads", "writes")


def outdated_classes(world: World, schedule: Schedule) -> Iterator[str]:
    """A warning for each class in use that has a later definition, with changes."""
    for entry in (each for each in schedule.entries if not each.is_removed):
        if _is_outdated(kind := type(entry.system), optional_systems().get(kind.__name__)):
            yield (
                f"{kind.__name__} has been defined again, but this simulation runs the earlier "
                f"one; call replace_system({entry.name!r}, {kind.__name__}()), or make a new one"
            )
    function: CostFunction
    for policy in world.resource(Policies).specs:
        for function in policy.cost_functions:
            if _is_outdated(model := type(function), cost_functions().get(model.__name__)):
                yield (
                    f"{model.__name__} has been defined again, but policy {policy.id} holds the "
                    "earlier one; make the policy again, and a new simulation"
                )
    for held in world.table.stores:
        latest = own_components().get(held.__name__, held)
        if latest is not held and latest._definition.replaces(held._definition):
            yield (
                f"{held.__name__} has been defined again, with changes, but this simulation has "
                "the earlier one; run the code that uses it again too, and make a new simulation"
            )


def _is_outdated(kind: type, latest: type | None) -> bool:
    """A class that a function makes is left alone, since each call is meant to make another."""
    if latest is None or latest is kind or "<locals>" in kind.__qualname__:
        return False
    is_namesake = (latest.__module__, latest.__qualname__) == (kind.__module__, kind.__qualname__)
    return is_namesake and _substance(latest) != _substance(kind)


def _substance(kind: Any) -> object:
    members: dict[str, Any] = {
        name: getattr(kind, name, None) for name in vars(kind) if name[:2] != "__"
    }
    return (
        {name: fingerprint(each) for name, each in members.items()},
        [repr(getattr(kind, name, None)) for name in _OPTIONS],
        attributes_of(kind),
    )
