"""The times that a plan gives, as times of today's instance."""

import math
import re
from functools import cached_property

from learnopt.io.tables.times import MINUTES_A_DAY, clock_minutes, date_and_time, duration_minutes
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.model.wording import day_name
from learnopt.problems.vrp.read.times import minutes_of_dated

_EXACT = 1e-6
_MOST_DAYS = 366
_PLAIN = re.compile(r"(\d{1,15}(?:[.,]\d+)?)(?: \w+)?")


class PlanClock:
    def __init__(self, instance: VRP) -> None:
        self.instance = instance

    def window(self, written: str | float | None, vehicle: int | None) -> Window | None:
        """The times that round to what is written. None if it is no time."""
        time = self.time(written, vehicle)
        if time is None:
            return None
        is_whole = self.instance.clock or self.instance.time_unit == "s"
        rounding = (0.5 if is_whole else 0.005) if isinstance(written, str) else 0.0
        return time - rounding - _EXACT, time + rounding + _EXACT

    def time(self, written: str | float | None, vehicle: int | None) -> float | None:
        """JSON gives a number, and any other format a text."""
        if written is None or not self.instance.has_times:
            return None
        if not self.instance.clock:
            if not isinstance(written, str):
                return written
            plain = _PLAIN.fullmatch(written)
            return float(plain[1].replace(",", ".")) if plain else None
        minutes = self._minutes(written) if isinstance(written, str) else written
        return None if minutes is None else self._on_the_day(minutes, vehicle)

    def _minutes(self, text: str) -> float | None:
        if (dated := date_and_time(text)) is not None:
            return minutes_of_dated(self.instance, dated)
        time, _, day = text.partition(" on ")
        minutes = clock_minutes(time)
        if minutes is None and ":" in time:
            minutes = duration_minutes(time)
        if minutes is None or not day:
            return minutes
        return minutes + MINUTES_A_DAY * self._days.get(day, 0)

    @cached_property
    def _days(self) -> dict[str, int]:
        return {day_name(self.instance, day): day for day in reversed(range(_MOST_DAYS))}

    def _on_the_day(self, minutes: float, vehicle: int | None) -> float:
        """Of a time on none of the shift's days, as in last week's plan, only the clock counts."""
        if vehicle is None:
            return minutes if minutes >= 0 else minutes % MINUTES_A_DAY
        row = self.instance.vehicle(vehicle)
        opens, _, _, closes = self.instance.hours_of(row)
        midnight = opens - opens % MINUTES_A_DAY
        if closes == math.inf and row.day is not None and minutes >= midnight + 2 * MINUTES_A_DAY:
            closes = midnight + MINUTES_A_DAY
        if midnight <= minutes <= max(closes, midnight + MINUTES_A_DAY):
            return minutes
        time = midnight + minutes % MINUTES_A_DAY
        is_overnight = time < opens and time + MINUTES_A_DAY <= closes < math.inf
        return time + MINUTES_A_DAY * is_overnight
