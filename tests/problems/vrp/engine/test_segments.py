"""Joined segments against driving the stops one by one."""

from functools import reduce

import numpy as np
import pytest

from learnopt.problems.vrp.engine.rules import segments

join, window, duration = (f.py_func for f in (segments.join, segments.window, segments.duration))


def driven(stops, legs, departure):
    """The time warp, and the time at the end."""
    now, warp = departure, 0.0
    for (opens, closes, service), leg in zip(stops, [0, *legs], strict=True):
        now = max(now + leg, opens)
        warp += max(0.0, now - closes)
        now = min(now, closes) + service
    return warp, now


def joined(stops, legs):
    rest = zip(legs, stops[1:], strict=True)
    return reduce(lambda head, each: join(head, each[0], window(*each[1])), rest, window(*stops[0]))


@pytest.mark.parametrize("seed", range(40))
def test_a_segment_has_the_least_warp_and_duration_however_it_was_joined(seed):
    rng = np.random.default_rng(seed)
    opens = np.sort(rng.integers(0, 120, 5)).tolist()
    stops = [(each, each + int(rng.integers(0, 50)), int(rng.integers(0, 9))) for each in opens]
    legs = rng.integers(1, 20, 4).tolist()
    whole = joined(stops, legs)
    assert join(joined(stops[:2], legs[:1]), legs[1], joined(stops[2:], legs[2:])) == whole
    ends = {leaves: driven(stops, legs, leaves) for leaves in range(stops[0][0], stops[0][1] + 1)}
    best = min((warp, end + warp - leaves) for leaves, (warp, end) in ends.items())
    assert (whole.warp, duration(whole)) == best
