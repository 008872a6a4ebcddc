"""Random numbers for systems."""

import zlib
from typing import NamedTuple

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.compiled.jit import kernel
from ecs_umans.compiled.random import random_key, uniform_pair
from ecs_umans.components import Identity
from ecs_umans.ecs import Clock, Columns, World

FIRST_PURPOSE = 2**32  # the cost functions have the small ones


class Seed(NamedTuple):
    """A resource whose `value` is the number that all of a run's randomness derives from."""

    value: int


def random_numbers(world: World, purpose: str, *, step: int | None = None) -> Doubles:
    """One in [0, 1) for each row. It depends on the seed, the agent, the purpose and the step,
    which is the current one unless given."""
    numbers = np.empty(len(world))
    step = world.resource(Clock).step if step is None else step
    code = FIRST_PURPOSE + zlib.crc32(purpose.encode())
    _draw(world.columns(Identity), world.resource(Seed).value, step, code, numbers)
    return numbers


@kernel
def _draw(
    identities: Columns[Identity], seed: int, step: int, purpose: int, numbers: Doubles
) -> None:
    for row in range(len(numbers)):
        numbers[row] = uniform_pair(random_key(seed, identities[row].id, step, purpose), 0)[0]
