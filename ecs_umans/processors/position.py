"""The position table."""

import numpy as np

from ecs_umans.components import Heading, Identity, Position
from ecs_umans.ecs import Clock, Phase, System
from ecs_umans.processors.agents_by_id import AgentsById
from ecs_umans.results.folder import ResultFolder


class PedestrianPosition(System):
    """Where each agent that remains is after the step."""

    phase = Phase.OUTPUT
    reads = (Identity, Position, Heading)

    def __init__(self, folder: ResultFolder) -> None:
        self._folder = folder

    def process(self) -> None:
        agents, step = self.world.resource(AgentsById), self.world.resource(Clock).step
        (x, y), (view_x, view_y) = agents.positions.T, agents.views.T
        key = {"timeStep": np.full(len(agents), step), "pedestrianId": agents.ids}
        self._folder.write(step, {**key, "x": x, "y": y, "view_x": view_x, "view_y": view_y})
