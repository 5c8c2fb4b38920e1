"""A plan in the terms of a page."""

import numpy as np

from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import amount, length, span
from learnopt.problems.vrp.write import figures
from learnopt.problems.vrp.write.report import Report, Shift
from learnopt.problems.vrp.write.steps import Step
from learnopt.problems.vrp.write.timeline import periods_of, ticks_of
from learnopt.routing.own_columns import OwnColumns, own_columns
from learnopt.routing.page.content import Line, Page, Sheet

_HEADER = ("arrival", "wait", "service begins", "departure", "load", "leg")


def page_of(report: Report) -> Page:
    instance = report.instance
    own = own_columns(instance.locations)
    has_timeline = instance.has_times and report.shifts
    return Page(
        locations=instance.locations,
        figures=_dates(report) + figures.plan_figures(report),
        header=_HEADER,
        sheets=[_sheet(report, shift, own) for shift in report.shifts],
        depots=np.flatnonzero(instance.is_depot).tolist(),
        unserved=list(report.unserved.items()),
        held=list(report.held.items()),
        ticks=ticks_of(report) if has_timeline else (),
        notes=figures.plan_notes(report),
        roles=instance.columns,
    )


def _dates(report: Report) -> figures.Figures:
    dates = {shift.date or report.instance.first_day for shift in report.shifts}
    known = sorted(date for date in dates if date is not None)
    if len(known) > 1:
        return [("days", f"{known[0]} to {known[-1]}")]
    return [("day", str(date)) for date in known]


def _sheet(report: Report, shift: Shift, own: OwnColumns) -> Sheet:
    return Sheet(
        name=shift.name,
        brief=figures.shift_brief(shift),
        figures=figures.shift_figures(shift),
        lines=[_line(report, shift, step, own) for step in shift.steps],
        periods=periods_of(shift) if shift.instance.has_times else (),
        date=shift.date if report.has_several_dates else None,
        profile=shift.vehicle.profile,
    )


def _line(report: Report, shift: Shift, step: Step, own: OwnColumns) -> Line:
    instance = shift.instance
    cells = [*_time_cells(shift, step), _load_cell(instance, step), _leg_cell(instance, step)]
    if step.stop == NO_STOP:
        return Line(None, step.mark, step.name, cells, done=step.done)
    details = []
    if step.trip and report.has_reloads:
        details.append(("trip", str(step.trip)))
    if step.window:
        details.append(("window used", shift.window(step.window)))
    if step.setup:
        details.append(("setup first", span(instance, step.setup)))
    if step.to_collect:
        details.append(("collect", step.to_collect))
    merged = own.order_lines(step.stop, instance.order_lines.get(step.stop, ()))
    return Line(
        stop=step.stop,
        mark=step.mark,
        name=step.name,
        cells=cells,
        details=details + own.details_of(step.stop),
        order_lines=[own.details_in(line) for line in merged if any(line)],
        late=figures.lateness(instance, step.late) if step.late else "",
        done=step.done,
    )


def _time_cells(shift: Shift, step: Step) -> list[str]:
    if not shift.instance.has_times:
        return [""] * 4
    arrival, begins, departure = (
        "" if time is None else shift.moment(time)
        for time in (step.arrival, step.service_start, step.departure)
    )
    wait = span(shift.instance, step.wait) if step.wait else ""
    return [arrival, wait, "" if begins == arrival else begins, departure]


def _load_cell(instance: VRP, step: Step) -> str:
    """All loads share a cell, so that any number of them fit on paper."""
    loads = enumerate(step.load or ())
    return ", ".join(amount(instance, load, round(value, 9) + 0.0) for load, value in loads)


def _leg_cell(instance: VRP, step: Step) -> str:
    parts = []
    if step.distance is not None and instance.has_distances:
        parts.append(length(instance, step.distance))
    # Two bare numbers side by side could not be told apart.
    is_clear = instance.clock or instance.time_unit or not instance.has_distances
    if step.driving is not None and instance.has_times and is_clear:
        parts.append(span(instance, step.driving))
    return ", ".join(parts)
