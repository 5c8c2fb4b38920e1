import numpy as np
import pytest

from learnopt.compiled.sorting import new_sorting, sort_keys


@pytest.mark.parametrize("count", [0, 1, 500])
@pytest.mark.parametrize("bound", [1, 2, 255, 256, 257, 70_000, 2**63])
def test_keys_are_sorted_and_equal_ones_keep_their_order(count, bound):
    rng, sorting = np.random.default_rng(0), new_sorting(600)
    sorting.keys[:] = rng.choice([bound - 1, *rng.integers(bound, size=100)], 600)
    sort_keys(sorting, count)
    assert sorting.order[:count].tolist() == sorting.keys[:count].argsort(kind="stable").tolist()
