"""The dates of stops and of shifts, and the days that are planned."""

import datetime as dt
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.moments import (
    NO_DATES,
    date_of,
    dates_of,
    moment_of,
    serial_date,
    split_ranges,
)
from learnopt.io.text import counted, shown
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.times.weekdays import WORKING_DAYS

MAX_DAYS = 100
_DATES = ("date", "date_from", "date_until")
_TIMES = ("window", "appointment", "finish_by", "shift", "break", "release")
"""What the roles begin with whose cells may have a date beside a time."""
_WANTED = "Give a date such as 2027-03-01, or leave it empty."


class Calendar:
    """Days are ordinals, and an open end is infinite."""

    def __init__(self, stops: Sheet, vehicles: Sheet, options: FleetOptions) -> None:
        asked = _asked(options)
        texts = {*asked, *_dates_in(stops), *_dates_in(vehicles)}
        self.days, self._is_certain = _read_dates(texts)
        """By the text of each date."""
        for text in asked:
            if text not in self.days:
                raise InputError(f"{shown(text)} is no date. {_WANTED.partition(',')[0]}.")
        self.asked = [self.days[text] for text in asked]
        """The first and last day of --date or --days, or nothing."""
        if self.asked and not 0 <= self.asked[-1] - self.asked[0] < MAX_DAYS:
            raise InputError(f"--days takes the earlier date first, and at most {MAX_DAYS} days.")
        self._repeats = options.days is not None
        self.planned: list[int] = []
        """The days that have shifts, if shifts have dates. `settle` finds them."""
        self.first: int | None = None
        """The day whose midnight times are counted from."""

    @property
    def first_day(self) -> dt.date | None:
        is_known = self._is_certain or len(self.planned) > 1
        return dt.date.fromordinal(self.first) if self.first and is_known else None

    @property
    def weekdays(self) -> frozenset[int]:
        """Those that are planned, from Monday as 0. With no dates, it may be any working day."""
        days = self.planned or [self.first or 0]
        known = (dt.date.fromordinal(day).weekday() for day in days if day and self.first_day)
        return frozenset(known) or WORKING_DAYS

    def spans(self, sheet: Sheet) -> Floats:
        """Shape (rows, 2): the first and the last day of each, by its columns of dates."""
        on, first, last = (self._column(sheet, role) for role in _DATES)
        spans = np.column_stack([np.fmax(on, first), np.fmin(on, last)])
        spans = np.where(np.isnan(spans), [-math.inf, math.inf], spans)
        for row in np.flatnonzero(spans[:, 1] < spans[:, 0]).tolist():
            sheet.fault(row, "its last date is before its first. Correct one of them.")
            spans[row] = -math.inf, math.inf
        return spans

    def all_spans(self, sheet: Sheet) -> Floats:
        """For a row with no date of its own, by the dates of its window or of its shift's start."""
        spans, timed = self.spans(sheet), np.full((len(sheet), 2), math.nan)
        starts = (
            ("shift", "shift_start") if sheet.subject == "vehicles" else ("window", "appointment")
        )
        for role in sheet.roles:
            if role in starts or (sheet.subject == "stops" and role.startswith(starts)):
                cells = sheet.distinct(role)
                days = [
                    [self.days.get(t, math.nan) for t in _dates_of(text)] or [math.nan]
                    for text in cells.texts
                ]
                timed[:, 0] = np.fmin(timed[:, 0], cells.by_row([each[0] for each in days], float))
                timed[:, 1] = np.fmax(timed[:, 1], cells.by_row([each[-1] for each in days], float))
        if sheet.subject == "vehicles":
            timed[:, 1] = timed[:, 0]
        is_timed = np.isinf(spans).all(axis=1) & ~np.isnan(timed[:, 0])
        spans[is_timed] = timed[is_timed]
        return spans

    def keeps(self, sheet: Sheet) -> Bools:
        """The rows that are on a day of --date or --days, or that have no date."""
        if not self.asked:
            return np.ones(len(sheet), bool)
        first, last = self.all_spans(sheet).T
        return np.asarray((first <= self.asked[-1]) & (last >= self.asked[0]))

    def settle(self, stops: Sheet, is_depot: Bools, vehicles: Sheet) -> list[Doubt]:
        """Find the days to plan, from the rows that are kept."""
        shifts, own = self.all_spans(vehicles)[:, 0], self.spans(stops)[~is_depot]
        spans = self.all_spans(stops)[~is_depot]
        if self._repeats:
            self.planned = list(range(self.asked[0], self.asked[-1] + 1))
        else:
            self.planned = _finite(shifts)
        # Of a stop that may be served on any of several days, the first is no reason to begin then.
        due = _finite(np.where(np.isfinite(own).any(axis=1), own[:, 1], spans[:, 0]))
        if self.asked or self.planned:
            self.first = self.asked[0] if self.asked else min(self.planned[:1] + due[:1])
            return []
        firsts, lasts = _finite(own[:, 0]), _finite(own[:, 1])
        timed = _finite(spans[~np.isfinite(own).any(axis=1)])
        self.first = min(firsts[-1:] + timed[:1], default=None)
        has_shifts = any(map(vehicles.has, ("shift", "shift_end")))
        if (firsts and lasts and firsts[-1] > lasts[0]) or (
            has_shifts and timed and timed[-1] - timed[0] > 1
        ):
            return [self._which(stops, _finite(spans))]
        if self.first is None and lasts and _has_dated_releases(stops):
            # Deadlines alone leave the day open, and a release with a date needs to know it.
            if len(lasts) > 1:
                return [self._which(stops, lasts)]
            self.first = lasts[0]
        if self.first is None and not lasts:
            self.first = min(self.days.values(), default=None)
        return []

    def _which(self, stops: Sheet, days: list[int]) -> Doubt:
        texts = {day: text for text, day in self.days.items()}
        first, last = (
            str(dt.date.fromordinal(day)) if self._is_certain else texts[day]
            for day in (days[0], days[-1])
        )
        message = (
            f"its stops are on {counted(len(days), 'date')}, from {first} to {last}, and the "
            f"vehicles have none. Plan one day with --date, or all with --days {first}..{last}."
        )
        return Doubt(str(stops.table.error(None, message)), [Setting("date", first)])

    def _column(self, sheet: Sheet, role: str) -> Floats:
        cells = sheet.distinct(role)
        days = {text: self.days.get(_day_of(text) or "", math.nan) for text in cells.texts}
        sheet.refuse(role, cells.rows_where(lambda text: text and math.isnan(days[text])), _WANTED)
        return cells.by_row(list(days.values()), float)


