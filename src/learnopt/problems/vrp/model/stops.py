"""The rules of each stop."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints

NO_STOP = -1
Window = tuple[float, float]


class Stops(NamedTuple):
    """An array for each rule. Depots have rows too, of which only the window counts."""

    deliveries: Floats
    """Shape (stops, loads): brought from a depot, or from the stop in `picked_up_at`."""
    pickups: Floats
    """Shape (stops, loads): collected, and brought to a depot."""
    picked_up_at: Ints
    """The stop, not a depot, that the same vehicle must serve first; or NO_STOP."""
    windows: Floats
    """Shape (stops, 2): when the visit may begin. Either end may be infinite.

    For a stop in `VRP.several_windows`, they are its first opening and its last closing.
    """
    service: Floats
    prizes: Floats
    """The cost of leaving a stop out: infinite for one that is required."""
    priorities: Floats
    """Of the required stops, those with a higher priority are kept first."""
    release: Floats
    """Its trip leaves the depot no sooner."""
    setup: Floats
    """Spent before the service, unless the leg from the place before has no length."""
    max_late: Floats
    """By how much the visit may begin after a window closes. It may be infinite."""
    late_cost: Floats
    """For each unit of time late. With 0, a stop is late only so that none is left out."""

    @classmethod
    def without_rules(cls, size: int, loads: int = 0) -> "Stops":
        """Required stops with no load, window or service. Set the rest with `_replace`."""
        return cls(
            deliveries=np.zeros((size, loads)),
            pickups=np.zeros((size, loads)),
            picked_up_at=np.full(size, NO_STOP),
            windows=np.tile([-math.inf, math.inf], (size, 1)),
            service=np.zeros(size),
            prizes=np.full(size, math.inf),
            priorities=np.zeros(size),
            release=np.zeros(size),
            setup=np.zeros(size),
            max_late=np.zeros(size),
            late_cost=np.zeros(size),
        )


def joined_windows(windows: list[Window]) -> tuple[Window, ...]:
    """In order, with those that overlap or touch made one."""
    joined: list[Window] = []
    for opens, closes in sorted(windows):
        if joined and opens <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], closes)
        else:
            joined.append((opens, closes))
    return tuple(joined)
