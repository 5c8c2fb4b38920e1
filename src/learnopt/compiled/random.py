"""Random numbers inside kernels, from a state that the caller owns."""

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints


def new_random(generator: np.random.Generator) -> Ints:
    return random_from(generator.bit_generator.random_raw(16)[8])


def random_from(bits: int) -> Ints:
    """From 64 random bits. It has a cache line to itself, as threads would fight over one."""
    state = np.empty(16, np.uint64)[8:9]
    state[0] = bits
    return state


@inlined
def random_below(state: Ints, bound: int) -> int:
    """From a linear congruential generator, whose high bits are good enough to steer a search."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> np.uint64(33)) * bound >> 31)
