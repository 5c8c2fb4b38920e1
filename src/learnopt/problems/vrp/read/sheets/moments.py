"""One cell that says when: a clock time, a date with a time, a plain number, or two of them."""

import datetime as dt
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.times import clock_minutes, date_and_time, duration_minutes

_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})(?:,? +|T|$)(.*)")
_DASH = re.compile(r"\s*(?:[-\u2013\u2014~]|\.\.+|\b(?:to|till|until|bis)\b)\s*", re.IGNORECASE)
_ONLY_END = re.compile(r"(?:before|by|until|till|<=?|-)\s*(.+)", re.IGNORECASE)
_ONLY_START = re.compile(r"(?:after|from|>=?)\s*(.+)|(.+?)\s*-", re.IGNORECASE)
_LONGEST = 80


class Moment(NamedTuple):
    minutes: float | None
    """After midnight. None for a date alone."""
    date: str = ""
    """As it was written."""
    offset: dt.timedelta | None = None
    """From UTC, if it says."""


def is_plain(cell: str) -> bool:
    """Whether it is a number, which other cells may show to be a clock time. 0930 is always one."""
    return is_number(cell) and not re.fullmatch(r"0\d[0-5]\d", cell)


def moment_of(cell: str) -> Moment | None:
    """None for a plain number, too."""
    if is_plain(cell) or len(cell) > _LONGEST:
        return None
    if full := date_and_time(cell):
        minutes = full.hour * 60 + full.minute + (full.second + full.microsecond / 1e6) / 60
        return Moment(minutes, str(full.date()), full.utcoffset())
    date, time = match.groups() if (match := _DATE.fullmatch(cell)) else ("", cell)
    if date and not time:
        return Moment(None, date)
    found = {"noon": 720.0, "midnight": 0.0}.get(time.casefold(), clock_minutes(time))
    if found is None and not date and re.fullmatch(r"(\d+ days? )?[\d:]+", time):
        # A workbook's or a frame's time past 24:00.
        found = duration_minutes(time)
    return None if found is None else Moment(found, date)


def is_moment(cell: str) -> bool:
    return is_number(cell) or moment_of(cell) is not None


def split_range(cell: str) -> tuple[str, str] | None:
    """The two ends of `9:00-12:00`. One is empty in `before 12:00` and `after 9:00`."""
    if len(cell) > _LONGEST or is_moment(cell):
        return None
    for dash in _DASH.finditer(cell):
        start, end = cell[: dash.start()].strip(), cell[dash.end() :]
        start = re.sub(r"(?i)^from\s*", "", start)
        if is_moment(start) and is_moment(end):
            return _in_half_of(end, start), end
    if (match := _ONLY_END.fullmatch(cell)) and is_moment(match[1]):
        return "", match[1]
    if (match := _ONLY_START.fullmatch(cell)) and is_moment(start := match[1] or match[2]):
        return start, ""
    return None


def dates_of(texts: Collection[str], day_first: bool) -> dict[str, dt.date] | None:
    """None unless all are dates. `day_first` settles those such as 1/3/2027."""
    dates = {}
    for text in texts:
        first, second, third = map(int, re.split(r"[-/.]", text))
        if first > 99:
            year, month, day = first, second, third
        else:
            year = third + 2000 * (third < 100)
            day, month = (first, second) if day_first or "." in text else (second, first)
        with suppress(ValueError):
            dates[text] = dt.date(year, month, day)
    return dates if len(dates) == len(texts) else None


def _in_half_of(end: str, start: str) -> str:
    """`1-3pm` starts at 1pm, and `11-1pm` does not."""
    if re.search(r"(?i)p\.?m", end) and re.fullmatch(r"\d\d?([:.]\d\d)?", start):
        later, last = clock_minutes(f"{start}pm"), clock_minutes(end)
        if later is not None and last is not None and later <= last:
            return f"{start}pm"
    return start
