"""Which row is the depot, for vehicles of which nothing says where they start."""

import re
from collections import Counter

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.io.tables.vocabulary.cells import answer_of, direction_of
from learnopt.io.tables.vocabulary.words import all_concepts_in, says
from learnopt.io.text import shown
from learnopt.problems.vrp.read.sheets.columns.roles import order_column
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting
from learnopt.problems.vrp.read.sheets.rows.labels import Labels
from learnopt.problems.vrp.read.sheets.sheet import Sheet

ANYWHERE = "anywhere"
LOADS = ("demand", "pickup")
NOT_FOR_DEPOTS = (*LOADS, "skills", "skill", "vehicle", "prize", "picked_up_at", "setup", "release")
_OF_JOBS = (*NOT_FOR_DEPOTS, "service", "priority", "rank", "appointment", "direction")
_ZERO = re.compile(r"0[0.,:]*\s?[^\W\d]{0,8}")
_MOST_TRIED = 1000


def first_depot(stops: Sheet, labels: Labels, marked: list[int]) -> tuple[int, Doubt | None]:
    """The first row, unless it looks like a job. `marked` are the rows that say they are depots."""
    if is_called_depot(stops, labels, 0) and not (marked and marked[0] and jobs(stops)[0]):
        return 0, None
    if len(marked) == 1:
        return marked[0], None
    if marked:
        cause = "it has several depots. Give the vehicles a column `start`, or give --start."
        return 0, Doubt(
            str(stops.table.error(None, cause)), [Setting("start", labels.of(marked[0]))]
        )
    is_job, has_load = jobs(stops), asking_rows(stops, LOADS)
    is_numbered = _is_numbered_like_others(stops)
    is_alone_unloaded = len(stops) > 1 and not has_load[0] and has_load[1:].all()
    if not is_numbered and (is_alone_unloaded or "depot" in all_concepts_in(labels.of(0))):
        return 0, None
    idle = np.flatnonzero(~is_job)[:_MOST_TRIED].tolist()
    unloaded = np.flatnonzero(~has_load)[:_MOST_TRIED].tolist()
    named = [row for row in unloaded if is_called_depot(stops, labels, row)]
    if not (is_job[0] or is_numbered or named):
        return 0, None
    likely = named or idle * (len(idle) == 1)
    if has_load[0] and len(likely) == 1 and likely == unloaded and likely == idle:
        return likely[0], None
    cause = (
        f"where do the vehicles start? The first row would be the depot, but {shown(labels.of(0))} "
        "looks like a stop to serve. Put a row for the depot first, or give --start with a label, "
        f"with LAT,LON or with {ANYWHERE}."
    )
    # Goods that are delivered must be loaded somewhere.
    needs_depot = has_load.any() and not stops.has("direction")
    starts = [labels.of(likely[0])] if likely else [] if needs_depot else [ANYWHERE]
    return 0, Doubt(str(stops.table.error(0, cause)), [Setting("start", each) for each in starts])


def jobs(stops: Sheet) -> Bools:
    """The rows that ask for any work."""
    return asking_rows(stops, _OF_JOBS)


def is_called_depot(stops: Sheet, labels: Labels, row: int) -> bool:
    """As `Depot` and `Main warehouse` are. A `Garage` or an `Office` may well be a customer."""
    names = [labels.of(row), *(stops.column(column)[row] for column in stops.notes)]
    is_short = (len(name.split()) < 4 for name in names)
    return any(
        short and "warehouse" in all_concepts_in(name) and not (place and " " in name)
        for place, (name, short) in enumerate(zip(names, is_short, strict=True))
    )


def keys_among(stops: Sheet, roles: tuple[str, ...]) -> list[str]:
    """Those of the sheet's roles that are one of these, or one of these for a load or a skill."""
    return [key for key in stops.roles if key in roles or re.split("[_ ]", key)[0] in roles]


def asking_rows(stops: Sheet, roles: tuple[str, ...]) -> Bools:
    """For each row, whether a column with one of these roles asks for anything."""
    found = np.zeros(len(stops), bool)
    for key in keys_among(stops, roles):
        if stops.chosen_cells(stops.roles[key]) is None:
            found[stops.distinct(key).rows_where(_asks_for_something)] = True
        else:
            found |= stops.answers(key)
    return found


def _asks_for_something(cell: str) -> bool:
    is_nothing = _ZERO.fullmatch(cell) or answer_of(cell) is False or says(cell, "all", "warm")
    return not is_nothing and (cell[0].isdigit() or direction_of(cell) != "depot")


def _is_numbered_like_others(stops: Sheet) -> bool:
    """Whether the first row has an order's number that is written as those of the others are."""
    if (column := order_column(stops)) is None or len(stops) < 2:
        return False
    cells = stops.column(column)[:100]
    first, *others = (re.sub(r"\d+", "0", cell) for cell in cells)
    return bool(re.search("[1-9]", cells[0])) and 2 * Counter(others)[first] > len(others)
