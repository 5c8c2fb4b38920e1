"""A plan in the terms of a page."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.times import MINUTES_A_DAY, as_clock
from learnopt.problems.vrp.check.violations import CheckedPlan, Route
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.model.wording import (
    amount,
    day_name,
    length,
    moment,
    number,
    span,
    vehicle_names,
)
from learnopt.problems.vrp.write.periods import ACTIVITIES, Periods
from learnopt.problems.vrp.write.steps import Steps, or_none, steps_of
from learnopt.problems.vrp.write.summary import unserved_with_reasons
from learnopt.problems.vrp.write.totals import (
    plan_figures,
    route_brief,
    route_figures,
    times_by_route,
)
from learnopt.routing.own_columns import own_columns
from learnopt.routing.page.content import Line, Page, Period, Sheet

_MOST_TICKS = 12
_CLOCK_STEPS = (5, 10, 15, 30, 60, 120, 180, 360, 720)


def page_of(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]) -> Page:
    own, names = own_columns(instance.locations), vehicle_names(instance)
    steps, lines = steps_of(instance, plan.routes), []
    stops, texts = or_none(steps.stop, steps.stop == NO_STOP), _texts(instance, steps)
    for step, (stop, mark) in enumerate(zip(stops, steps.marks, strict=True)):
        details = [("collect", steps.to_collect[step])] * bool(steps.to_collect[step])
        details += [] if stop is None else own.details_of(stop)
        merged = (
            own.order_lines(stop, instance.order_lines[stop])
            if stop in instance.order_lines
            else []
        )
        orders = [own.details_in(cells) for cells in merged if any(cells)]
        lines.append(Line(stop, mark, steps.name[step], texts[step], details, orders))
    periods = _described_periods(instance, plan.routes)
    sheets = [
        Sheet(
            names[route.vehicle],
            route_brief(instance, route),
            route_figures(instance, route, times),
            lines[own_steps],
            own_periods,
        )
        for route, times, own_steps, own_periods in zip(
            plan.routes,
            times_by_route(instance, plan.routes),
            steps.by_route(),
            periods,
            strict=True,
        )
    ]
    added = ["arrival", "wait", "service begins", "departure", "load", "leg"]
    day = [("day", instance.first_day.isoformat())] if instance.first_day else []
    return Page(
        instance.locations,
        day + plan_figures(instance, plan),
        added,
        sheets,
        np.flatnonzero(instance.is_depot).tolist(),
        unserved_with_reasons(plan, reasons),
        _ticks(instance, plan) if instance.has_times and plan.routes else (),
        roles=[(sheet, list(roles.items())) for sheet, roles in instance.columns.items()],
    )


def _texts(instance: VRP, steps: Steps) -> list[list[str]]:
    """Each step's cells."""

    def worded(word: Callable[[VRP, float], str], values: Floats, applies: object) -> list[str]:
        return [word(instance, v) if applies and v is not None else "" for v in or_none(values)]

    has_unit = instance.clock or instance.time_unit or not instance.has_distances
    lengths = worded(length, steps.distance, instance.has_distances)
    drives = worded(span, steps.driving, instance.has_times and has_unit)
    is_delayed = steps.service_start > steps.arrival + 1e-9
    columns = [
        worded(moment, steps.arrival, instance.has_times),
        worded(span, np.where(steps.wait == 0, np.nan, steps.wait), True),
        worded(moment, np.where(is_delayed, steps.service_start, np.nan), instance.has_times),
        worded(moment, steps.departure, instance.has_times),
        [_load_text(instance, loads) for loads in steps.loads.tolist()],
        [", ".join(filter(None, leg)) for leg in zip(lengths, drives, strict=True)],
    ]
    return list(map(list, zip(*columns, strict=True)))


def _load_text(instance: VRP, loads: Sequence[float]) -> str:
    """All loads share a cell, so that any number of them fit on paper."""
    known = [(load, value) for load, value in enumerate(loads) if not math.isnan(value)]
    return ", ".join(amount(instance, load, round(value, 9) + 0.0) for load, value in known)


def _described_periods(instance: VRP, routes: Sequence[Route]) -> list[list[tuple[Period, str]]]:
    """For each route."""
    described: list[list[tuple[Period, str]]] = [[] for _ in routes]
    periods = Periods(instance, routes)
    names = [name for r in routes for name in ("", *instance.labels_of(r.stops), "the end")]
    found = np.nonzero((periods.lengths > 0) & instance.has_times)
    columns = (*found, periods.route[found[0]], periods.starts[found], periods.ends[found])
    for place, activity, route, start, end in zip(*(c.tolist() for c in columns), strict=True):
        period = Period(ACTIVITIES[activity], start, end)
        link = {"driving": "to", "break": "before"}.get(period.activity, "at")
        times = f"{moment(instance, start)} to {moment(instance, end)}"
        described[route].append((period, f"{times}: {period.activity} {link} {names[place]}"))
    return described


def _ticks(instance: VRP, plan: CheckedPlan) -> list[tuple[float, str]]:
    first = min(route.timetable.starts[0] for route in plan.routes)
    last = max(route.timetable.starts[-1] for route in plan.routes)
    least = (last - first) / _MOST_TICKS or 1
    if instance.clock:
        days = math.ceil(least / MINUTES_A_DAY) * MINUTES_A_DAY
        step = float(next((each for each in _CLOCK_STEPS if each >= least), days))
    else:
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * digit for digit in (1, 2, 5, 20) if power * digit >= least)
    low = math.floor(first / step)
    times = [step * tick for tick in range(low, max(low + 1, math.ceil(last / step)) + 1)]

    def text(time: float) -> str:
        day, minutes = divmod(round(time), MINUTES_A_DAY)
        return as_clock(minutes) if minutes or not day else day_name(instance, day)

    return [(time, text(time) if instance.clock else number(time)) for time in times]
