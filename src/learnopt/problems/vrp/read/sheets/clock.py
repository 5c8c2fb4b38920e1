"""Windows, shifts and breaks as minutes after the first midnight, or as plain numbers."""

import datetime as dt
import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock, clock_minutes, duration_minutes
from learnopt.io.text import shown
from learnopt.problems.vrp.model.validity import are_amounts
from learnopt.problems.vrp.read.sheets.moments import dates_of, is_plain, moment_of, split_range
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.routing.units import SECONDS, unit_in

LONGEST_NIGHT = 12 * 60
"""An end before its start is on the next day, if that leaves no more than this between them."""
_ANY_TIME = ("any", "anytime", "any time", "all day", "none")
_NO_DATES = ("1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01")
"""Spreadsheets and frames put a time that has no date on one of these."""
_WANTED = "Give a time such as 9:30, 9:30 AM or 2027-03-01 09:30, or leave it empty."


class Periods:
    """For each row of a sheet, a start and an end: from two columns, or from one with both."""

    def __init__(self, sheet: Sheet, start: str, end: str, both: str) -> None:
        self.sheet, self.roles = sheet, (both, both) if sheet.has(both) else (start, end)
        cells = [
            sheet.distinct(role).changed(lambda text: "" if text.casefold() in _ANY_TIME else text)
            for role in self.roles
        ]
        if sheet.has(both):
            if sheet.has(start) or sheet.has(end):
                other = sheet.title(start if sheet.has(start) else end)
                sheet.fault(None, f"it has both {sheet.title(both)} and {other}. Keep one.")
            ranges = {cell: split_range(cell) for cell in cells[0].texts}
            bad = cells[0].rows_where(lambda cell: cell and not ranges[cell])
            sheet.refuse(both, bad, "Give one start and one end, such as 9:00-12:00.")
            starts, ends = (
                {c: (r or ("", ""))[side] for c, r in ranges.items()} for side in (0, 1)
            )
            cells = [cells[0].changed(starts.__getitem__), cells[0].changed(ends.__getitem__)]
        self.sides = cells
        """The starts, and the ends."""
        distinct = dict.fromkeys(text for side in cells for text in side.texts if text)
        self.moments = {text: found for text in distinct if (found := moment_of(text))}
        self.plain = [text for text in distinct if is_plain(text)]
        self.title = sheet.title(self.roles[not any(cells[0].texts)])
        named = {_unit_of(sheet.title(role), role != both) for role in self.roles} - {None}
        if len(named) > 1:
            sheet.fault(None, f"{' and '.join(map(sheet.title, self.roles))} differ in unit.")
        self.unit = next(iter(named), None)

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each row's start, and each row's end."""
        return [side.by_row(side.texts, object).tolist() for side in self.sides]

    def plain_as_clock(self) -> dict[str, float]:
        """Those of the numbers, such as 9, 930 and 9.30, that can only be meant as clock times."""
        found = {
            text: clock_minutes(f"{text}:00" if len(text) < 3 else text.replace(",", ".").zfill(4))
            for text in self.plain
            if re.fullmatch(r"[12]?\d|0\d|\d{3,4}|\d\d?[.,]\d\d", text)
        }
        times = {text: time for text, time in found.items() if time is not None}
        # 540 and 1020 are more likely minutes after midnight than 5:40 and 10:20.
        is_round = all(time % 15 == 0 or time % 60 == 59 for time in times.values())
        has_zero = any(re.fullmatch(r"0\d{3}", text) for text in self.moments)
        return times if has_zero or (is_round and len(times) == len(self.plain)) else {}


class Clock:
    """How all the times of a day's sheets are to be read, which they settle between them."""

    def __init__(self, groups: Sequence[Periods], travel: Travel) -> None:
        self._travel, self.notes = travel, list[str]()
        said = [group for group in groups if group.moments or (group.plain and group.unit)]
        plain = [group for group in groups if group.plain]
        self.is_real = bool(said) or (travel.has_minutes and not plain)
        """Whether times are those of a clock."""
        for group in (said or plain)[:1]:
            travel.need_times(group.title, in_minutes=bool(said))
        if plain and not said and travel.has_minutes:
            self._question(plain)
        self._days, self.first_day = _days(groups)
        offsets = (m.offset for g in groups for m in g.moments.values() if m.offset is not None)
        self._offset = next(offsets, None)

    def read(self, group: Periods, night: float = LONGEST_NIGHT) -> tuple[Floats, Bools]:
        """Shape (rows, 2), with inf for no end and -inf for no start; and the rows with dates."""
        sheet, periods = group.sheet, np.tile([-math.inf, math.inf], (len(group.sheet), 1))
        dated = np.zeros(periods.shape, bool)
        for side, cells in enumerate(group.sides):
            values, never = self._values(group, side), math.inf if side else -math.inf
            periods[:, side] = cells.by_row([values.get(t, never) for t in cells.texts], float)
            dates = {text for text, m in group.moments.items() if m.date in self._days}
            dated[cells.rows_where(dates.__contains__), side] = True
            bad = cells.rows_where(({*cells.texts} - {"", *values}).__contains__)
            if side and group.roles[0] == group.roles[1]:
                bad = [row for row in bad if periods[row, 0] > -math.inf or not group.texts[0][row]]
            sheet.refuse(group.roles[side], bad, _WANTED)
        starts, ends = periods.T
        on_that_day = dated[:, 0] & ~dated[:, 1] & np.isfinite(starts)
        ends[on_that_day] += starts[on_that_day] // MINUTES_A_DAY * MINUTES_A_DAY
        if self.is_real:
            is_short = (ends + MINUTES_A_DAY - starts <= night) | (ends == 0)
            ends[(ends < starts) & is_short & ~dated[:, 1]] += MINUTES_A_DAY
        for row in np.flatnonzero(ends < starts).tolist():
            start, end = (shown(texts[row]) for texts in group.texts)
            next_day = f", or for the next day write {as_clock(ends[row] + MINUTES_A_DAY)}"
            sheet.fault(
                row,
                f"{sheet.title(group.roles[1])} ends at {end}, before it starts at {start}. "
                f"Correct it{next_day * (self.is_real and not dated[row].any())}.",
            )
            periods[row] = -math.inf, math.inf
        return periods, np.asarray(dated.any(axis=1))

    def spans(self, sheet: Sheet, role: str, empty: float) -> Floats:
        """Lengths of time, such as 10, `0:10` and `1 h 5 min`. A number is in the header's unit."""
        cells, title = sheet.distinct(role), sheet.title(role)
        minutes = list(map(duration_minutes, cells.texts))
        written = {
            text for text, time in zip(cells.texts, minutes, strict=True) if time is not None
        }
        unit = unit_in(title) if unit_in(title) in SECONDS else None
        values = sheet.amounts(role, empty, skip=written) * SECONDS[unit or "min"] / 60
        if role == "max_hours" and unit is None and self.is_real:
            short = np.flatnonzero(values <= 24).tolist()
            sheet.refuse(role, short, "That could be hours or minutes: write 8:00, or 8 h.")
        times = cells.by_row([math.nan if time is None else time for time in minutes], float)
        values = np.where(np.isnan(times), values, times)
        if ((values > 0) & (values < math.inf)).any():
            # break_minutes has no other name where times are plain numbers.
            says_unit = bool(unit) and role != "break_minutes"
            self._travel.need_times(title, in_minutes=bool(written) or says_unit)
        return values

    def _values(self, group: Periods, side: int) -> dict[str, float]:
        moments = {
            text: group.moments[text] for text in {*group.sides[side].texts} & {*group.moments}
        }
        has_times = any(moment.minutes is not None for moment in group.moments.values())
        has_undated = any(not moment.date for moment in moments.values())
        values = {}
        for text, (minutes, date, offset) in moments.items():
            if not date or date in _NO_DATES:
                # In a workbook, 25:00 is 1:00 on the first day of its calendar.
                is_next = date == "1900-01-01" and (has_undated or minutes is None)
                values[text] = (minutes or 0) + MINUTES_A_DAY * is_next
            elif date in self._days and has_times:
                zone = (
                    0.0
                    if offset is None
                    else (offset - (self._offset or offset * 0)).total_seconds()
                )
                values[text] = self._days[date] * MINUTES_A_DAY + (minutes or 0) - zone / 60
        if not self.is_real or group.unit:
            return values | dict(_numbers(group))
        times = group.plain_as_clock()
        if example := next((text for text in times if len(text) > 2), None) if side else None:
            self.notes.append(f"{group.title}: {example} is read as {as_clock(times[example])}")
        return values | times

    def _question(self, groups: Sequence[Periods]) -> None:
        """With a speed or road times, plain numbers are minutes, unless they may well not be."""
        group, count = groups[0], sum(len(group.plain) for group in groups)
        times = [time for each in groups for time in each.plain_as_clock().values()]
        if 1 < count == len(times) and min(times) >= 5 * 60:
            doubt = "could be minutes, or a time of day"
        elif self._travel.time_unit != "min":
            doubt = f"could be in min or, as the matrix is, in {self._travel.time_unit}"
        else:
            self.notes.append("times are plain numbers of minutes")
            return
        group.sheet.fault(
            None,
            f"in {group.title}, {group.plain[0]} {doubt}. Write times as 9:30, or put the unit "
            f"in the name of each column of times, as in {shown(f'{group.title} (min)')}.",
        )


