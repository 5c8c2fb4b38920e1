"""When each vehicle works and rests, on its own day."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.io.tables.vocabulary.words import says
from learnopt.problems.vrp.model.fleet import Break
from learnopt.problems.vrp.read.sheets.sheet import BLANKS, Sheet
from learnopt.problems.vrp.read.sheets.times.clock import Clock, into_shift
from learnopt.problems.vrp.read.sheets.times.periods import Periods
from learnopt.problems.vrp.read.sheets.times.windows import into_afternoon

_SHIFT = ("shift", "shift_start", "shift_end")
_LONGEST_NIGHT_SHIFT = 16 * 60
_USUAL_BREAK_AFTER = 6 * 60


class Shifts(NamedTuple):
    """Each has an entry for each row of the vehicles."""

    hours: Floats
    """Shape (rows, 2). They include the days before only where the cells have dates."""
    is_dated: Bools
    breaks: list[Break | None]
    break_after: Floats
    max_driving: Floats


def days_off(sheet: Sheet, has_usual_shift: bool) -> list[int]:
    """The rows whose shift is a word such as `off`, or is missing where others have one."""
    columns = [sheet.table.column(sheet.roles[role]) for role in _SHIFT if sheet.has(role)]
    return [
        row
        for row, cells in enumerate(zip(*columns, strict=True))
        if any(says(cell, "off", "out_of_service") for cell in cells)
        or ({*cells} <= {*BLANKS, ""} and (any(cells) or not has_usual_shift))
    ]


class ShiftReader:
    def __init__(self, sheet: Sheet, usual: object) -> None:
        """`usual` is --shift."""
        self._sheet, self._has_usual = sheet, usual is not None
        self._parts = _periods(sheet, *_SHIFT, most=2)
        [self._usual] = _periods(_shift_option(sheet, usual), *_SHIFT)
        until = "break_end" if sheet.has("break_end") else "break_until"
        [self._breaks] = _periods(sheet, "break_window", "break_from", until)
        self.periods = [*self._parts, self._usual, self._breaks]

    def read(self, clock: Clock) -> Shifts:
        sheet, (hours, is_dated) = self._sheet, self._hours(clock)
        breaks = self._read_breaks(clock, hours)
        for second in self._parts[1:]:
            # A shift in two parts has a break between them.
            later, _ = clock.read(second, _LONGEST_NIGHT_SHIFT)
            for row in np.flatnonzero(second.is_filled.any(axis=1)).tolist():
                pause, (resumes, ends) = float(hours[row, 1]), later[row].tolist()
                if breaks[row] or not pause < resumes:
                    sheet.fault(
                        row, "a shift in two parts needs them in order, and no other break."
                    )
                    continue
                breaks[row], hours[row, 1] = Break(resumes - pause, pause, pause), ends
        limits = [
            clock.spans(sheet, role, math.inf, "hours") for role in ("break_after", "max_driving")
        ]
        for role, values in zip(("break_after", "max_driving"), limits, strict=True):
            sheet.refuse(
                role, np.flatnonzero(values == 0).tolist(), "Give more than 0, or leave it empty."
            )
            lacking = [
                row for row, rest in enumerate(breaks) if not rest and values[row] < math.inf
            ]
            sheet.refuse(role, lacking, "That needs a length for the break, under break_minutes.")
        for row, rest in enumerate(breaks):
            if (
                rest
                and not sheet.cells("break_after")[row]
                and (clock.is_real or rest.latest == math.inf)
            ):
                limits[0][row] = _USUAL_BREAK_AFTER
        return Shifts(hours, is_dated, breaks, limits[0], limits[1])

    def _hours(self, clock: Clock) -> tuple[Floats, Bools]:
        own, is_dated = clock.read(self._parts[0], _LONGEST_NIGHT_SHIFT)
        usual, usual_is_dated = clock.read(self._usual, _LONGEST_NIGHT_SHIFT)
        empty = ~self._parts[0].is_filled
        if self._has_usual and not empty.any():
            self._sheet.fault(None, "--shift does not apply, since each vehicle has its own.")
        shifts = np.where(empty, usual, own)
        shifts[:, 0] = np.maximum(shifts[:, 0], 0)
        # A row's own end may follow the start of a night's --shift.
        at_night = shifts[:, 1] + MINUTES_A_DAY - shifts[:, 0] <= _LONGEST_NIGHT_SHIFT
        shifts[at_night & clock.is_real, 1] += MINUTES_A_DAY
        for row in np.flatnonzero(shifts[:, 1] <= shifts[:, 0]).tolist():
            source = self._usual.sheet if empty[row].all() else self._sheet
            message = "the shift must end after it starts. A day later than 8:00 is 32:00."
            source.fault(row if source is self._sheet else None, message)
        return shifts, np.where(empty[:, 0], usual_is_dated, is_dated)

    def _read_breaks(self, clock: Clock, shifts: Floats) -> list[Break | None]:
        sheet, (periods, is_dated) = self._sheet, clock.read(self._breaks)
        if clock.is_real:
            if (shifts[:, 1] <= MINUTES_A_DAY).all():
                into_afternoon(self._breaks, periods, shifts[:, 0].min(), clock)
            into_shift(periods, is_dated, shifts[:, 0], shifts[:, 1])
        lengths, breaks = clock.spans(sheet, "break_minutes", 0).tolist(), list[Break | None]()
        for row, (length, (first, last)) in enumerate(zip(lengths, periods.tolist(), strict=True)):
            if not sheet.cells("break_minutes")[row] and self._breaks.is_filled[row].any():
                # With no length, the break is the whole of its window.
                if not 0 < last - first < math.inf:
                    sheet.fault(row, "a break needs break_minutes, or a start and an end.")
                length, last = last - first, first
            elif self._breaks.roles[1] == "break_end" and last < math.inf:
                last = max(first, last - length)
            elif first > -math.inf and last == math.inf:
                last = first
            breaks.append(Break(length, max(first, 0.0), last) if 0 < length < math.inf else None)
        return breaks


def _periods(sheet: Sheet, both: str, start: str, end: str, most: int = 1) -> list[Periods]:
    if not sheet.has(both):
        return [Periods.between(sheet, start, end)]
    if sheet.has(start) or sheet.has(end):
        other = sheet.title(start if sheet.has(start) else end)
        sheet.fault(None, f"it has both {sheet.title(both)} and {other}. Keep one.")
    return Periods.ranges(sheet, both, most)


def _shift_option(vehicles: Sheet, given: object) -> Sheet:
    if given is None or isinstance(given, str):
        cells: dict[str, object] = {"shift": "" if given is None else given.strip() or "nothing"}
    elif isinstance(given, tuple | list | np.ndarray) and len(given) == 2:
        cells = dict(zip(("shift_start", "shift_end"), given, strict=True))
    else:
        raise InputError(f"--shift takes a start and an end, such as 8:00-17:00, not {given!r}.")
    return Sheet.of_option("--shift", cells, vehicles.faults)
