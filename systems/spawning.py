"""Turn waiting agents into entities."""

from collections.abc import Sequence

import numpy as np

from ecs_umans.compiled.arrays import Records
from ecs_umans.components import Colour, Goal, Heading, Identity, Kinematics, Policy, Position
from ecs_umans.components.agent_spec import AgentSpec
from ecs_umans.components.roster import Roster
from ecs_umans.ecs import Clock, Component, Phase, System, World

_COMPONENTS = (Identity, Position, Goal, Policy, Kinematics, Heading)
_BODY_FIELDS = ("radius", "mass", "preferred_speed", "max_speed", "max_acceleration")


class Spawning(System):
    """An agent appears at the start of the first step that is not before its start_time."""

    phase = Phase.SPAWN
    reads = (Clock,)
    writes = (Roster, *_COMPONENTS)

    def process(self) -> None:
        steps_made = self.world.resource(Clock).step - 1
        spawn(self.world, self.world.resource(Roster).call_up(steps_made))


def spawn(world: World, specs: Sequence[AgentSpec]) -> None:
    if not specs:
        return
    batch = _components_of(specs)
    entities = world.spawn(batch).tolist()
    world.resource(Roster).entities.update(
        zip(batch[Identity]["id"].tolist(), entities, strict=True)
    )
    for entity, spec in zip(entities, specs, strict=True):
        if spec.colour is not None:
            world.attach(entity, Colour(*spec.colour))


def _components_of(specs: Sequence[AgentSpec]) -> dict[type[Component], Records]:
    batch: dict[type[Component], Records] = {
        kind: np.zeros(len(specs), kind.dtype) for kind in _COMPONENTS
    }
    position = np.array([spec.position for spec in specs])
    goal = np.array([spec.goal or spec.position for spec in specs])
    distance = np.linalg.norm(goal - position, axis=1, keepdims=True)
    view = np.divide(goal - position, distance, out=np.zeros_like(goal), where=distance > 0)

    batch[Identity]["id"] = [spec.id for spec in specs]
    batch[Policy]["id"] = [spec.policy for spec in specs]
    batch[Position]["x"], batch[Position]["y"] = position.T
    batch[Goal]["x"], batch[Goal]["y"] = goal.T
    batch[Goal]["remove_at_goal"] = [spec.remove_at_goal for spec in specs]
    batch[Heading]["view_x"], batch[Heading]["view_y"] = view.T
    batch[Kinematics]["vx"], batch[Kinematics]["vy"] = np.array([s.velocity for s in specs]).T
    for field in _BODY_FIELDS:
        batch[Kinematics][field] = [getattr(spec, field) for spec in specs]
    return batch
