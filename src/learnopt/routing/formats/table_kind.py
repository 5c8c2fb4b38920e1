"""Whether a table holds stops, a matrix or legs. One that could hold either is refused."""

from collections.abc import Sequence

from learnopt.io.tables.names import split_columns
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import Table
from learnopt.routing.formats import coordinates, legs, matrix, stops

NAMES = (*stops.NAMES, *legs.NAMES)


def kind_of(raw: Table, columns: str | Sequence[str] | None) -> str:
    """`stops`, `matrix` or `legs`, for a table straight from the reader."""
    if columns is None and matrix.is_labelled_twice(raw):
        return "matrix"
    table, given = raw.with_header(NAMES, columns).named_by(split_columns(columns))
    if len(given) == 3:
        ends = table.text_columns() + table.matches(legs.DESTINATION)
        return "legs" if table.choose(given)[1] in ends else "stops"
    if given or coordinates.has_named_coordinates(table):
        return "stops"
    if legs.has_named_ends(table):
        return "legs"
    if table.header is not None and coordinates.likely_degrees(table) and table.width > 3:
        return "stops"
    if columns is None and _is_matrix(raw, table):
        return "matrix"
    return "legs" if table.header is None and _has_two_names_and_a_cost(table) else "stops"


def kind_of_costs(raw: Table, size: int) -> str:
    """The same for the file of --matrix, which goes with `size` stops."""
    if matrix.is_labelled_twice(raw):
        return "matrix"
    table = raw.with_header(NAMES)
    if coordinates.has_named_coordinates(table):
        return "stops"
    three_columns = table.width == 3 and len(table) > 4 and size != 3
    is_legs = legs.has_named_ends(table) or _has_two_names_and_a_cost(table) or three_columns
    return "legs" if is_legs else "matrix"


def _has_two_names_and_a_cost(table: Table) -> bool:
    names = [not matrix.is_cost(cell) for cell in table.row(0)]
    return names == [True, True, False]


def _is_matrix(raw: Table, table: Table) -> bool:
    """For a table whose header, if any, has no usual names."""
    if table.header is not None and all(map(matrix.is_cost, table.header)):
        table = raw
    columns = matrix.filled_columns(table)
    rows = [table.row(row) for row in range(min(len(table), 5))]
    of_costs = [matrix.are_mostly_costs([row[column] for row in rows]) for column in columns]
    columns = columns[not of_costs[0] :]
    if not columns or not all(of_costs[1:]):
        return False
    if len(columns) != len(table):
        # A ragged or truncated matrix gets a matrix's error.
        corner = rows[0][columns[0]]
        return len(columns) > 3 or (len(columns) == 3 and _is_nothing(corner) and len(table) < 3)
    blank = matrix.has_blank_diagonal(table)
    nothing = [_is_nothing(row[column]) for row in rows[:2] for column in columns[:2]]
    if len(columns) == 2 and nothing != [True, False, False, True]:
        return False
    if table.header is not None or len(columns) == 1:
        return blank
    numbered = coordinates.is_numbering(table, columns[0])
    mirrored = [rows[0][column] for column in columns] == table.column(columns[0])
    if len(columns) > 2 and (blank or len(columns) > 3) and (not numbered or (blank and mirrored)):
        return True
    raise table.error(
        None,
        f"these {len(table)} rows of {len(columns)} numbers could be a cost matrix or stops. "
        "Give --format matrix, or --format points (with --columns, if it has more than x and y).",
    )


def _is_nothing(cell: str) -> bool:
    return not is_number(cell) or not cell.strip("0.,")
