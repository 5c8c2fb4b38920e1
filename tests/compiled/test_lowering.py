import math

import numpy as np
import pytest

from learnopt.compiled.jit import kernel


@kernel
def divide(number):
    return number // 1, number // 8, number % 8, number // 6, number % -4


@kernel
def swap(cube, a, b, c):
    cube[a, b, c], cube[0, -1, 1] = cube[0, -1, 1], cube[a, b, c]


@kernel
def extremes(a, b):
    return min(a, b), max(a, b), max(0, a, b), int(a)


@pytest.mark.parametrize("number", [-17, -8, -1, 0, 7, 2**62 + 3, np.int32(-9), -2.5])
def test_division_rounds_down(number):
    assert divide(number) == divide.py_func(number)


@pytest.mark.parametrize("place", [(1, 2, 3), (-1, -3, -2), (np.uint32(1), np.int8(-1), 0)])
@pytest.mark.parametrize("kind", [np.float32, bool])
def test_indexing_agrees_with_numpy(place, kind):
    ours = (np.arange(24).reshape(2, 3, 4) % 9).astype(kind)
    expected = ours.copy()
    swap(ours, *place)
    swap.py_func(expected, *place)
    assert np.array_equal(ours, expected)


@pytest.mark.parametrize("pair", [(3, -4), (-2.7, 1), (np.uint32(5), -1), (1.5, math.nan)])
def test_min_max_and_int_agree_with_python(pair):
    assert extremes(*pair) == extremes.py_func(*pair)
