"""The fleet, from its sheet and from the options that fill that sheet's empty cells."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import check_choice
from learnopt.io.tables.units import KILOMETRES
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.validity import MAX_TRIPS, MAX_VEHICLES
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.amounts import Load
from learnopt.problems.vrp.read.sheets.profiles import profiles_of, speed_factors
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.times.clock import Clock
from learnopt.problems.vrp.read.sheets.times.hours import refuse_false_hours
from learnopt.problems.vrp.read.sheets.times.shifts import Shifts
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.routing.locations import MEASURES


class Bases(NamedTuple):
    """For each row of the vehicles, its depots' positions among the stops."""

    starts: list[int | None]
    ends: list[int | None]
    reloads: list[tuple[int, ...]]


def counts_of(sheet: Sheet) -> list[int]:
    counts = sheet.amounts("count", 1, whole=True)
    if not 0 < counts.sum() <= MAX_VEHICLES:
        message = f"it has {counts.sum():,.0f} vehicles. Give from 1 to {MAX_VEHICLES:,}."
        raise sheet.table.error(None, message)
    return list(map(int, counts))


class FleetReader:
    def __init__(self, sheet: Sheet, options: FleetOptions, clock: Clock, travel: Travel) -> None:
        self._sheet, self._options, self._clock, self._travel = sheet, options, clock, travel
        self.notes: list[str] = []
        self.unit: str | None = None
        """Of the objective."""

    def read(
        self, loads: Sequence[Load], skills: Sequence[frozenset[str]], bases: Bases, shifts: Shifts
    ) -> list[Vehicle]:
        """One for each row, on a day of its own."""
        sheet, clock = self._sheet, self._clock
        columns: dict[str, Any] = {
            "name": sheet.cells("name"),
            "count": counts_of(sheet),
            "start": bases.starts,
            "end": bases.ends,
            "capacity": self._capacities(loads),
            "shift_start": shifts.hours[:, 0],
            "shift_end": shifts.hours[:, 1],
            "max_duration": clock.spans(sheet, "max_hours", math.inf),
            "max_distance": self._max_distances(),
            "max_stops": sheet.amounts("max_stops", math.inf, whole=True),
            "skills": skills,
            "rest": shifts.breaks,
            "break_after": shifts.break_after,
            "max_driving": shifts.max_driving,
            "profile": profiles_of(sheet),
            "speed_factor": speed_factors(sheet, self._options),
            **self._trips(bases),
            **self._costs(),
            **self._overtime(),
        }
        refuse_false_hours(sheet, "max_hours", columns["max_duration"], shifts.hours)
        for role in ("break_after", "max_driving", "overtime_after"):
            refuse_false_hours(sheet, role, columns[role], shifts.hours)
        lists = (
            each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values()
        )
        return [Vehicle(**dict(zip(columns, row, strict=True))) for row in zip(*lists, strict=True)]

    def _capacities(self, loads: Sequence[Load]) -> list[tuple[float, ...]]:
        columns = [load.capacities(self._sheet).tolist() for load in loads]
        for load, column in zip(loads, columns, strict=True):
            if min(column) == math.inf:
                self.notes.append(f"there is no limit on {load.name}")
        return list(zip(*columns, strict=True)) or [()] * len(self._sheet)

    def _max_distances(self) -> Floats:
        if self._sheet.has("max_km"):
            self._travel.need_distances(self._sheet.title("max_km"))
        units: dict[str | None, float] = {
            "km": 1.0,
            "mi": KILOMETRES["mi"],
            None: self._km("max_km"),
        }
        return self._sheet.amounts("max_km", math.inf, units=units)

    def _km(self, role: str) -> float:
        """The unit in a column's name, in kilometres."""
        if not self._sheet.has(role) or (unit := self._sheet.unit(role, KILOMETRES)) is None:
            return 1.0
        self._travel.need_kilometres(self._sheet.title(role))
        return KILOMETRES[unit]

    def _trips(self, bases: Bases) -> dict[str, Any]:
        sheet, options, clock = self._sheet, self._options, self._clock
        usual = sheet.option("max_trips", options.max_trips)
        trips = sheet.amounts("max_trips", math.inf, whole=True)
        is_given = np.array([bool(cell) for cell in sheet.cells("max_trips")])
        # A vehicle whose trips are said to be unlimited makes as many as any may.
        trips = np.where(
            is_given, np.where(np.isinf(trips), MAX_TRIPS, trips), options.max_trips or math.nan
        )
        wanted = f"Give a whole number from 1 to {MAX_TRIPS}."
        sheet.refuse(
            "max_trips",
            np.flatnonzero(is_given & ((trips < 1) | (trips > MAX_TRIPS))).tolist(),
            wanted,
        )
        usual.refuse("max_trips", [0] * ((options.max_trips or 0) > MAX_TRIPS), wanted)
        for row in np.flatnonzero(trips > 1).tolist():
            if bases.starts[row] is None and not bases.reloads[row]:
                sheet.fault(row, "it makes several trips, and starts at no depot. Give reload_at.")
        minutes = sheet.option("reload_minutes", options.reload_minutes)
        if minutes.has("reload_minutes") and not ((trips > 1).any() or any(bases.reloads)):
            minutes.fault(None, "it does not apply, since no vehicle reloads. Give --max-trips.")
        return {
            "max_trips": [None if math.isnan(count) else int(count) for count in trips.tolist()],
            "reload_duration": clock.spans(
                sheet, "reload_minutes", clock.spans(minutes, "reload_minutes", 0.0)[0]
            ),
            "reload_at": bases.reloads,
        }

    def _overtime(self) -> dict[str, Floats]:
        sheet, roles = self._sheet, ("overtime_after", "overtime_cost_per_hour")
        for row, cells in enumerate(zip(*map(sheet.cells, roles), strict=True)):
            if any(cells) and not all(cells):
                sheet.fault(row, f"overtime needs both {' and '.join(roles)}.")
        costs = sheet.amounts(roles[1], 0.0) / 60
        self.unit = None if costs.any() else self.unit
        return {
            "overtime_after": self._clock.spans(sheet, roles[0], math.inf, "hours"),
            "overtime_cost": costs,
        }

    def _costs(self) -> dict[str, Floats]:
        sheet, travel, cost = self._sheet, self._travel, self._options.cost
        rates = ("cost_per_km", "cost_per_hour")
        fixed, per_km, per_hour = (sheet.amounts(role, 0.0) for role in ("fixed_cost", *rates))
        costs = {"fixed_cost": fixed}
        if any(map(sheet.has, rates)):
            if cost is not None:
                sheet.fault(None, "--cost does not apply, since each vehicle has its own.")
            for row, cells in enumerate(
                zip(*map(sheet.cells, ("fixed_cost", *rates)), strict=True)
            ):
                if not any(cells):
                    sheet.fault(
                        row, "this vehicle has no costs, and others have. If free, write 0."
                    )
            if per_km.any():
                travel.need_kilometres(sheet.title("cost_per_km"))
                per_km /= self._km("cost_per_km")
            if per_hour.any():
                travel.need_times(sheet.title("cost_per_hour"), in_minutes=True)
            return costs | {"distance_cost": per_km, "duration_cost": per_hour / 60}
        cost = cost or ("distance" if travel.has_distances else "duration")
        check_choice("--cost", cost, MEASURES)
        if cost == "distance":
            travel.need_distances("--cost distance")
            unit = travel.locations.unit
        else:
            travel.need_times("--cost duration", in_minutes=False)
            costs |= {"distance_cost": 0 * fixed, "driving_cost": 0 * fixed + 1}
            unit = "min" if travel.has_minutes else None
        if fixed.any():
            self.notes.append(f"beside the fixed costs, each {unit or f'unit of {cost}'} costs 1")
        self.unit = None if fixed.any() else unit
        return costs
