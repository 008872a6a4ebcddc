"""No agent accelerates harder than it can."""

from ecs_umans.compiled.jit import kernel
from ecs_umans.compiled.workers import Block, Workers
from ecs_umans.components import Kinematics
from ecs_umans.ecs import Columns, Phase, System
from ecs_umans.geometry.vectors import limited


class AccelerationClamping(System):
    """Shorten the chosen acceleration to max_acceleration, keeping its direction."""

    phase = Phase.ACT
    after = "ContactForces"
    writes = (Kinematics,)

    def process(self) -> None:
        world = self.world
        world.resource(Workers).run(_clamp, len(world), world.columns(Kinematics))


@kernel
def _clamp(block: Block, kinematics: Columns[Kinematics]) -> None:
    for row in range(block.start, block.stop):
        body = kinematics[row]
        body.ax, body.ay = limited(body.ax, body.ay, body.max_acceleration)
