"""The times of both sheets together, on the days that are planned."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.io.text import shown
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.rows.choose import Rows
from learnopt.problems.vrp.read.sheets.times import rota
from learnopt.problems.vrp.read.sheets.times.clock import Clock, into_shift
from learnopt.problems.vrp.read.sheets.times.periods import Periods
from learnopt.problems.vrp.read.sheets.times.shifts import ShiftReader
from learnopt.problems.vrp.read.sheets.times.windows import WindowReader, Windows, on_their_days
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.routing.locations import Locations


class Schedule(NamedTuple):
    fleet: tuple[Vehicle, ...]
    """A row for each shift."""
    vehicle_rows: list[int]
    """Each shift's row among the vehicles."""
    windows: Windows
    releases: Floats
    bounds_returns: bool
    """False if a depot's window is only for leaving it."""
    about_depots: str
    """A line for the summary."""


class ScheduleReader:
    def __init__(self, rows: Rows, travel: Travel, options: FleetOptions) -> None:
        self._rows, self._depots = rows, sorted(rows.depots)
        self._is_depot = np.isin(np.arange(len(rows.stops)), self._depots)
        self._windows = WindowReader(rows.stops, rows.calendar.weekdays)
        self._releases = Periods.between(rows.stops, "release", "")
        shifts = ShiftReader(rows.vehicles, options.shift)
        groups = [*self._windows.periods, *shifts.periods, self._releases]
        self.clock = Clock(groups, travel, rows.calendar)
        if len(rows.calendar.planned) > 1:
            travel.need_times("a plan for several days", in_minutes=True)
        self.shifts = shifts.read(self.clock)

    def read(self, vehicles: list[Vehicle], service: Floats, locations: Locations) -> Schedule:
        """`vehicles` have the `shifts`, a row each."""
        calendar = self._rows.calendar
        if calendar.planned:
            vehicles = list(map(rota.on_own_day, vehicles, self.shifts.is_dated.tolist()))
        hours = rota.working_hours(vehicles)
        windows = self._windows.read(self.clock, hours, self._depots, service)
        for depot in windows.several.keys() & self._depots:
            cause = "this is a depot, which has only one window. Give its first and last time."
            self._rows.stops.fault(depot, cause)
        bounds_returns = rota.depots_stay_open(windows.hull, self._is_depot)
        note = self._about_depots(locations, windows.hull, service, bounds_returns)
        if service[self._depots].any():
            vehicles = [rota.with_loading(each, service, windows.hull) for each in vehicles]
        shifts = list(enumerate(vehicles))
        if calendar.planned:
            day = rota.whole_day(vehicles)
            on_their_days(windows, self._rows.stops, calendar, day, self._is_depot)
            if calendar.planned != [calendar.first]:
                vehicles = self._with_depot_hours(vehicles, windows, bounds_returns)
            days = calendar.all_spans(self._rows.vehicles)[:, 0]
            shifts = rota.on_each_day(vehicles, days, calendar)
        return Schedule(
            fleet=tuple(vehicle for _, vehicle in shifts),
            vehicle_rows=[row for row, _ in shifts],
            windows=windows,
            releases=self._read_releases(hours),
            bounds_returns=bounds_returns,
            about_depots=note,
        )

    def _with_depot_hours(
        self, vehicles: list[Vehicle], windows: Windows, bounds_returns: bool
    ) -> list[Vehicle]:
        """A depot has one window, so its hours on each of several days go into the shifts."""
        daily = np.where(windows.is_dated[:, None], [-math.inf, math.inf], windows.hull)
        for depot in self._depots if not bounds_returns else ():
            if daily[depot, 1] < math.inf:
                cause = "over several days, a latest time to leave a depot is unsupported."
                self._rows.stops.fault(depot, f"{cause} Give its whole day.")
        windows.hull[self._is_depot & ~windows.is_dated] = -math.inf, math.inf
        return [rota.within_depot_hours(each, daily, bounds_returns) for each in vehicles]

    def _read_releases(self, hours: Window) -> Floats:
        """One with no date is on the stop's first day."""
        calendar, (times, is_dated) = self._rows.calendar, self.clock.read(self._releases)
        if self.clock.is_real and MINUTES_A_DAY < hours[1] < math.inf:
            into_shift(times, is_dated, *hours)
        if calendar.planned:
            days = np.maximum(0, calendar.spans(self._rows.stops)[:, 0] - (calendar.first or 0))
            times[~is_dated, 0] += days[~is_dated] * MINUTES_A_DAY
        return np.maximum(times[:, 0], 0)

    def _about_depots(
        self, locations: Locations, windows: Floats, service: Floats, bounds_returns: bool
    ) -> str:
        depots = self._depots
        names = ", ".join(map(shown, locations.labels_of(depots[:5]))) or "none"
        more = f" and {len(depots) - 5:,} more" if len(depots) > 5 else ""
        title = "depots" if len(depots) > 1 else "depot"
        parts = [f"{title}: {names}{more}"]
        if np.isfinite(windows[depots]).any():
            use = "both leaving and returning"
            if not bounds_returns:
                use = "leaving only, as it closes before any stop opens"
            parts.append(f"a depot's window is for {use}")
        if service[depots].any():
            parts.append("a depot's service is the time to load, before each trip")
        return "; ".join(parts)
