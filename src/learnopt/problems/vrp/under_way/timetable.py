"""Following an earlier plan at the times that it gave."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.schedule import excess
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Routes
from learnopt.problems.vrp.model.stops import Window


class Timetable:
    """Rows may have left the sheet since, so the plan's own times count where it has them."""

    def __init__(self, instance: VRP, routes: Routes, starts: Mapping[int, float]) -> None:
        self.instance = instance
        self.rounding = 0.5 if instance.clock or instance.time_unit == "s" else 0.005
        windows, release = instance.stops.windows.copy(), instance.stops.release.copy()
        # A source may be visited several times, and the plan gives one time for each stop.
        starts = {stop: at for stop, at in starts.items() if not instance.is_only_source[stop]}
        for stop, start in starts.items():
            earliest, latest = start - self.rounding, start + self.rounding
            for opens, closes in instance.windows_of(stop):
                if opens <= latest and earliest <= closes:
                    earliest, latest = max(earliest, opens), min(latest, closes)
            windows[stop] = earliest, latest
        for position, calls in routes.items():
            for depot, stop in pairwise(calls):
                if instance.is_depot[depot] and stop in starts:
                    leaves = self._leaves_depot(position, depot, stop, starts[stop])
                    release[stop] = max(release[stop], leaves)
        several = {s: each for s, each in instance.several_windows.items() if s not in starts}
        stops = instance.stops._replace(windows=windows, release=release)
        self.pinned = replace(instance, stops=stops, several_windows=several)

    def _leaves_depot(self, position: int, depot: int, stop: int, start: float) -> float:
        """A wait that no window explains was spent at the depot, before the order was known."""
        instance = self.instance
        if any(abs(opens - start) <= self.rounding for opens, _ in instance.windows_of(stop)):
            return 0.0
        _, driving = instance.legs(np.array(depot), np.array(stop), instance.vehicle(position))
        return start - self.rounding - float(driving)

    def follow(self, position: int, calls: Sequence[int], leaves: Window | None) -> list[Activity]:
        route = follow_route(self.pinned, position, calls, leaves)
        return [self.with_lateness(activity) for activity in route.activities]

    def with_lateness(self, activity: Activity) -> Activity:
        """By the stop's own windows."""
        if activity.kind != "stop":
            return activity._replace(late=0.0)
        windows = self.instance.windows_of(activity.stop)
        passed = [closes for opens, closes in windows if not excess(opens, activity.start)]
        return activity._replace(late=excess(activity.start, max(passed, default=math.inf)))
