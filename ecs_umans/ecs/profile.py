"""Where a step's time goes."""

import time

from ecs_umans.ecs.ordering import Entry
from ecs_umans.ecs.schedule import Process


class Profile(dict[str, float]):
    """The seconds that each system has taken, by its name."""

    def timed(self, entry: Entry, process: Process) -> Process:
        def run() -> None:
            start = time.perf_counter()
            process()
            self[entry.name] = self.get(entry.name, 0.0) + time.perf_counter() - start

        return run
