"""The time that each system takes, without the loading and compiling."""

from collections import Counter

from ecs_umans.compiled.jit import kernels_loaded
from ecs_umans.ecs import Phase
from ecs_umans.simulation import Simulation


class StepTimes:
    """A step that loads or compiles code says nothing about the others, and is left out."""

    def __init__(self, sim: Simulation) -> None:
        self.seconds: Counter[str] = Counter()
        self.steps = 0
        self._sim, self._latest, self._kernels = sim, sim.profile(), -1

    def count_step(self) -> None:
        if self._kernels == (kernels := kernels_loaded()):
            self.seconds.update(self._latest)
            self.steps += 1
        self._kernels = kernels
        self._latest.clear()

    def moving_the_crowd(self, but: str) -> float | None:
        """The whole run's seconds outside the output phase, as if no step had been left out."""
        left_out = {but, *(each.name for each in self._sim.schedule if each.phase == Phase.OUTPUT)}
        seconds = sum(spent for name, spent in self.seconds.items() if name not in left_out)
        return seconds * self._sim.steps / self.steps if self.steps else None
