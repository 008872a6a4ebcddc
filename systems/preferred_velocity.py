"""How each agent would walk if it were alone."""

import math

from ecs_umans.compiled.arrays import Integers
from ecs_umans.compiled.jit import helper, kernel
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Goal, Heading, Kinematics, Position
from ecs_umans.components.circling import Circling
from ecs_umans.ecs import Clock, Columns, Phase, System
from ecs_umans.geometry.arrival import is_at_goal
from ecs_umans.geometry.vectors import angle_between, dot, length, unit

_OFF_COURSE = math.pi / 4


class PreferredVelocity(System):
    """Straight at the goal, at the preferred speed; or (0, 0) once there, and to leave an orbit.

    An agent without a Goal wants to stand, unless a later system gives it a heading.
    """

    phase = Phase.INTEND
    reads = (Position, Goal, Kinematics, Clock)
    writes = (Heading, Circling)

    def process(self) -> None:
        world = self.world
        rows = world.query(Goal)
        if len(rows) < len(world):
            for field in "preferred_vx", "preferred_vy", "way_left":
                world.columns(Heading)[field][world.query(without=Goal)] = 0
        world.resource(Workers).run(
            _aim,
            len(rows),
            rows,
            world.columns(Position),
            world.columns(Goal),
            world.columns(Kinematics),
            world.columns(Heading),
            world.columns(Circling),
            world.resource(Clock).delta_time,
        )


@kernel
def _aim(
    block: Block,
    rows: Integers,
    positions: Columns[Position],
    goals: Columns[Goal],
    kinematics: Columns[Kinematics],
    headings: Columns[Heading],
    circlings: Columns[Circling],
    dt: float,
) -> None:
    for row in rows[block.start : block.stop]:
        position, goal, body = positions[row], goals[row], kinematics[row]
        to_x, to_y = goal.x - position.x, goal.y - position.y
        speed = body.preferred_speed
        if is_at_goal(to_x, to_y, body.radius):
            speed = circlings[row].angle = 0.0
        elif _would_orbit(circlings[row], to_x, to_y, body, dt):
            speed = 0.0
        direction_x, direction_y = unit(to_x, to_y)
        headings[row].way_left = length(to_x, to_y)
        headings[row].preferred_vx = speed * direction_x
        headings[row].preferred_vy = speed * direction_y


@helper
def _would_orbit(circling: Circling, to_x: float, to_y: float, body: Kinematics, dt: float) -> bool:
    """An agent that is too fast to turn in could circle its goal for ever. Once it has gone
    around, it brakes whenever it is off course, or too fast to stop there."""
    speed_squared = dot(body.vx, body.vy, body.vx, body.vy)
    if speed_squared * dt**2 > body.radius**2:
        was_x, was_y = to_x + body.vx * dt, to_y + body.vy * dt
        circling.angle += angle_between(was_x, was_y, to_x, to_y)
    if circling.angle < math.tau:
        return False
    is_off_course = angle_between(body.vx, body.vy, to_x, to_y) > _OFF_COURSE
    return is_off_course or speed_squared / (2 * body.max_acceleration) > length(to_x, to_y)
