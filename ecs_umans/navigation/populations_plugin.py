"""The plug-in behind <Populations>: a scenario's own kinds of people."""

from collections.abc import Sequence

from ecs_umans.ecs import Schedule, World
from ecs_umans.ecs.plugin import Plugin
from ecs_umans.ecs.spec import children
from ecs_umans.errors import ErrorLog
from ecs_umans.specs.population import SHIPPED, Population, parts_of


class Populations(Plugin):
    """Kinds of people, which sources name with `population="…"`, as they do the shipped ones.

    >>> Populations(populations=[Population(id="slow", of="adults", preferred_speed=0.8)])
    """

    populations: Sequence[Population] = children(Population)

    def __post_init__(self) -> None:
        super().__post_init__()
        log, known = ErrorLog(), SHIPPED | {each.id: each for each in self.populations}
        for each in self.populations:
            if each.id in SHIPPED:
                log.error(each, f"{each.id} is a shipped population; give yours another id")
            else:
                with log.about(each):
                    parts_of(each.id, known)
        log.raise_errors()

    def build(self, world: World, schedule: Schedule) -> None:
        """There is nothing to add: sources look their people up in the scenario."""
