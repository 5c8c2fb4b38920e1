from pathlib import Path

import numpy as np
import pytest

from learnopt.core.errors import InputError
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.generator import SHAPES, generate
from learnopt.problems.vrp.read.formats import vrplib
from learnopt.problems.vrp.read.formats.vrplib_writer import instance_text


@pytest.mark.parametrize("shape", SHAPES)
def test_every_stop_can_be_served_and_the_file_loses_nothing(shape):
    for seed, size in enumerate([1, 2, 3, *[40] * 12]):
        instance = generate(size, np.random.default_rng(seed), shape)
        alone = {stop - 1: [stop] for stop in range(1, size + 1)}
        plan = check_plan(instance, alone)
        assert (plan.violations, plan.unserved) == ([], [])
        text = instance_text(instance)
        assert text == instance_text(generate(size, np.random.default_rng(seed), shape))
        again = vrplib.parse(Path("day.vrp"), text)
        assert (again.fleet, again.rounding) == (instance.fleet, instance.rounding)
        np.testing.assert_equal(again.stops, instance.stops)
        np.testing.assert_equal(again.locations.points, instance.locations.points)
        np.testing.assert_equal(again.locations.cost_matrix(), instance.locations.cost_matrix())


@pytest.mark.parametrize(("size", "capacity"), [(20, 30), (50, 40), (100, 50)])
def test_uniform_is_the_papers_standard(size, capacity):
    instance = generate(size, np.random.default_rng(0))
    assert instance.fleet[0].capacity == (capacity,)
    assert set(instance.stops.deliveries[1:, 0]) <= set(range(1, 10))
    assert 0 <= instance.locations.points.min() < instance.locations.points.max() <= 1


def test_roads_differ_by_direction_and_have_slots():
    days = [generate(60, np.random.default_rng(seed), "roads") for seed in range(6)]
    assert all(not day.locations.symmetric for day in days)
    assert all({3600, 7200} <= set(np.diff(day.stops.windows).ravel()) for day in days)


@pytest.mark.parametrize(("size", "shape"), [(0, "uniform"), (200_000, "windows"), (5001, "roads")])
def test_sizes_past_the_limit_are_refused(size, shape):
    with pytest.raises(InputError, match="--size"):
        generate(size, np.random.default_rng(0), shape)
