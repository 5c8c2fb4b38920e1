"""Sorting inside kernels."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Ints

_BITS = 8
_DIGITS = 2**_BITS


class Sorting(NamedTuple):
    keys: Ints
    """None is negative."""
    order: Ints
    """The keys' positions, from that of the least."""
    spare: Ints
    starts: Ints


def new_sorting(size: int) -> Sorting:
    """With room for so many keys."""
    return Sorting(*[np.empty(length, np.int64) for length in (size, size, size, _DIGITS + 1)])


@kernel
def sort_keys(sorting: Sorting, count: int) -> None:
    """Fill in `order` for the first `count` keys, by a radix sort. Equal keys keep their order."""
    keys, order, spare, starts = sorting
    left = shift = 0
    for index in range(count):
        order[index] = index
        left |= keys[index]
    while left:
        digits = min(left + 1, _DIGITS)
        for digit in range(digits + 1):
            starts[digit] = 0
        for index in range(count):
            starts[(keys[index] >> shift) % _DIGITS + 1] += 1
            spare[index] = order[index]
        for digit in range(digits):
            starts[digit + 1] += starts[digit]
        for index in range(count):
            digit = (keys[spare[index]] >> shift) % _DIGITS
            order[starts[digit]] = spare[index]
            starts[digit] += 1
        left, shift = left >> _BITS, shift + _BITS
