"""The fleet, from its sheet and from the options that fill that sheet's empty cells."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError, check_choice
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.validity import MAX_VEHICLES
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.clock import Clock, Periods, into_shift
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.loads import Load, no_limit_on
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.routing.locations import MEASURES
from learnopt.routing.units import METRES, unit_in

_LONGEST_NIGHT_SHIFT = 16 * 60
_ANYWHERE = "anywhere"


class Fleet(NamedTuple):
    vehicles: tuple[Vehicle, ...]
    depots: dict[int, str]
    """Why each is one. A vehicle that is off duty, or goes no way back, still marks its own."""
    unit: str | None
    """Of the objective."""
    notes: list[str]


class FleetReader:
    def __init__(self, sheet: Sheet, options: FleetOptions) -> None:
        self._sheet, self._options, self._notes = sheet, options, list[str]()
        self._depots: dict[int, str] = {}
        self._shifts = Periods(sheet, "shift_start", "shift_end", "shift")
        self._breaks = Periods(sheet, "break_from", "break_until", "break_window")
        self._usual_shift = Periods(self._shift_option(), "shift_start", "shift_end", "shift")
        self.periods = [self._shifts, self._usual_shift, self._breaks]

    def read(
        self,
        loads: Sequence[Load],
        skills: Sequence[frozenset[str]],
        labels: Labels,
        clock: Clock,
        travel: Travel,
    ) -> Fleet:
        sheet = self._sheet
        counts, shifts = self._counts(), self._read_shifts(clock)
        starts, ends = self._ends(labels)
        if sheet.has("max_km"):
            travel.need_distances(sheet.title("max_km"))
        costs, unit = self._costs(travel)
        columns = {
            "name": sheet.cells("name"),
            "count": counts,
            "start": starts,
            "end": ends,
            "capacity": self._capacities(loads),
            "shift_start": shifts[:, 0].tolist(),
            "shift_end": shifts[:, 1].tolist(),
            "max_duration": clock.spans(sheet, "max_hours", math.inf).tolist(),
            "max_distance": (
                sheet.amounts("max_km", math.inf) * self._km("max_km", travel)
            ).tolist(),
            "max_stops": sheet.amounts("max_stops", math.inf, whole=True).tolist(),
            "skills": skills,
            "rest": self._read_breaks(clock, shifts),
            **{name: values.tolist() for name, values in costs.items()},
        }
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        vehicles = tuple(Vehicle(**row) for row in rows if row["count"])
        return Fleet(vehicles, self._depots, unit, self._notes)

    def _shift_option(self) -> Sheet:
        given = self._options.shift
        if given is None or isinstance(given, str):
            cells = {"shift": "" if given is None else given.strip() or "nothing"}
        elif np.iterable(given) and len(given) == 2:
            cells = dict(zip(("shift_start", "shift_end"), map(cell_of, given), strict=True))
        else:
            raise InputError(
                f"--shift takes a start and an end, such as 8:00-17:00, not {given!r}."
            )
        return Sheet.of_option("--shift", cells, self._sheet.faults)

    def _refuse_if_unused(self, option: str, given: object, is_needed: object) -> None:
        if given is not None and not is_needed:
            self._sheet.fault(None, f"{option} does not apply, since each vehicle has its own.")

    def _counts(self) -> list[int]:
        counts = self._sheet.amounts("count", 1, whole=True)
        if not 0 < counts.sum() <= MAX_VEHICLES:
            message = f"it has {counts.sum():,.0f} vehicles. Give from 1 to {MAX_VEHICLES:,}."
            raise self._sheet.table.error(None, message)
        return list(map(int, counts))

    def _capacities(self, loads: Sequence[Load]) -> list[tuple[float, ...]]:
        sheet, columns = self._sheet, []
        for load in loads:
            role = load.role("capacity")
            values, empty = sheet.amounts(role, math.inf), [not cell for cell in sheet.cells(role)]
            self._refuse_if_unused(f"--capacity for {load.name}", load.capacity, any(empty))
            with sheet.faults.collecting():
                sheet.table.refuse_total(np.nan_to_num(values, posinf=0), sheet.cells("name"))
            values[empty] = math.inf if load.capacity is None else load.capacity
            if np.isinf(values).all():
                self._notes.append(no_limit_on(load.name))
            columns.append(values.tolist())
        return list(zip(*columns, strict=True)) or [()] * len(sheet)

    def _ends(self, labels: Labels) -> tuple[list[int | None], list[int | None]]:
        sheet, options = self._sheet, self._options
        if options.open and options.end is not None and str(options.end).casefold() != _ANYWHERE:
            raise InputError("--open and --end exclude each other: an open route ends at a stop.")

        def depot(source: Sheet, role: str, row: int) -> int | None:
            if source.cells(role)[row].casefold() == _ANYWHERE:
                return None
            if (stop := labels.find(source, role, row)) is not None:
                self._depots.setdefault(stop, f"a vehicle's {role}")
            return stop

        def column(
            role: str, given: str | int | None, usual: Sequence[int | None]
        ) -> list[int | None]:
            cells = sheet.cells(role)
            self._refuse_if_unused(f"--{role}", given, not all(cells))
            if given is not None:
                option = Sheet.of_option(
                    f"--{role}", {"the depot": str(given).strip()}, sheet.faults
                )
                option.roles = {role: 0}
                usual = [depot(option, role, 0)] * len(sheet)
            elif role == "start" and not all(cells):
                self._depots[0] = "the first row, and no start is given"
            return [
                depot(sheet, role, row) if cell else usual[row] for row, cell in enumerate(cells)
            ]

        starts = column("start", options.start, [0] * len(sheet))
        ends = column("end", options.end, starts)
        return starts, [None] * len(sheet) if options.open else ends

    def _read_shifts(self, clock: Clock) -> Floats:
        shifts, _ = clock.read(self._shifts, _LONGEST_NIGHT_SHIFT)
        usual, _ = clock.read(self._usual_shift, _LONGEST_NIGHT_SHIFT)
        empty = np.array([[not text for text in side] for side in self._shifts.texts]).T
        self._refuse_if_unused("--shift", self._options.shift, empty.any())
        shifts = np.where(empty, usual, shifts)
        shifts[:, 0] = np.maximum(shifts[:, 0], 0)
        # A row's own end may follow the start of a night's --shift.
        at_night = shifts[:, 1] + MINUTES_A_DAY - shifts[:, 0] <= _LONGEST_NIGHT_SHIFT
        shifts[at_night & clock.is_real, 1] += MINUTES_A_DAY
        for row in np.flatnonzero(shifts[:, 1] <= shifts[:, 0]).tolist():
            source = self._usual_shift.sheet if empty[row].all() else self._sheet
            message = "the shift must end after it starts. A day later than 8:00 is 32:00."
            source.fault(row if source is self._sheet else None, message)
        return shifts

    def _read_breaks(self, clock: Clock, shifts: Floats) -> list[Break | None]:
        sheet, (periods, dated) = self._sheet, clock.read(self._breaks)
        if clock.is_real:
            into_shift(periods, dated, shifts[:, 0], shifts[:, 1])
        lengths, breaks = clock.spans(sheet, "break_minutes", 0).tolist(), list[Break | None]()
        for row, cells in enumerate(
            zip(sheet.cells("break_minutes"), *self._breaks.texts, strict=True)
        ):
            if (lengths[row] or not cells[0]) and any(cells) and not all(cells):
                sheet.fault(row, "a break needs break_minutes, break_from and break_until.")
            breaks.append(Break(lengths[row], *periods[row].tolist()) if lengths[row] else None)
        return breaks

    def _km(self, role: str, travel: Travel) -> float:
        """The unit in a column's name, in kilometres."""
        title = self._sheet.title(role)
        if not self._sheet.has(role) or (unit := unit_in(title)) not in METRES:
            return 1.0
        travel.need_kilometres(title)
        return METRES[unit] / 1000

    def _costs(self, travel: Travel) -> tuple[dict[str, Floats], str | None]:
        sheet, cost, rates = self._sheet, self._options.cost, ("cost_per_km", "cost_per_hour")
        fixed, per_km, per_hour = (sheet.amounts(role, 0.0) for role in ("fixed_cost", *rates))
        costs = {"fixed_cost": fixed}
        if any(map(sheet.has, rates)):
            self._refuse_if_unused("--cost", cost, False)
            for row, cells in enumerate(
                zip(*map(sheet.cells, ("fixed_cost", *rates)), strict=True)
            ):
                if not any(cells):
                    sheet.fault(
                        row, "this vehicle has no costs, and others have. If free, write 0."
                    )
            if per_km.any():
                travel.need_kilometres(sheet.title("cost_per_km"))
                per_km /= self._km("cost_per_km", travel)
            if per_hour.any():
                travel.need_times(sheet.title("cost_per_hour"), in_minutes=True)
            return costs | {"distance_cost": per_km, "duration_cost": per_hour / 60}, None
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
            self._notes.append(f"beside the fixed costs, each {unit or f'unit of {cost}'} costs 1")
        return costs, None if fixed.any() else unit
