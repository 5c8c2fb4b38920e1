"""The page's timeline. Shifts on different dates share one scale of the time of day."""

import math
from collections.abc import Iterator

from learnopt.io.tables.times import MINUTES_A_DAY, as_clock
from learnopt.problems.vrp.model.plan import Activity
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import day_name, number
from learnopt.problems.vrp.write.figures import lateness
from learnopt.problems.vrp.write.report import Report, Shift
from learnopt.problems.vrp.write.steps import wait_before
from learnopt.routing.page.content import Period

_MOST_TICKS = 12
_CLOCK_STEPS = (5, 10, 15, 30, 60, 120, 180, 360, 720)


def periods_of(shift: Shift) -> list[tuple[Period, str]]:
    """Each with its description."""
    described = []
    for activity in shift.route.activities[1:]:
        for (kind, start, end), text in _parts(shift, activity):
            period = Period(kind, start - shift.midnight, end - shift.midnight)
            described.append((period, f"{shift.moment(start)} to {shift.moment(end)}: {text}"))
    return described


def ticks_of(report: Report) -> list[tuple[float, str]]:
    first = min(shift.route.departure - shift.midnight for shift in report.shifts)
    last = max(shift.route.activities[-1].end - shift.midnight for shift in report.shifts)
    step = _tick_step((last - first) / _MOST_TICKS or 1, report.instance.clock)
    low = math.floor(first / step)
    high = max(low + 1, math.ceil(last / step))
    return [(step * tick, _tick_text(report, step * tick)) for tick in range(low, high + 1)]


def _parts(shift: Shift, activity: Activity) -> Iterator[tuple[Period, str]]:
    """The time since the activity before ended."""
    if activity.stop != NO_STOP:
        name = shift.instance.locations.label_of(activity.stop)
    else:
        name = "the break" if activity.kind == "break" else "the end"
    arrival = activity.arrival
    start = activity.start
    end = activity.end
    if activity.driving:
        yield Period("driving", arrival - activity.driving, arrival), f"driving to {name}"
    if wait_before(activity):
        link = "for" if activity.kind == "break" else "at"
        yield Period("waiting", arrival, start), f"waiting {link} {name}"
    if activity.setup:
        yield Period("setup", start, start + activity.setup), f"setup at {name}"
        start += activity.setup
    if activity.kind == "break":
        yield Period("break", start, end), "break"
    elif activity.kind == "reload":
        yield Period("reload", start, end), f"reload at {name}"
    elif activity.kind == "stop" and activity.late:
        late = lateness(shift.instance, activity.late)
        yield Period("late", start, end), f"service at {name}, {late}"
    elif end > start:
        yield Period("service", start, end), f"service at {name}"


def _tick_step(least: float, is_clock: bool) -> float:
    if is_clock:
        days = math.ceil(least / MINUTES_A_DAY) * MINUTES_A_DAY
        return next((step for step in _CLOCK_STEPS if step >= least), days)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 20) if power * digit >= least)


def _tick_text(report: Report, time: float) -> str:
    if not report.instance.clock:
        return number(time)
    day, minutes = divmod(round(time), MINUTES_A_DAY)
    if minutes or not day or report.has_several_dates:
        return as_clock(minutes)
    return day_name(report.instance, day + (report.shifts[0].vehicle.day or 0))
