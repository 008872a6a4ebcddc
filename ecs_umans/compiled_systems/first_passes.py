"""Some cost functions need a sum over each neighbour's own neighbours, such as its density."""

import numpy as np

from ecs_umans.compiled.arrays import Records
from ecs_umans.compiled_systems.runner import Runner
from ecs_umans.costs.cost_function import CostFunction
from ecs_umans.declarations.attributes import attributes_of
from ecs_umans.ecs import World
from ecs_umans.resources.policies import Policies
from ecs_umans.specs.policy import PolicySpec


class FirstPasses:
    """Runs each cost function's `first_pass` for the agents of its policy, even at a coeff of 0."""

    def __init__(self) -> None:
        self._runners: dict[int, list[Runner]] = {}

    def run(self, world: World, senses: Records) -> None:
        for index, policy in enumerate(world.resource(Policies).specs):
            if policy.id not in self._runners:
                functions = (each for each in policy.cost_functions if each.first_pass)
                self._runners[policy.id] = [_runner(world, policy, each) for each in functions]
            for runner in self._runners[policy.id]:
                runner.run(np.flatnonzero(senses["policy_index"] == index))


def _runner(world: World, policy: PolicySpec, function: CostFunction) -> Runner:
    offered = {name: getattr(function, name) for name in attributes_of(type(function))}
    offered |= {"radius": function.range, "see_through_walls": policy.see_through_walls}
    wanted = attributes_of(function.first_pass)
    system = function.first_pass(**{name: v for name, v in offered.items() if name in wanted})
    return Runner(system, system.declaration, world)
