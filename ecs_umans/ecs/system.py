"""A system is one thing that happens each step."""

from enum import StrEnum
from typing import ClassVar

import esper

from ecs_umans.ecs.world import World


class Phase(StrEnum):
    """The parts of a step, in order. Queued removals take effect between REMOVE and OUTPUT."""

    SPAWN = "spawn"
    SENSE = "sense"
    INTEND = "intend"
    DECIDE = "decide"
    ACT = "act"
    REMOVE = "remove"
    OUTPUT = "output"


class System(esper.Processor):
    """An esper processor that says where it belongs in the step, and what it touches.

    Subclasses implement `process(self)` and find their data in `self.world`.
    """

    phase: ClassVar[str | None] = None
    """By default, the phase of the systems in `before` or `after`, or else DECIDE."""
    before: ClassVar[str | tuple[str, ...]] = ()
    after: ClassVar[str | tuple[str, ...]] = ()
    reads: ClassVar[tuple[type, ...]] = ()
    writes: ClassVar[tuple[type, ...]] = ()

    world: World
    """Set when the system joins a schedule."""