def _asked(options: FleetOptions) -> list[str]:
    given = options.days
    if options.date is not None:
        if given is not None:
            raise InputError("--date and --days exclude each other. Give one.")
        given = [options.date]
    elif isinstance(given, str):
        given = given.split("..")
    if given is None:
        return []
    if options.date is None and not (isinstance(given, Sequence) and len(given) == 2):
        raise InputError("--days takes a first and a last date, such as 2027-03-01..2027-03-05.")
    return [date_of(text) or text for text in map(cell_of, given)]


def _has_dated_releases(stops: Sheet) -> bool:
    return stops.has("release") and any(map(_day_of, stops.distinct("release").texts))


def _day_of(cell: str) -> str | None:
    return date_of(cell) or serial_date(cell) or next(iter(_dates_of(cell)), None)


def _dates_of(cell: str) -> list[str]:
    """Those beside the times of a cell."""
    if not re.search(r"\d\d[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d\d|[^\W\d]\W+\d{4}|年", cell):
        return []
    ends = [end for each in split_ranges(cell) or [(cell, "")] for end in each]
    return [m.date for m in map(moment_of, ends) if m and m.date and m.date not in NO_DATES]


def _dates_in(sheet: Sheet) -> Iterable[str]:
    for role in sheet.roles:
        if role in _DATES:
            yield from filter(None, map(_day_of, sheet.distinct(role).texts))
        elif role.startswith(_TIMES):
            yield from (date for text in sheet.distinct(role).texts for date in _dates_of(text))


def _read_dates(texts: set[str]) -> tuple[dict[str, int], bool]:
    """Each one's day, and whether that is certain."""
    texts = {
        text
        for text in texts
        if re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", text)
        and (dates_of([text], True) or dates_of([text], False))
    }
    readings = [dates for day_first in (True, False) if (dates := dates_of(texts, day_first))]
    if not readings:
        return {}, True
    # 1/3 and 2/3 are a day apart or a month. A plan is for the shorter time.
    lengths = [max(dates.values()) - min(dates.values()) for dates in readings]
    best = [dates for dates, days in zip(readings, lengths, strict=True) if days == min(lengths)]
    return {text: date.toordinal() for text, date in best[0].items()}, best[0] == best[-1]


def _finite(days: Floats) -> list[int]:
    """In order, and each once."""
    return list(map(int, np.unique(days[np.isfinite(days)])))
