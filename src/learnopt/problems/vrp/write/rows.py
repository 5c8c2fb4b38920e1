"""A plan as rows: the user's own columns for each step, and the plan's beside them."""

from collections.abc import Sequence
from typing import NamedTuple

from learnopt.io.tables.cells import Cell, cell_of
from learnopt.io.tables.writer import named_rows, unused_name
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.write import cells
from learnopt.problems.vrp.write.report import Report, Shift
from learnopt.problems.vrp.write.steps import Step
from learnopt.routing.own_columns import OwnColumns, own_columns

Columns = dict[str, list[Cell]]
"""By name, each with a cell for every step of every shift."""


class PlanTable(NamedTuple):
    """The steps of every shift, and then the stops that are in no route."""

    header: list[str]
    columns: list[list[Cell]]
    stops: list[int]
    """Each row's, or NO_STOP."""


def plan_table(report: Report) -> PlanTable:
    own = own_columns(report.instance.locations)
    steps = all_steps(report)
    added = added_columns(report) | _shift_columns(report)
    vehicles = [cell_of(shift.name) for shift in _shift_of_each_step(report)]
    others = [stop for stop, _, _ in report.not_routed]
    blank = [None] * len(others)
    columns: list[list[Cell]] = [
        [*vehicles, *blank],
        [*(step.order for step in steps), *blank],
        [*(step.kind for step in steps), *(kind for _, kind, _ in report.not_routed)],
        *own_cells(own, steps, others),
        *([*column, *blank] for column in added.values()),
        [*[None] * len(steps), *(reason for _, _, reason in report.not_routed)],
    ]
    header = plan_header(own, ["vehicle", "order", "step"], [*added, "reason"])
    return PlanTable(header, columns, [*(step.stop for step in steps), *others])


def result_rows(report: Report) -> list[dict[str, Cell]]:
    """The rows that `--output` writes to a CSV file, each by the names of its columns."""
    table = plan_table(report)
    return named_rows(table.header, table.columns)


def all_steps(report: Report) -> list[Step]:
    return [step for shift in report.shifts for step in shift.steps]


def added_columns(report: Report) -> Columns:
    """A rarer rule has a column only if some step has something to say of it."""
    instance = report.instance
    steps = all_steps(report)
    columns = _time_columns(report, steps) if instance.has_times else {}
    if any(step.done for step in steps):
        columns["already_done"] = ["yes" if step.done else None for step in steps]
    if report.has_reloads:
        columns["trip_number"] = [step.trip for step in steps]
    if (instance.stops.picked_up_at != NO_STOP).any():
        columns["to_collect"] = [step.to_collect for step in steps]
    for load in range(len(instance.load_names)):
        amounts = [step.load[load] if step.load else None for step in steps]
        columns[cells.load_name(instance, load)] = list(map(cells.amount_cell, amounts))
    if instance.has_times:
        columns |= _span_column(instance, "driving", [step.driving for step in steps])
    if instance.has_distances:
        distances = [cells.distance_cell(instance, step.distance) for step in steps]
        columns[cells.distance_name(instance)] = distances
    return columns


def own_cells(own: OwnColumns, steps: Sequence[Step], more: Sequence[int] = ()) -> list[list[Cell]]:
    """The user's columns for the steps, and then for `more` stops. A break has only its name."""
    columns = own.at([*(step.stop for step in steps), *more])
    for row, step in enumerate(steps):
        if step.stop == NO_STOP:
            for column in columns:
                column[row] = None
            columns[own.label][row] = step.name
    return columns


def plan_header(own: OwnColumns, before: list[str], after: list[str]) -> list[str]:
    """Names that all differ. Where one is also the user's, the user's column keeps it."""
    header: list[str] = []
    for name in [*own.header, *after]:
        header.append(unused_name(name, header))
    return [*(unused_name(name, header) for name in before), *header]


def _time_columns(report: Report, steps: Sequence[Step]) -> Columns:
    instance = report.instance
    columns: Columns = {"arrival": [cells.time_cell(instance, step.arrival) for step in steps]}
    columns |= _span_column(instance, "wait", [step.wait for step in steps])
    columns["service_start"] = [cells.time_cell(instance, step.service_start) for step in steps]
    columns["departure"] = [cells.time_cell(instance, step.departure) for step in steps]
    if report.late:
        columns |= _span_column(instance, "late", [step.late for step in steps])
    if any(step.window for step in steps):
        columns["window_used"] = [
            shift.window(step.window) if step.window else None
            for shift, step in zip(_shift_of_each_step(report), steps, strict=True)
        ]
    if any(step.setup for step in steps):
        columns |= _span_column(instance, "setup", [step.setup for step in steps])
    return columns


def _span_column(instance: VRP, name: str, times: Sequence[float | None]) -> Columns:
    return {cells.span_name(instance, name): [cells.span_cell(instance, time) for time in times]}


def _shift_columns(report: Report) -> Columns:
    """What a driver's own sheet says in its heading."""
    columns: Columns = {}
    for shift in report.shifts:
        for name, cell in about_shift(report, shift).items():
            columns.setdefault(name, []).extend([cell] * len(shift.steps))
    return columns


def about_shift(report: Report, shift: Shift) -> dict[str, Cell]:
    """Its driver, date and profile, where these tell shifts apart."""
    about: dict[str, Cell] = {}
    if report.has_several_dates:
        about["driver"] = cell_of(shift.driver)
        about["shift_date"] = cells.date_cell(shift.date)
    if report.has_profiles:
        about["profile"] = shift.vehicle.profile
    return about


def _shift_of_each_step(report: Report) -> list[Shift]:
    return [shift for shift in report.shifts for _ in shift.steps]
