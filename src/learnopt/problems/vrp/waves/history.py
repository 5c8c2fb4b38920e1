"""Where and when orders came on past days."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.waves.wave import orders_of

_MOST_ORDERS = 3000
_NEVER_AGAIN = 1e9
"""The length of a day where times are plain numbers."""


class History(NamedTuple):
    points: Floats
    """Shape (orders, 2), as `plane` gives them."""
    releases: Floats
    weight: float
    """How many orders a day each stands for."""

    @classmethod
    def of(cls, days: Sequence[VRP], rng: np.random.Generator) -> "History | None":
        """A sample of the days' orders, in random order. None if they have no coordinates."""
        places = [plane(day) for day in days]
        points = [
            each[orders_of(day)] for each, day in zip(places, days, strict=True) if each is not None
        ]
        if len(points) < len(days):
            return None
        releases = [day.stops.release[orders_of(day)] for day in days]
        period = day_length(days[0])
        count = sum(map(count_days, days))
        all_points, all_releases = np.concatenate(points), np.concatenate(releases) % period
        kept = rng.permutation(len(all_points))[:_MOST_ORDERS]
        return cls(all_points[kept], all_releases[kept], len(all_points) / len(kept) / count)

    def expected(self, period: float, now: float, until: Floats) -> Floats:
        """Shape (times, orders): how many orders like each will come from now until each time."""
        passed = np.floor((now - self.releases) / period)
        times = np.floor((until[:, None] - self.releases) / period) - passed
        return np.asarray(self.weight * times)


def day_length(instance: VRP) -> float:
    return MINUTES_A_DAY if instance.clock else _NEVER_AGAIN


def count_days(instance: VRP) -> int:
    """Those on which orders came."""
    return len(np.unique(instance.stops.release[orders_of(instance)] // day_length(instance)))


def plane(instance: VRP) -> Floats | None:
    """Shape (stops, 2). Places on the globe are in Mercator's projection, which keeps shapes."""
    if (latlon := instance.locations.latlon) is not None:
        latitudes, longitudes = np.radians(np.clip(latlon, [-89, -180], [89, 180])).T
        return np.column_stack([longitudes, np.arcsinh(np.tan(latitudes))])
    points = instance.locations.points
    return None if points is None else np.asarray(points[:, :2], float)
