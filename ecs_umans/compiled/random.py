"""Random numbers without a generator.

Each number is a hash of the seed, the agent's id, the step, a purpose and a counter. It
therefore depends on neither the threads, nor the order of the rows, nor what was drawn before.
"""

import numpy as np

from ecs_umans.compiled.float32 import f32
from ecs_umans.compiled.jit import helper

# The constants of SplitMix64 (Steele, Lea and Flood 2014).
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
# Those of Wellons's lowbias32.
_SHORT_INCREMENT = np.uint32(0x9E3779B9)
_SHORT_MULTIPLIERS = np.uint32(0x7FEB352D), np.uint32(0x846CA68B)
_UNIT = f32(2.0**-24)


@helper
def mix(key: int | np.uint64, value: int) -> np.uint64:
    """A new key that depends on every bit of `key` and `value`."""
    bits = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * _INCREMENT
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@helper
def random_key(seed: int, agent_id: int, step: int, purpose: int) -> np.uint64:
    return mix(mix(mix(mix(0, seed), agent_id), step), purpose)


@helper
def uniform_pair(key: np.uint64, counter: int) -> tuple[float, float]:
    """Two independent float32 numbers in [0, 1)."""
    return _uniform(np.uint32(key & np.uint64(2**32 - 1)), counter), _uniform(
        np.uint32(key >> np.uint64(32)), counter
    )


@helper
def _uniform(key: np.uint32, counter: int) -> float:
    """In 32 bits, because few processors can multiply vectors of 64."""
    bits = np.uint32(key + np.uint32(counter) * _SHORT_INCREMENT)
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * _SHORT_MULTIPLIERS[0])
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * _SHORT_MULTIPLIERS[1])
    return f32(np.int32(bits >> np.uint32(8))) * _UNIT
