"""Windows, shifts and breaks as minutes after the first midnight, or as plain numbers."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.moments import NO_DATES
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock, span_minutes
from learnopt.io.tables.units import MINUTES
from learnopt.io.text import shown
from learnopt.problems.vrp.model.validity import are_amounts
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting, ask
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.times.days import Calendar
from learnopt.problems.vrp.read.sheets.times.periods import Periods
from learnopt.problems.vrp.read.sheets.travel import Travel

HALF_DAY = 12 * 60
LONGEST_NIGHT = 12 * 60
"""An end before its start is on the next day, if that leaves no more than this between them."""
_EARLIEST_WORK = 5 * 60
_WANTED = "Give a time such as 9:30, 9:30 AM or 2027-03-01 09:30, or leave it empty."


class Clock:
    """How all the times of a day's sheets are to be read, which they settle between them."""

    def __init__(self, groups: Sequence[Periods], travel: Travel, calendar: Calendar) -> None:
        self._travel, self.notes = travel, list[str]()
        plain = [group for group in groups if group.plain]
        said = [g for g in groups if g.moments or (g.plain and (g.unit or g.says_clock))]
        if not said and travel.has_minutes and _are_hours(plain):
            said = plain
        self.is_real = bool(said) or (travel.has_minutes and not plain)
        """Whether times are those of a clock."""
        for group in (said or plain)[:1]:
            travel.need_times(group.title, in_minutes=bool(said))
        if plain and not said and travel.has_minutes:
            self._question(plain)
        self._days = {text: day - (calendar.first or day) for text, day in calendar.days.items()}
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
            if side and group.is_one_column:
                bad = [row for row in bad if periods[row, 0] > -math.inf or not group.texts[0][row]]
            sheet.refuse(group.roles[side], bad, _WANTED)
        starts, ends = periods.T
        on_that_day = dated[:, 0] & ~dated[:, 1] & np.isfinite(starts)
        ends[on_that_day] += starts[on_that_day] // MINUTES_A_DAY * MINUTES_A_DAY
        if self.is_real:
            is_by_day = (starts >= _EARLIEST_WORK) & (starts < ends + HALF_DAY) & (starts < 13 * 60)
            ends[(ends < starts) & is_by_day & group.lacks_half_of_day[:, 1]] += HALF_DAY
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

    def spans(self, sheet: Sheet, role: str, empty: float, usual: str = "minutes") -> Floats:
        """Lengths of time, such as 10, `0:10` and `1 h 5 min`. A number is in the header's unit."""
        cells, title = sheet.distinct(role), sheet.title(role)
        minutes = list(map(span_minutes, cells.texts))
        written = {
            text for text, time in zip(cells.texts, minutes, strict=True) if time is not None
        }
        unit = sheet.unit(role, MINUTES)
        factors: dict[str | None, float] = {**MINUTES, None: MINUTES[unit or usual]}  # type: ignore[dict-item]
        values = sheet.amounts(role, empty, skip=written, units=factors)
        if role == "max_hours" and unit is None and self.is_real:
            is_hours = (values <= 24) & (cells.by_row(cells.texts, object) != "")
            values[is_hours] *= 60
        times = cells.by_row([math.nan if time is None else time for time in minutes], float)
        values = np.where(np.isnan(times), values, times)
        if sheet.has(role) and ((values > 0) & (values < math.inf)).any():
            # These have no other names where times are plain numbers.
            says_unit = bool(unit) and role not in ("break_minutes", "reload_minutes")
            self._travel.need_times(
                title, in_minutes=bool(written) or says_unit or usual != "minutes"
            )
        return values

    def _values(self, group: Periods, side: int) -> dict[str, float]:
        moments = {
            text: group.moments[text] for text in {*group.sides[side].texts} & {*group.moments}
        }
        has_times = any(moment.minutes is not None for moment in group.moments.values())
        has_undated = any(not moment.date for moment in moments.values())
        values = {}
        for text, (minutes, date, offset) in moments.items():
            if not date or date in NO_DATES:
                # In a workbook, 25:00 is 1:00 on the first day of its calendar.
                is_next = date == "1900-01-01" and (has_undated or minutes is None)
                values[text] = (minutes or 0) + MINUTES_A_DAY * is_next
            elif date in self._days and (has_times or group.roles[0] == "release"):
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
        unit = "hhmm" if "time of day" in doubt else self._travel.time_unit
        columns = {
            g.sheet.title(r): r.partition(" ")[0] for g in groups for r in g.roles if g.sheet.has(r)
        }
        guesses = [Setting("role", f"{title}={role} ({unit})") for title, role in columns.items()]
        message = (
            f"in {group.title}, {group.plain[0]} {doubt}. Write times as 9:30, or say that each "
            f"column of times is in (min) or in ({unit})."
        )
        ask([Doubt(str(group.sheet.table.error(None, message)), guesses)])


def _are_hours(groups: Sequence[Periods]) -> bool:
    """As in `9-5`, `after 2`, or 8 and 17 in two columns."""
    texts = [text for group in groups for text in group.plain]
    if not texts or not all(
        re.fullmatch(r"(0?[1-9]|1\d|2[0-4])([.,](00|15|30|45))?", t) for t in texts
    ):
        return False
    hours = [float(text.replace(",", ".")) for text in texts]
    return all(group.is_one_column for group in groups) or (len(texts) > 1 and min(hours) >= 4)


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


def _numbers(group: Periods) -> Iterator[tuple[str, float]]:
    if not group.plain:
        return
    rows = {text: row for side in group.texts for row, text in enumerate(side)}
    values: Floats = np.zeros(len(group.plain))
    with group.sheet.faults.collecting():
        values = group.sheet.numbers_in(group.plain, [rows[text] for text in group.plain])
        values = values * MINUTES[group.unit or "minutes"]
    for text, value, good in zip(group.plain, values.tolist(), are_amounts(values), strict=True):
        if good:
            yield text, value
