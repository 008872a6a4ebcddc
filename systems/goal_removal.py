"""Note who has arrived, and remove those that are to leave."""

import numpy as np

from ecs_umans.compiled.arrays import Buffer, Indices
from ecs_umans.compiled.jit import kernel
from ecs_umans.compiled.workers import Workers
from ecs_umans.components import Goal, Kinematics, Position
from ecs_umans.components.roster import Roster
from ecs_umans.ecs import Columns, Phase, System
from ecs_umans.systems.preferred_velocity import is_at_goal


class GoalRemoval(System):
    """An agent with remove_at_goal leaves in the step in which it gets there."""

    phase = Phase.REMOVE
    reads = (Position, Kinematics)
    writes = (Goal, Roster)

    def __init__(self) -> None:
        self._leaving_rows = Buffer(np.uint32)

    def process(self) -> None:
        world = self.world
        rows = self._leaving_rows.shaped(len(world))
        arrivals, leaving = world.resource(Workers).call(
            _check_goals,
            world.columns(Position),
            world.columns(Kinematics),
            world.columns(Goal),
            rows,
        )
        world.resource(Roster).arrivals += arrivals
        if leaving:
            world.remove(world.table.entities[rows[:leaving]].tolist())


@kernel
def _check_goals(
    positions: Columns[Position],
    kinematics: Columns[Kinematics],
    goals: Columns[Goal],
    leaving_rows: Indices,
) -> tuple[int, int]:
    arrivals = leaving = 0
    for row in range(len(goals)):
        goal = goals[row]
        if is_at_goal(positions[row], goal, kinematics[row]):
            arrivals += not goal.arrived
            goal.arrived = True
            if goal.remove_at_goal:
                leaving_rows[leaving] = row
                leaving += 1
    return arrivals, leaving
