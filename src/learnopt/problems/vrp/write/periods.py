"""How the time is spent on the way to each place, for all the routes of a plan at once."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.problems.vrp.check.schedule import TOLERANCE
from learnopt.problems.vrp.check.violations import Route
from learnopt.problems.vrp.model.instance import VRP
from learnopt.routing.page.content import Activity

ACTIVITIES: tuple[Activity, ...] = ("driving", "waiting", "break", "driving", "waiting", "service")
"""In their order. On the way to a place with no break, only the first and the last two happen."""
DRIVING_BEFORE, BREAK, DRIVING_AFTER = 0, 2, 3


class Periods:
    """The routes' places are laid end to end. Each has the time from leaving the one before."""

    def __init__(self, instance: VRP, routes: Sequence[Route]) -> None:
        sizes = np.array([len(route.places) for route in routes], np.int64)
        self.route = np.repeat(np.arange(len(routes)), sizes)
        firsts = np.cumsum(sizes) - sizes
        self.index = np.arange(sizes.sum()) - firsts[self.route]
        """Each place's position in its route, where the start is 0."""
        places = list(chain.from_iterable(route.places for route in routes))
        self.driving = joined([map(attrgetter("driving"), places)])
        self.service_start = joined(route.timetable.starts for route in routes)
        self.departure = self.service_start + joined([map(attrgetter("service"), places)])

        now = np.roll(self.departure, 1)
        ends = np.full((len(places), len(ACTIVITIES)), -np.inf)
        ends[:, 0], ends[:, -2], ends[:, -1] = (
            now + self.driving,
            self.service_start,
            self.departure,
        )
        for first, route in zip(firsts.tolist(), routes, strict=True):
            began, before = route.timetable.break_start, route.timetable.break_before
            if began is not None and before and (rest := instance.vehicle(route.vehicle).rest):
                arrival, over = ends[first + before, 0], began + rest.duration
                still_to_drive = max(0.0, arrival - began)
                ends[first + before, :4] = min(arrival, began), began, over, over + still_to_drive
        ends[firsts] = -np.inf
        self.starts, self.ends = np.empty_like(ends), np.empty_like(ends)
        """Shape (places, activities). One that does not happen ends as it starts."""
        for activity, end in enumerate(ends.T):
            self.starts[:, activity] = now
            now = np.where(end > now + TOLERANCE * np.maximum(1.0, np.abs(now)), end, now)
            self.ends[:, activity] = now
        self.lengths = self.ends - self.starts

    def spent(self, activity: Activity) -> Floats:
        """For each place."""
        return np.asarray(self.lengths[:, [each == activity for each in ACTIVITIES]].sum(axis=1))


def joined(parts: Iterable[Iterable[float]]) -> Floats:
    return np.fromiter(chain.from_iterable(parts), float)
