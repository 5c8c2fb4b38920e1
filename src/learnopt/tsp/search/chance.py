"""Random numbers inside kernels, from a state that the caller owns."""

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints


def new_random(seed: int) -> Ints:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@inlined
def random_below(state: Ints, bound: int) -> int:
    """From a linear congruential generator, whose high bits are good enough to steer a search."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> np.uint64(33)) * bound >> 31)
