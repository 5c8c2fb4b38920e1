"""Opening hours that name their days, such as `Mon-Fri 8:00-17:00, Sat 9:00-12:00`."""

import re
from collections.abc import Collection

from learnopt.io.tables.vocabulary.words import WEEKDAYS, says

WORKING_DAYS = frozenset(range(5))
_DAYS = re.compile(r"([^\W\d_]{2,})\.?(?:\s?[-\u2013]\s?([^\W\d_]{2,})\.?)?:?")


def hours_on(cell: str, weekdays: Collection[int]) -> str:
    """The times that hold on all of these days, from Monday as 0. Otherwise the cell as it is."""
    marks = [(match, days) for match in _DAYS.finditer(cell) if (days := _days_of(match))]
    if not marks or marks[0][0].start():
        return cell
    hours: dict[int, str] = {}
    waiting: list[int] = []
    ends = [*(match.start() for match, _ in marks[1:]), len(cell)]
    for (match, days), end in zip(marks, ends, strict=True):
        waiting += days
        if times := cell[match.end() : end].strip(" ,;/&"):
            hours |= dict.fromkeys(waiting, times)
            waiting = []
    found = {hours.get(day) for day in weekdays}
    return (found.pop() or cell) if len(found) == 1 else cell


def _days_of(match: re.Match[str]) -> list[int]:
    first, last = (
        next((day for day, concept in enumerate(WEEKDAYS) if says(word, concept)), None)
        for word in (match[1], match[2] or match[1])
    )
    if first is None or last is None:
        return []
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
