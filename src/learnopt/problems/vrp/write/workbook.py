"""A plan as a workbook: a summary, the stops left out, and a sheet for each shift."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from learnopt.io.tables.cells import Cell, cell_of
from learnopt.io.tables.notation import number_cells
from learnopt.io.tables.sheets import Sheet, write_sheets
from learnopt.io.tables.writer import unused_name, with_numbers
from learnopt.io.text import counted
from learnopt.problems.vrp.write import figures, rows
from learnopt.problems.vrp.write.report import Report, Shift
from learnopt.problems.vrp.write.totals import totals_of
from learnopt.routing.own_columns import OwnColumns, own_columns

SUMMARY = "Summary"
UNSERVED = "Unserved"
HELD = "Held orders"


def write_workbook(report: Report, path: Path) -> None:
    own = own_columns(report.instance.locations)
    title = "Not served" if report.unserved else "No stop is left out"
    unreleased = dict.fromkeys(report.plan.unreleased, "not yet released")
    sheets = [_summary(report), Sheet(UNSERVED, [title], *_reasons(report, own, report.unserved))]
    if waiting := report.held | unreleased:
        sheets.append(Sheet(HELD, ["For a later wave"], *_reasons(report, own, waiting)))
    write_sheets(path, [*sheets, *_drivers(report, own)])


def _summary(report: Report) -> Sheet:
    lines = [
        {"vehicle": cell_of(shift.name)}
        | rows.about_shift(report, shift)
        | totals_of(report, [shift])
        for shift in report.shifts
    ]
    lines.append({"vehicle": "Total"} | totals_of(report, report.shifts))
    header = list(lines[0])
    return Sheet(
        name=SUMMARY,
        heading=[report.instance.name, figures.headline(report)],
        header=_in_words(header),
        rows=[[line.get(name) for name in header] for line in lines],
        shaded={len(report.shifts)},
        footing=list(_footing(report)),
    )


def _footing(report: Report) -> Iterator[str]:
    instance = report.instance
    if report.held:
        yield f"Held for a later wave: {counted(len(report.held), 'order')}. See '{HELD}'."
    yield from figures.plan_notes(report)
    if report.late:
        yield "Late:"
    for shift, stop in report.late:
        label = instance.locations.label_of(stop.stop)
        yield f"    {label}: {figures.lateness(instance, stop.late)}, with {shift.name}"
    for sheet, roles in instance.columns.items():
        yield f"How the columns of the {sheet} were read:"
        yield from (f"    {column}: {role}" for column, role in roles.items())


def _reasons(
    report: Report, own: OwnColumns, reasons: Mapping[int, str]
) -> tuple[list[str], list[Sequence[Cell]]]:
    """The user's columns are where the drivers' sheets have them, so a row can be moved there."""
    header = [unused_name("reason", own.header), *own.header]
    columns = [list[Cell](reasons.values()), *own.at(list(reasons))]
    typed = with_numbers(header, columns, number_cells(report.instance.locations.source))
    return header, list(zip(*typed, strict=True))


def _drivers(report: Report, own: OwnColumns) -> Iterator[Sheet]:
    instance = report.instance
    steps = rows.all_steps(report)
    added = rows.added_columns(report)
    header = rows.plan_header(own, ["order"], list(added))
    first_added = len(header) - len(added)
    header[first_added:] = _in_words(header[first_added:])
    marks: list[Cell] = [step.mark for step in steps]
    columns = [marks, *rows.own_cells(own, steps), *added.values()]
    typed = with_numbers(header, columns, number_cells(instance.locations.source))
    cells_of_steps = zip(*typed, strict=True)
    for shift in report.shifts:
        lines: list[Sequence[Cell]] = []
        shaded = set()
        for step in shift.steps:
            if step.kind != "stop":
                shaded.add(len(lines))
            lines.append(next(cells_of_steps))
            if merged := instance.order_lines.get(step.stop):
                for cells in own.order_lines(step.stop, merged):
                    lines.append(["line", *cells, *[None] * len(added)])
        yield Sheet(shift.name, [shift.name, _subtitle(shift)], header, lines, shaded)


def _subtitle(shift: Shift) -> str:
    times = figures.time_figures(shift.instance, [shift])
    spent = [f"{name} {time}" for name, time in times if name != "overtime"]
    return ", ".join([figures.shift_brief(shift), *spent])


def _in_words(names: Iterable[str]) -> list[str]:
    """A header that can wrap keeps its column narrow, and so the print large."""
    return [name.replace("_", " ") for name in names]