def into_shift(periods: Floats, dated: Bools, start: Floats | float, end: Floats | float) -> None:
    """Move to the next day those that miss a shift, and would meet it then: 1:00 in a night."""
    opens, closes = periods.T
    first, last = (
        np.where(opens > -math.inf, opens, closes),
        np.where(closes < math.inf, closes, opens),
    )
    end = np.where(np.isfinite(end), end, np.add(start, LONGEST_NIGHT))
    early = ~dated & np.isfinite(last) & (last < start)
    days = np.ceil((start - np.where(early, last, 0)) / MINUTES_A_DAY) * MINUTES_A_DAY
    moved = early & (first + days <= end)
    periods[moved] += days[moved, None]


def _unit_of(title: str, as_word: bool) -> str | None:
    """The hours in `opening hours` are no unit."""
    unit = unit_in(title if as_word else "".join(re.findall(r"[(\[].*", title)))
    return unit if unit in SECONDS else None


def _numbers(group: Periods) -> Iterator[tuple[str, float]]:
    if not group.plain:
        return
    rows = {text: row for side in group.texts for row, text in enumerate(side)}
    values: Floats = np.zeros(len(group.plain))
    with group.sheet.faults.collecting():
        values = group.sheet.numbers_in(group.plain, [rows[text] for text in group.plain])
        values = values * SECONDS[group.unit or "min"] / 60
    for text, value, good in zip(group.plain, values.tolist(), are_amounts(values), strict=True):
        if good:
            yield text, value


def _days(groups: Sequence[Periods]) -> tuple[dict[str, int], dt.date | None]:
    """Each date's number of days after the first, and that first one if it is certain."""
    texts = {moment.date for group in groups for moment in group.moments.values()}
    texts -= {"", *_NO_DATES}
    texts = {text for text in texts if dates_of([text], True) or dates_of([text], False)}
    readings = [dates for day_first in (True, False) if (dates := dates_of(texts, day_first))]
    if not readings:
        return {}, None
    # 1/3 and 2/3 are a day apart or a month. A plan is for the shorter time.
    lengths = [max(dates.values()) - min(dates.values()) for dates in readings]
    best = [dates for dates, days in zip(readings, lengths, strict=True) if days == min(lengths)]
    first = min(best[0].values())
    days = {text: (date - first).days for text, date in best[0].items()}
    return days, first if best[0] == best[-1] else None
