"""Times, distances and loads as the cells of a table, and the names of their columns."""

import datetime as dt
from functools import lru_cache

from learnopt.io.tables.cells import Cell, typed_cell
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock
from learnopt.problems.vrp.model.instance import VRP

_DECIMALS = 9


def amount_cell(value: float | None, decimals: int = _DECIMALS) -> Cell:
    """Without the last digits that sums of floats leave. Adding 0 turns -0 into 0."""
    if value is None:
        return None
    if value % 1 == 0 and abs(value) < 1e12:
        return float(value) + 0.0
    return float(f"{round(value, decimals):.12g}") + 0.0


def span_cell(instance: VRP, time: float | None) -> Cell:
    return amount_cell(time, 1 if instance.clock else _DECIMALS)


def distance_cell(instance: VRP, distance: float | None) -> Cell:
    return amount_cell(distance, 3 if instance.locations.unit else _DECIMALS)


def date_cell(date: dt.date | None) -> Cell:
    return None if date is None else typed_cell(date.isoformat(), date, "yyyy-mm-dd")


def time_cell(instance: VRP, time: float | None) -> Cell:
    """Text such as 9:05, which a workbook gets as a real time. 25:30 is on the next day."""
    if time is None or not instance.clock:
        return amount_cell(time)
    return _clock_cell(round(time), instance.first_day)


@lru_cache(maxsize=7 * MINUTES_A_DAY)
def _clock_cell(minute: int, first_day: dt.date | None) -> Cell:
    since = dt.timedelta(minutes=minute)
    if first_day is not None:
        dated = dt.datetime.combine(first_day, dt.time()) + since
        return typed_cell(f"{dated:%Y-%m-%d %H:%M}", dated, "yyyy-mm-dd hh:mm")
    if 0 <= minute < MINUTES_A_DAY:
        return typed_cell(as_clock(minute), (dt.datetime.min + since).time(), "h:mm")
    return typed_cell(as_clock(minute), since, "[h]:mm")


def span_name(instance: VRP, name: str) -> str:
    unit = "min" if instance.clock else instance.time_unit
    return f"{name}_{unit}" if unit else name


def distance_name(instance: VRP) -> str:
    return f"distance_{instance.locations.unit}" if instance.locations.unit else "distance"


def load_name(instance: VRP, load: int, prefix: str = "load") -> str:
    name = instance.load_names[load]
    return prefix if name == "demand" else f"{prefix}_{name}"
