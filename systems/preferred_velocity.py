"""How each agent would walk if it were alone."""

from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Goal, Heading, Kinematics, Position
from ecs_umans.ecs import Columns, Phase, System
from ecs_umans.geometry.vectors import length, unit


class PreferredVelocity(System):
    """Straight at the goal, at the preferred speed; or (0, 0) once there."""

    phase = Phase.INTEND
    reads = (Position, Goal, Kinematics)
    writes = (Heading,)

    def process(self) -> None:
        world = self.world
        world.resource(Workers).run(
            _aim,
            len(world),
            world.columns(Position),
            world.columns(Goal),
            world.columns(Kinematics),
            world.columns(Heading),
        )


@helper
def is_at_goal(position: Position, goal: Goal, body: Kinematics) -> bool:
    return length(goal.x - position.x, goal.y - position.y) <= body.radius


@kernel
def _aim(
    block: Block,
    positions: Columns[Position],
    goals: Columns[Goal],
    kinematics: Columns[Kinematics],
    headings: Columns[Heading],
) -> None:
    for row in range(block.start, block.stop):
        position, goal, body = positions[row], goals[row], kinematics[row]
        direction_x, direction_y = unit(goal.x - position.x, goal.y - position.y)
        speed = 0.0 if is_at_goal(position, goal, body) else body.preferred_speed
        headings[row].way_left = length(goal.x - position.x, goal.y - position.y)
        headings[row].preferred_vx = speed * direction_x
        headings[row].preferred_vy = speed * direction_y
