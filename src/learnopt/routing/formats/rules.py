"""Columns that hold a fleet's rules, which a tour or a knapsack would break by ignoring them."""

from learnopt.io.tables.names import name_key
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.cells import KINDS, is_clock
from learnopt.io.tables.vocabulary.roles import role_of, suggested_roles
from learnopt.io.tables.vocabulary.words import concepts_in
from learnopt.io.text import as_argument, shown
from learnopt.routing.formats.stops import NAMES

_WINDOWS = frozenset({"window", "window_start", "window_end", "appointment", "date_until"})
_SURELY_TIMES = frozenset({"window", "earliest", "latest", "ready", "time"})
"""Under these, plain numbers are times too."""


def refuse_rules(table: Table) -> None:
    """`table` is past `with_header`."""
    for column, name in enumerate(table.header or ()):
        is_settled = column in table.given_roles or name_key(name) in NAMES
        if not is_settled and _is_rule(table, column, name):
            raise table.error(
                None,
                f"the column {shown(name)} holds a rule that only a fleet's plan keeps, and "
                "fleets need --vehicles, such as --vehicles 1. To ignore it, give "
                f"--role {as_argument(f'{name}=note')}.",
            )


def _is_rule(table: Table, column: int, name: str) -> bool:
    concepts = concepts_in(name)
    if concepts & {"latitude", "longitude", "x", "y", "name", "note"}:
        return False
    cells = table.sample_columns[column] or [*filter(None, table.column(column))][:50]
    if not cells:
        return False
    found = role_of("stops", name, cells)
    if "predecessor" in concepts or (found and found.role in ("picked_up_at", "prize")):
        return True
    if found and found.role in _WINDOWS - {"date_until"} and concepts & _SURELY_TIMES:
        return True
    if ":" in "".join(cells) and KINDS["clock_range"](cells):
        return True
    # A column that is only called `time`, as in a GPX file, says when the point was recorded.
    roles = {found.role} if found else {*suggested_roles("stops", name, cells)} - {"appointment"}
    return bool(roles & _WINDOWS) and any(map(is_clock, cells))
