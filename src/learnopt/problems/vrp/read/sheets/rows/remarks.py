"""Notes are only carried along, but one that cancels its order or names a time must not be lost."""

import re
from collections.abc import Iterator

from learnopt.io.tables.options import EVERY_OTHER
from learnopt.io.tables.vocabulary.states import is_cancelled
from learnopt.io.text import counted, shown
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_TIME = re.compile(r"\b\d\d?(:\d\d|\s?([ap]m|uhr|uur|h)\b|h\d\d)", re.IGNORECASE)
_MOST_SEARCHED = 5000
_MOST_CODES = 30


def cancelling_notes(stops: Sheet, options: FleetOptions) -> Iterator[Doubt]:
    chosen = {c for name in options.kept_cells for c in stops.table.columns_called(name)}
    codes = [column for column in stops.notes if len(stops.texts(column)) <= _MOST_CODES]
    for column in sorted({*_notes(stops), *codes}) if EVERY_OTHER not in options.roles else ():
        cells = list(filter(is_cancelled, stops.texts(column)[:_MOST_SEARCHED]))
        if cells and column not in chosen and column not in stops.given:
            name, row = stops.table.column_name(column), stops.column(column).index(cells[0])
            message = (
                f"{name} is {shown(cells[0])}, so this order may be cancelled. If not, give "
                f"{Setting('role', f'{name}=note')}."
            )
            guesses = [Setting("where", f"{name}!={cell}") for cell in cells]
            yield Doubt(str(stops.table.error(row, message)), guesses)


def times_in_notes(stops: Sheet) -> Iterator[str]:
    """Lines for the summary."""
    for column in _notes(stops):
        if cells := list(filter(_TIME.search, stops.texts(column)[:_MOST_SEARCHED])):
            yield (
                f"{counted(len(cells), 'note')} with a time, such as {shown(cells[0])}: a time is "
                "kept only in a column window"
            )


def _notes(stops: Sheet) -> list[int]:
    return [column for column in sorted(stops.notes) if "note" in stops.concepts(column)]
