"""`run --profile`: the time of each system."""

from collections import Counter
from typing import TYPE_CHECKING

from ecs_umans.cli.terminal import say, show_table
from ecs_umans.errors import counted

if TYPE_CHECKING:
    from ecs_umans.simulation import Simulation


class StepTimes:
    """A step that loads or compiles code says nothing about the others, and is left out."""

    def __init__(self, sim: "Simulation") -> None:
        from ecs_umans.compiled.jit import kernels_loaded

        self._latest, self._kernels_loaded = sim.profile(), kernels_loaded
        self._kernels = -1
        self._seconds: Counter[str] = Counter()
        self._steps = 0

    def count_step(self) -> None:
        if self._kernels == (kernels := self._kernels_loaded()):
            self._seconds.update(self._latest)
            self._steps += 1
        self._kernels = kernels
        self._latest.clear()

    def show(self) -> None:
        if not self._steps:
            say("There is no profile: every step had to load code. Run for longer.")
            return
        total = self._seconds.total()
        rows = [
            (name, f"{1000 * seconds / self._steps:10.3f} ms", f"{seconds / total:6.1%}")
            for name, seconds in [*self._seconds.items(), ("(whole step)", total)]
        ]
        show_table(f"Time in a step, as the mean of {counted(self._steps, 'step')}", rows)
