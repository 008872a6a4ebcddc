"""The system that makes new agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_umans.components import Kinematics, Position
from ecs_umans.ecs import Clock, Phase, System, World
from ecs_umans.geometry.space import Space, widened
from ecs_umans.navigation.free_spots import Occupied
from ecs_umans.navigation.spawner import Spawner
from ecs_umans.resources.spawn_queue import SpawnQueue
from ecs_umans.resources.walls import Walls
from ecs_umans.specs.scenario import Scenario


class Sources(System):
    """Each source adds the agents that are due, as far as it has room. It is a resource too."""

    phase = Phase.SPAWN
    before = "Spawning"
    reads = (Position, Kinematics, Walls)
    writes = (SpawnQueue,)

    def __init__(self, scenario: Scenario, world: World) -> None:
        self.spawners = [
            Spawner(source, number, scenario, world)
            for number, source in enumerate(scenario.sources)
        ]

    @property
    def backlog(self) -> dict[str, int]:
        return {spawner.name: spawner.backlog for spawner in self.spawners}

    def process(self) -> None:
        clock = self.world.resource(Clock)
        for spawner in self.spawners:
            spawner.count_due(clock.time - clock.delta_time)
        if busy := [spawner for spawner in self.spawners if spawner.backlog]:
            occupied = self._occupied_near(busy)
            for spawner in busy:
                spawner.place(occupied, self._images_of)

    def save_state(self) -> dict[str, Any]:
        return {"inflows": [spawner.save_state() for spawner in self.spawners]}

    def load_state(self, saved: dict[str, Any]) -> None:
        for spawner, state in zip(self.spawners, saved["inflows"], strict=True):
            spawner.load_state(state)

    def _occupied_near(self, spawners: Sequence[Spawner]) -> Occupied:
        """By those who are there, and those who appear in this step."""
        world, queue = self.world, self.world.resource(SpawnQueue)
        coming = [
            (*each.position, each.radius) for each in queue.due_by(world.resource(Clock).step - 1)
        ]
        present = (
            world.columns(Position)["x"],
            world.columns(Position)["y"],
            world.columns(Kinematics)["radius"],
        )
        discs = np.concatenate([np.column_stack(present), np.reshape(coming, (-1, 3))])
        reach = 2 * max(
            discs[:, 2].max(initial=0), *(spawner.source.radius.limits[1] for spawner in spawners)
        )
        occupied, space = Occupied(reach), Space(torus=world.resource(Walls).torus)
        for spawner in spawners:
            near, images = space.points_within(
                discs[:, :2], widened(spawner.source.area.bounds, reach, reach)
            )
            for disc in np.column_stack([images, discs[near, 2]]).tolist():
                occupied.add(*disc)
        return occupied

    def _images_of(self, x: float, y: float) -> list[tuple[float, float]]:
        width, height = self.world.resource(Walls).torus
        return (
            [(x + i * width, y + j * height) for i in (0, -1, 1) for j in (0, -1, 1)]
            if width
            else [(x, y)]
        )
