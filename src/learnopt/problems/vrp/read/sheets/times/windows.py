"""When each stop may be served: its windows, on each of the days that it may have."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock
from learnopt.problems.vrp.model.stops import Window, joined_windows
from learnopt.problems.vrp.model.validity import MAX_WINDOWS
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.times.clock import HALF_DAY, LONGEST_NIGHT, Clock, into_shift
from learnopt.problems.vrp.read.sheets.times.days import Calendar
from learnopt.problems.vrp.read.sheets.times.periods import Periods

_ANY_TIME = (-math.inf, math.inf)
_DAWN = 6 * 60


class Windows(NamedTuple):
    hull: Floats
    """Shape (stops, 2): the first opening and the last closing."""
    several: dict[int, tuple[Window, ...]]
    is_dated: Bools
    """The others' times hold on any day."""

    def of(self, stop: int) -> tuple[Window, ...]:
        opens, closes = self.hull[stop].tolist()
        return self.several.get(stop, ((opens, closes),))

    def put(self, stop: int, windows: Sequence[Window]) -> None:
        self.hull[stop] = windows[0][0], windows[-1][1]
        self.several.pop(stop, None)
        if len(windows) > 1:
            self.several[stop] = tuple(windows)


class WindowReader:
    """`window_2` is a further window. Two columns with one number must both hold."""

    def __init__(self, sheet: Sheet, weekdays: Collection[int]) -> None:
        self._sheet, self._columns = sheet, defaultdict[str, list[list[Periods]]](list)
        for key in filter(sheet.has, list(sheet.roles)):
            role = key.partition(" ")[0]
            name = role.rstrip("0123456789").removesuffix("_") if role[-1].isdigit() else role
            number = role.removeprefix(name)
            start, end = f"window_start{number}", f"window_end{number}"
            if name == "window":
                self._columns[number].append(Periods.ranges(sheet, key, weekdays=weekdays))
            elif name == "appointment":
                self._columns[number].append([Periods.between(sheet, key, key)])
            elif name == "finish_by":
                self._columns[number].append([Periods.between(sheet, "", key)])
            elif role == start or (role == end and not sheet.has(start)):
                self._columns[number].append([Periods.between(sheet, start, end)])
        self._closed = Periods.ranges(sheet, "closed") if sheet.has("closed") else []
        if sheet.has("closed_from") or sheet.has("closed_until"):
            self._closed.append(Periods.between(sheet, "closed_from", "closed_until"))
        self.periods = [p for own in self._columns.values() for column in own for p in column]
        self.periods += self._closed

    def read(self, clock: Clock, hours: Window, depots: Sequence[int], service: Floats) -> Windows:
        """`hours` are those in which any vehicle works, on its own day."""
        size = len(self._sheet)
        windows = Windows(np.tile(_ANY_TIME, (size, 1)), {}, np.zeros(size, bool))
        times = {}
        for group in self.periods:
            times[group], is_dated = _times(group, clock, hours, depots)
            windows.is_dated[is_dated] = True
            if group.roles[1] == "finish_by":
                times[group][:, 1] -= service
        if len(times) == 1 and not self._closed:
            return windows._replace(hull=times[self.periods[0]])
        for stop in range(size if times else 0):
            own = {
                g: tuple(each[stop].tolist())
                for g, each in times.items()
                if g.is_filled[stop].any()
            }
            if found := self._combined(own):
                windows.put(stop, joined_windows(found))
            else:
                titles = " and ".join(dict.fromkeys(group.title for group in own))
                self._sheet.fault(stop, f"{titles} have no time in common. Correct one.")
        return windows

    def _combined(self, own: Mapping[Periods, Window]) -> list[Window]:
        """From the periods that a stop has."""
        alternatives = []
        for columns in self._columns.values():
            lists = ([own[group] for group in column if group in own] for column in columns)
            if filled := list(filter(None, lists)):
                alternatives.append(reduce(_overlap, filled))
        found = (
            [window for each in alternatives for window in each] if alternatives else [_ANY_TIME]
        )
        for closes, opens in (own[group] for group in self._closed if group in own):
            outside = [(a, b) for a, b in ((-math.inf, closes), (opens, math.inf)) if a < b]
            found = _overlap(found, outside)
        return found


def on_their_days(
    windows: Windows, sheet: Sheet, calendar: Calendar, day: Window, is_depot: Bools
) -> None:
    """Repeat each stop's times on each day that it may have. `day` is the time of one date."""
    assert calendar.first is not None
    spans = (calendar.spans(sheet) - calendar.first).tolist()
    planned = [each - calendar.first for each in calendar.planned]
    for stop in np.flatnonzero(~is_depot & ~windows.is_dated).tolist():
        (first, last), own = spans[stop], windows.of(stop)
        days = [each for each in planned if first <= each <= last]
        if len(days) == len(planned) and (own == (_ANY_TIME,) or planned == [0]):
            continue
        # With no shift on any of its days, it is left out, and its window says why.
        days = days or [first if first > planned[0] else last]
        within = [
            (a if a > -math.inf else min(day[0], b), b if b < math.inf else max(day[1], a))
            for a, b in own
        ]
        found = joined_windows(
            [(a + d * MINUTES_A_DAY, b + d * MINUTES_A_DAY) for d in days for a, b in within]
        )
        if len(found) > MAX_WINDOWS:
            sheet.fault(
                stop, f"on all its days, it has more than the limit of {MAX_WINDOWS} windows."
            )
        windows.put(stop, found)


def _times(
    group: Periods, clock: Clock, hours: Window, depots: Sequence[int]
) -> tuple[Floats, Bools]:
    start, end = hours
    is_night = MINUTES_A_DAY < end < math.inf
    times, is_dated = clock.read(group, MINUTES_A_DAY if is_night else LONGEST_NIGHT)
    if not clock.is_real:
        return times, is_dated
    if not start and end == math.inf and depots:
        start, end = max(0.0, times[depots, 0].min()), times[depots, 1].max()
    if not is_night and not group.unit:
        into_afternoon(group, times, start, clock)
    into_shift(times, is_dated, start, end)
    return times, is_dated


def into_afternoon(group: Periods, times: Floats, start: float, clock: Clock) -> None:
    """`after 2` and `1:00-3:00` are after noon, if nobody works then in the morning."""
    is_open = (group.lacks_half_of_day | ~group.is_filled).all(axis=1) & group.is_filled.any(axis=1)
    is_bare = np.array(
        [":" not in opens + closes for opens, closes in zip(*group.texts, strict=True)]
    )
    has_whole_clock = any(
        text[0] == "0" or ((m.minutes or 0) >= 13 * 60 and "m" not in text.lower())
        for text, m in group.moments.items()
    )
    first = np.where(group.is_filled[:, 0], times[:, 0], times[:, 1])
    last = np.where(group.is_filled[:, 1], times[:, 1], times[:, 0])
    is_idle = (first < _DAWN) & ((last <= start) | (is_bare & (start == 0) & (last <= _DAWN)))
    moved = is_open & is_idle & (is_bare | (not has_whole_clock))
    times[moved] += HALF_DAY
    for row in np.flatnonzero(moved)[:1].tolist():
        text = group.texts[0][row] or group.texts[1][row]
        clock.notes.append(f"{group.title}: {text} is read as {as_clock(first[row] + HALF_DAY)}")


def _overlap(first: list[Window], second: list[Window]) -> list[Window]:
    pairs = ((max(a, c), min(b, d)) for a, b in first for c, d in second)
    return [(opens, closes) for opens, closes in pairs if opens <= closes]
