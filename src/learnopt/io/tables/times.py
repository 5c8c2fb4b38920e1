"""Clock times and durations as people write them, in minutes."""

import datetime as dt
import re

MINUTES_A_DAY = 24 * 60
_COLONS = re.compile(r"(?:(\d{1,4}) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_AMOUNT = r"(\d{1,9}(?:[.,]\d{1,2}|\.\d{4,})?)"
_WORDS = re.compile(
    rf"(?:{_AMOUNT} ?(?:d|days?) ?)?"
    rf"(?:{_AMOUNT} ?(?:h|hrs?|hours?|std\.?|stunden?|uur|heures?|horas?|or[ae]) ?)?"
    # Alone, 20m could be metres.
    rf"(?:{_AMOUNT} ?(?:mins?\.?|minut\w{{0,2}}|mn|'|分|(?(2)m?|(?!))) ?)?"
    rf"(?:{_AMOUNT} ?(?:s|secs?|seconds?))?",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(\d{1,2})(?:(?:[:.u時]| ?h ?)([0-5]\d)分?(?::([0-5]\d(?:\.\d+)?))?"
    r"|([0-5]\d)|(?=\s?[aphu時点]))"
    r"(?:\s?(?:([ap])(?:\.? ?m\.?|(?-i:(?<=[ap])))|uhr|uur|u|h|hs|時|点))?",
    re.IGNORECASE,
)
_DATED = re.compile(r"\d{4}-\d\d-\d\d[ T]\d")


def duration_minutes(cell: str) -> float | None:
    """`1:05` (hours and minutes), `1:05:30`, `1 h 5 min` or `90 s`. None for a plain number."""
    match = _COLONS.fullmatch(cell) or (_WORDS.fullmatch(cell) if cell else None)
    if match is None:
        return None
    days, hours, minutes, seconds = (float((p or "0").replace(",", ".")) for p in match.groups())
    return days * MINUTES_A_DAY + hours * 60 + minutes + seconds / 60


def span_minutes(cell: str) -> float | None:
    """As `duration_minutes`, for a column of times, where `45m` cannot be metres."""
    return duration_minutes(f"{cell}in" if re.fullmatch(r"\d+ ?m", cell) else cell)


def clock_minutes(cell: str) -> float | None:
    """`9:30`, `9.30`, `9h30`, `0930`, `9:30 AM`, `9pm` or `9p`, after midnight.

    25:00 is the next day. `9A` and `2a` are flats.
    `930` and `9.30` are plain numbers too: the rest of their column must say which is meant.
    """
    match = _CLOCK.fullmatch(cell)
    if match is None or re.fullmatch(r"[1-4]a", cell):
        return None
    hours = int(match[1])
    half = (match[5] or "").lower()
    if hours > 47 or (half and not 1 <= hours <= 12):
        return None
    if half:
        hours = hours % 12 + 12 * (half == "p")
    return hours * 60 + int(match[2] or match[4] or 0) + float(match[3] or 0) / 60


def date_and_time(cell: str) -> dt.datetime | None:
    """`2027-03-01 09:30`, which is also how a workbook's or a frame's cell reads."""
    try:
        return dt.datetime.fromisoformat(cell) if _DATED.match(cell) else None
    except ValueError:
        return None


def as_clock(minutes: float) -> str:
    """Hours and minutes, such as 2:15."""
    hours, rest = divmod(round(minutes), 60)
    return f"{hours}:{rest:02}"
