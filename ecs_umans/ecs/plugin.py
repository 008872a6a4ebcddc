"""A plug-in is a feature that a scenario switches on with an XML block of its own."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ecs_umans.compiled.arrays import Integers
from ecs_umans.declarations.attributes import attributes_of
from ecs_umans.declarations.blocks import CORE_BLOCKS, SHIPPED_PLUGINS
from ecs_umans.declarations.registry import Registry
from ecs_umans.ecs.schedule import Schedule
from ecs_umans.ecs.spec import Spec
from ecs_umans.ecs.world import World
from ecs_umans.errors import InputError, SimulationWarning

if TYPE_CHECKING:
    from ecs_umans.geometry.marks import Mark

_BY_TAG: Registry["Plugin"] = Registry("plug-in")


class Plugin(Spec):
    """A feature with a block of its own inside <Simulation>.

    It is a `Spec`, so it only holds settings. When a simulation is made, `build` turns those into
    entities, resources and systems. The other methods are optional, and report on that world.
    All of them run inside it, so they may use esper's functions.

    >>> class Breeze(Plugin):  # <Breeze strength="2"/>
    ...     strength: float = attribute(1.0, "toward the east", unit="N")
    ...
    ...     def build(self, world, schedule):
    ...         schedule.add(Wind(strength=self.strength))
    """

    def __init_subclass__(cls) -> None:
        inherited_tag = getattr(cls, "xml_tag", None)
        super().__init_subclass__()
        if inherited_tag in SHIPPED_PLUGINS and cls.__module__ not in SHIPPED_PLUGINS.values():
            cls.xml_tag = inherited_tag  # it stands in for that one, and is saved like it
            return
        for tag in "Simulation", *CORE_BLOCKS, *SHIPPED_PLUGINS:
            if tag.lower() == cls.xml_tag.lower() and SHIPPED_PLUGINS.get(tag) != cls.__module__:
                raise InputError(f"<{tag}> is a built-in block; give yours another name")
        if any(declared.xml.lower() == "file" for declared in attributes_of(cls).values()):
            raise InputError(
                f'file="…" includes a whole <{cls.xml_tag}> from a file; give your attribute '
                "another name"
            )
        _BY_TAG.add(cls, cls.xml_tag)

    def build(self, world: World, schedule: Schedule) -> None:
        """Create entities, set resources and add systems. No agent is in the world yet.

        `world.resource(Scenario)` is the whole scenario. Raise InputError to refuse it. A
        checkpoint is loaded by building again, and then putting the saved state back.
        """
        raise InputError(f"{type(self).__name__} needs a method build(self, world, schedule)")

    def facts(self, world: World) -> Mapping[str, Any]:
        """What to record in run.json, by name. A plain number also becomes a column of studies."""
        return {}

    def summary(self, world: World) -> Iterable[str | SimulationWarning]:
        """Lines for the end of a run in the terminal. A SimulationWarning is shown in yellow."""
        return ()

    def holdups(self, world: World, rows: Integers) -> Iterable[str | None]:
        """Why these agents might get no further, for the findings at the end of a run.

        Give one item for each row: the words that follow "got stuck", such as "at the closed door
        gate", or None if the cause is none of this plug-in's.
        """
        return [None] * len(rows)

    def shapes(self, world: World) -> Iterable["Mark"]:
        """What to draw on the plan, in `check --draw` and in a notebook's picture."""
        return ()

    def routes(self, world: World) -> Iterable[Sequence[tuple[float, float]]]:
        """Ways that people will take, each as its points, for `check --draw`.

        A route of just one point marks a start from which there is no way. In a building, a route
        stays on one floor; `world.resource(Walls).layers.on_sheet(points, floor)` puts it there.
        """
        return ()


def plugin_tags() -> list[str]:
    """The shipped ones, and those of users' classes that are loaded or installed."""
    return list(dict.fromkeys([*SHIPPED_PLUGINS, *_BY_TAG.classes()]))


def plugin_class(tag: str) -> type[Plugin]:
    if tag in SHIPPED_PLUGINS:
        importlib.import_module(SHIPPED_PLUGINS[tag])
    return _BY_TAG.classes()[tag]
