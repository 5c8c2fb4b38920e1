"""One cell that says when: a clock time, a date with a time, a plain number, or two of them."""

import datetime as dt
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.times import clock_minutes, date_and_time, duration_minutes
from learnopt.io.tables.vocabulary.words import WEEKDAYS, says

NO_DATES = ("1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01")
"""Spreadsheets and frames put a time that has no date on one of these."""
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})(?:,? +|T|$)(.*)")
_WEEKDAY = re.compile(r"([^\W\d_]+)\.?,? +(?=\w)")
_NAMED_MONTH = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ]+(?:de )?([^\W\d_]+)|([^\W\d_]+)\.? (\d\d?)(?:st|nd|rd|th)?)"
    r"\.?,?[- ]+(?:de )?(\d{4}|\d\d)(?![\d:])"
)
_DASH = re.compile(
    r"\s*(?:[-\u2013\u2014~\u301c\uff5e]|\.\.+|"
    r"\b(?:to|till?|until|and|bis|und|tot|en|à|et|a|y|alle|às|do)\b)\s*",
    re.IGNORECASE,
)
_FROM = re.compile(
    r"^(?:from|between|von|zwischen|van|tussen|de|entre|dalle|das|od|kl\.?)\s*", re.IGNORECASE
)
_ONLY_END = re.compile(
    r"(?:before|by|until|till|pre|vor|bis|voor|tot|avant|jusqu.à|antes d\w+(?: las)?|hasta(?: las)?"
    r"|entro(?: le)?|até|przed|do|före|før|<=?|-)[\s-]*(.+)",
    re.IGNORECASE,
)
_ONLY_START = re.compile(
    r"(?:after|from|not before|ab|nach|vanaf|na|après|dès|[àa] partir d\w+(?: las)?"
    r"|después de(?: las)?|desde(?: las)?|dopo(?: le)?|dalle|após|po|od|efter|>=?)\s*(.+)"
    r"|(.+?)\s*(?:-|\+|onwards)",
    re.IGNORECASE,
)
_BETWEEN_RANGES = re.compile(r"\s*(?:[,;/&+|\n]|\s(?:and|or|und|oder|en|of|et|ou|y|o|e|i)\s)\s*")
_PARTS_OF_DAY = {"morning": ("5:00", "12:00"), "afternoon": ("12:00", ""), "evening": ("17:00", "")}
_NAMED_TIMES = {"noon": 720.0, "midday": 720.0, "midnight": 0.0}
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
    cell = _with_plain_date(cell)
    date, time = match.groups() if (match := _DATE.fullmatch(cell)) else ("", cell)
    if date and not time:
        return Moment(None, date)
    found = _NAMED_TIMES.get(time.casefold(), clock_minutes(time))
    if found is None and not date and re.fullmatch(r"(\d+ days? )?[\d:]+", time):
        # A workbook's or a frame's time past 24:00.
        found = duration_minutes(time)
    return None if found is None else Moment(found, date)


def date_of(cell: str) -> str | None:
    """The date of a cell that has no time of day, for `dates_of`."""
    if re.fullmatch(r"20\d\d[01]\d[0-3]\d", cell):
        cell = f"{cell[:4]}-{cell[4:6]}-{cell[6:]}"
    moment = moment_of(cell)
    is_date = moment and moment.date not in ("", *NO_DATES) and not moment.minutes
    return moment.date if moment and is_date else None


def serial_date(cell: str) -> str | None:
    """For a column of dates: that of a spreadsheet's count of days, from 2023 to 2050."""
    if not re.fullmatch(r"4[5-9]\d{3}|5[0-4]\d{3}", cell):
        return None
    return str(dt.date(1899, 12, 30) + dt.timedelta(int(cell)))


def is_moment(cell: str) -> bool:
    return is_number(cell) or moment_of(cell) is not None


def split_range(cell: str) -> tuple[str, str] | None:
    """The two ends of `9:00-12:00`. One is empty in `before 12:00` and `after 9:00`."""
    if says(cell, "any_time"):
        return "", ""
    if len(cell) > _LONGEST or is_moment(cell):
        return None
    for part, ends in _PARTS_OF_DAY.items():
        if says(re.sub(r"(?i) only$", "", cell), part):
            return ends
    for dash in _DASH.finditer(cell):
        start = cell[: dash.start()].strip()
        end = cell[dash.end() :]
        start = _FROM.sub("", start)
        if is_moment(start) and is_moment(end):
            return _in_half_of(end, start), end
    if (match := _ONLY_END.fullmatch(cell)) and is_moment(match[1]):
        return "", match[1]
    if (match := _ONLY_START.fullmatch(cell)) and is_moment(start := match[1] or match[2]):
        return start, ""
    return None


def split_ranges(cell: str) -> list[tuple[str, str]] | None:
    """Those of `7:00-12:00, 13:30-16:00`. None unless the whole cell is ranges."""
    if whole := split_range(cell):
        return [whole]
    for parts in (_BETWEEN_RANGES.split(cell), cell.split()):
        if len(parts) > 1 and len(ranges := [*filter(None, map(split_range, parts))]) == len(parts):
            return ranges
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


def _with_plain_date(cell: str) -> str:
    """`Mon 4 Jan 2027` becomes `2027-1-4`."""
    if (weekday := _WEEKDAY.match(cell)) and says(weekday[1], *WEEKDAYS):
        rest = cell[weekday.end() :]
        cell = rest if _DATE.match(rest) or _NAMED_MONTH.match(rest) else cell
    if match := _NAMED_MONTH.match(cell):
        day = match[1] or match[4]
        name = match[2] or match[3]
        year = int(match[5])
        for month in range(1, 13):
            if says(name, f"month_{month}"):
                return f"{year + 2000 * (year < 100)}-{month}-{day}{cell[match.end() :]}"
    return re.sub(r"^(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3", cell)


def _in_half_of(end: str, start: str) -> str:
    """`1-3pm` starts at 1pm, and `11-1pm` does not."""
    if re.search(r"(?i)\d\s?p", end) and re.fullmatch(r"\d\d?([:.]\d\d)?", start):
        later, last = clock_minutes(f"{start}pm"), clock_minutes(end)
        if later is not None and last is not None and later <= last:
            return f"{start}pm"
    return start
