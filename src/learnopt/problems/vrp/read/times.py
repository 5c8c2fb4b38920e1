"""The times and spans that options give, in an instance's own unit."""

import datetime as dt
from contextlib import suppress
from numbers import Real

from learnopt.core.errors import InputError
from learnopt.io.tables.times import MINUTES_A_DAY, clock_minutes, date_and_time, duration_minutes
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.validity import MAX_AMOUNT
from learnopt.problems.vrp.model.wording import has_several_dates
from learnopt.routing.units import SECONDS


def time_of(instance: VRP, option: str, given: object) -> float:
    """`10:30` or `2027-03-02 10:30`, or a number where the instance's times are plain numbers.

    In Python a number is always taken as the instance holds its times.
    """
    _need_times(instance, option)
    if isinstance(given, Real) or not instance.clock:
        if (number := _number(given)) is None:
            raise InputError(
                f"{instance.name}: its times are plain numbers, so {option} must be one too, "
                f"not {given!r}."
            )
        return number
    text = str(given).strip()
    if (dated := date_and_time(text)) is not None:
        return minutes_of_dated(instance, dated)
    date, _, time = text.partition(" ")
    if (clock := clock_minutes(time.strip())) is not None:
        with suppress(ValueError):
            return minutes_of_dated(instance, dt.datetime.fromisoformat(date)) + clock
    if (minutes := clock_minutes(text)) is None:
        raise InputError(
            f"{option} takes a time such as 10:30 or '2027-03-02 10:30', not {text!r}."
        )
    if has_several_dates(instance):
        raise InputError(
            f"{instance.name}: it has several days, so {option} needs a date too, as in "
            f"'{instance.first_day} {text}'."
        )
    return minutes


def span_of(instance: VRP, option: str, given: object) -> float:
    """A number, which is in minutes where there is a clock, or one with a unit: `2h`, `1d`."""
    _need_times(instance, option)
    span = _number(given)
    if span is None and (minutes := duration_minutes(str(given).strip())) is not None:
        unit = "min" if instance.clock else instance.time_unit
        if unit not in SECONDS:
            raise InputError(
                f"{instance.name}: its times are plain numbers, so give {option} as one too, in "
                "the same unit."
            )
        span = minutes * 60 / SECONDS[unit]
    if not span:
        raise InputError(f"{option} takes a span above 0, such as 60, 2h or 1d, not {given!r}.")
    return span


def _need_times(instance: VRP, option: str) -> None:
    if not instance.has_times:
        raise InputError(
            f"{instance.name}: {option} needs travel times. Give --speed, or a --matrix of "
            "durations."
        )


def _number(given: object) -> float | None:
    try:
        number = float(str(given))
    except ValueError:
        return None
    return number if 0 <= number <= MAX_AMOUNT else None


def minutes_of_dated(instance: VRP, time: dt.datetime) -> float:
    """An instance with no dates is taken to be of that day."""
    days = (time.date() - (instance.first_day or time.date())).days
    return MINUTES_A_DAY * days + 60 * time.hour + time.minute + time.second / 60
