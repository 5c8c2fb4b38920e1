"""A plan as a workbook: a summary, a sheet for each driver, and the stops left out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from learnopt.io.tables.cells import Cell, cell_of
from learnopt.io.tables.notation import number_cells
from learnopt.io.tables.sheets import Sheet, write_sheets
from learnopt.io.tables.writer import unused_name, with_numbers
from learnopt.problems.vrp.check.violations import CheckedPlan, Route
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.problems.vrp.write import rows
from learnopt.problems.vrp.write.steps import steps_of
from learnopt.problems.vrp.write.summary import headline, unserved_with_reasons
from learnopt.problems.vrp.write.totals import (
    Times,
    has_prices,
    route_brief,
    time_figures,
    times_by_route,
    total_of,
)
from learnopt.routing.own_columns import own_columns

SUMMARY, UNSERVED = "Summary", "Unserved"


def write_workbook(
    instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str], path: Path
) -> None:
    own, names = own_columns(instance.locations), vehicle_names(instance)
    steps, times = steps_of(instance, plan.routes), times_by_route(instance, plan.routes)
    added, numbers = rows.added_columns(instance, steps), number_cells(instance.locations.source)
    header = rows.plan_header(own, ["order"], [name for name, _ in added])
    header[len(header) - len(added) :] = _in_words(header[len(header) - len(added) :])
    columns: list[Sequence[Cell]] = [steps.marks, *rows.own_cells(own, steps)]
    columns += [cells for _, cells in added]
    lines, drivers = list(zip(*with_numbers(header, columns, numbers), strict=True)), []
    for route, spent, own_steps in zip(plan.routes, times, steps.by_route(), strict=True):
        figures = [f"{name} {time}" for name, time in time_figures(instance, [route], spent)]
        heading = [names[route.vehicle], ", ".join([route_brief(instance, route), *figures])]
        own_lines: list[Sequence[Cell]] = []
        shaded = set()
        for step in range(own_steps.start, own_steps.stop):
            if steps.kind[step] != "stop":
                shaded.add(len(own_lines))
            own_lines.append(lines[step])
            stop = int(steps.stop[step])
            for line in own.order_lines(stop, instance.order_lines.get(stop, ())):
                own_lines.append(["line", *line, *[None] * len(added)])
        drivers.append(Sheet(heading[0], heading, header, own_lines, shaded))
    # The user's columns are where the drivers' sheets have them, so a row can be moved there.
    left = dict(unserved_with_reasons(plan, reasons))
    header = [unused_name("reason", own.header), *own.header]
    cells = with_numbers(header, [list(left.values()), *own.at(list(left))], numbers)
    title = "Not served" if plan.unserved else "Every stop is served"
    unserved = Sheet(UNSERVED, [title], header, list(zip(*cells, strict=True)))
    write_sheets(path, [_summary(instance, plan, names, times), unserved, *drivers])


def _in_words(names: Iterable[str]) -> list[str]:
    """A header that can wrap keeps its column narrow, and so the print large."""
    return [name.replace("_", " ") for name in names]


def _summary(instance: VRP, plan: CheckedPlan, names: Sequence[str], times: list[Times]) -> Sheet:
    lines = [
        _totals(instance, cell_of(names[route.vehicle]), [route], spent)
        for route, spent in zip(plan.routes, times, strict=True)
    ]
    lines.append(_totals(instance, "Total", plan.routes, total_of(times)))
    cells = [list(line.values()) for line in lines]
    roles = []
    for sheet, columns in instance.columns.items():
        roles.append(f"How the columns of the {sheet} were read:")
        roles += [f"    {column}: {role}" for column, role in columns.items()]
    heading = [instance.name, headline(instance, plan)]
    return Sheet(SUMMARY, heading, _in_words(lines[0]), cells, {len(plan.routes)}, roles)


def _totals(instance: VRP, name: str, routes: Sequence[Route], times: Times) -> dict[str, Cell]:
    line: dict[str, Cell] = {"vehicle": name, "stops": sum(len(route.stops) for route in routes)}
    if instance.has_distances:
        distance = math.fsum(route.distance for route in routes)
        line[rows.distance_name(instance)] = rows.distance_cell(instance, distance)
    if instance.has_times:
        starts = [route.timetable.starts for route in routes]
        line["departure"] = rows.time_cell(instance, min((s[0] for s in starts), default=None))
        line["return"] = rows.time_cell(instance, max((s[-1] for s in starts), default=None))
        for activity, time in times._asdict().items():
            line[rows.span_name(instance, activity)] = rows.span_cell(instance, time)
    for load in range(len(instance.load_names)):
        peaks = math.fsum(route.loads[:, load].max() for route in routes)
        room = math.fsum(instance.vehicle(route.vehicle).capacity[load] for route in routes)
        column = rows.load_name(instance, load)
        line[f"peak_{column}"] = rows.amount_cell(peaks)
        line[column.replace("load", "capacity", 1)] = rows.amount_cell(
            room if room < math.inf else None
        )
    if has_prices(instance):
        line["cost"] = rows.amount_cell(math.fsum(route.cost for route in routes), 2)
    return line
