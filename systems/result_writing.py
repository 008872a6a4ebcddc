"""The last system of a step, and the place of the output processors before it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ecs_umans.ecs import Phase, Schedule
from ecs_umans.ecs.system import MeasuringSystem
from ecs_umans.processors import OutputProcessor
from ecs_umans.processors.state import State

if TYPE_CHECKING:
    from ecs_umans.processors.manager import ProcessorManager


class ResultWriting(MeasuringSystem):
    """Pass this step's rows on from the processors to the files."""

    phase = Phase.OUTPUT
    reads = (State,)

    def __init__(self, manager: "ProcessorManager", named: dict[str, OutputProcessor]) -> None:
        self._manager, self._named = manager, named

    def process(self) -> None:
        self._manager.write_step(self.world.resource(State))

    def save_state(self) -> dict[str, Any]:
        stores = {name: processor._store.kept() for name, processor in self._named.items()}
        return {"state": self._manager.state, "stores": stores}

    def load_state(self, saved: dict[str, Any]) -> None:
        self._manager.state = saved["state"]
        for name in self._named.keys() & saved["stores"].keys():
            self._named[name]._store.resume(**saved["stores"][name])


def schedule_measuring(
    schedule: Schedule, manager: "ProcessorManager", after: Sequence[str] = ()
) -> None:
    """Make each processor a system, ordered after those that it depends on."""
    names: dict[int, str] = {}
    taken = set(schedule.names)
    for processor in manager.wiring.ordered:
        name = type(processor).__name__.removeprefix("_")
        if name in taken:
            name += f"-PID{manager.wiring.label(processor)}"
        needed = [names[id(getattr(processor, each))] for each in processor.dependencies]
        schedule.add(processor, name=name, after=[*after, *needed])
        names[id(processor)] = name
        taken.add(name)
    named = dict(zip(names.values(), manager.wiring.ordered, strict=True))
    schedule.add(ResultWriting(manager, named), after=[*after, *named])
