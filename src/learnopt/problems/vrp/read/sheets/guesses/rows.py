"""Guesses that a column says whether a row counts, or on which day."""

import datetime as dt
import re

from learnopt.io.tables.moments import date_of, dates_of
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.vocabulary.cells import KINDS, answer_of
from learnopt.io.tables.vocabulary.roles import NOTE
from learnopt.io.tables.vocabulary.words import WEEKDAYS, says, words_in
from learnopt.problems.vrp.read.sheets.guesses.guess import Guess, Round
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed

_OUT = {"stops": ("inactive",), "vehicles": ("inactive", "out_of_service", "off")}
_MOST_STATES = 30


def by_status(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    concepts, cells = sheet.concepts(column), _cells(sheet, column)
    if len(cells) > _MOST_STATES:
        return []
    if not KINDS["answer"](sheet.sample(column)):
        kept = [cell for cell in cells if not _is_out(sheet, cell)]
        is_status = "type" not in concepts and kept != cells
    elif concepts & {"cancelled", "done"}:
        kept, is_status = [cell for cell in cells if not answer_of(cell)], True
    else:
        # An empty cell is a no only where nothing else is.
        has_no = any(cell and not answer_of(cell) for cell in cells)
        kept = [cell for cell in cells if answer_of(cell) or (has_no and not cell)]
        is_status = bool(concepts & {"available", "status"})
    return [Guess(sheet, column, kept=tuple(kept))] if is_status else []


def by_day(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Days that are no dates, such as `Mon` and `4 Jan`, can only be planned one at a time."""
    cells, concepts = sheet.sample(column), sheet.concepts(column)
    days = [day for cell in cells for day in listed(cell)]
    if not (days and are_mostly(lambda day: says(day, *WEEKDAYS), days)):
        is_named = "date" in concepts and not concepts & {
            "cost",
            "price",
            "max",
            "created",
            "order",
        }
        is_read = KINDS["date"](cells) or KINDS["clock"](cells) or KINDS["answer"](cells)
        if not is_named or is_read or len(words_in(sheet.name(column))) > 2:
            return []
        days = cells
    if sheet.has("date"):
        return [Guess(sheet, column, NOTE, reason="the date says the day")]
    today = [day for day in days if says(day, _weekday(round))]
    others = [cell for cell in _cells(sheet, column) if not cell]
    return [Guess(sheet, column, kept=((today or days)[0], *others))]


def by_weekday(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """A column for each day of the week, with that day's hours, or with yes and no."""
    columns = [each for each in round.open_in(sheet) if says(sheet.name(each), *WEEKDAYS)]
    if column not in columns or len(columns) < 2:
        return []
    today = next((c for c in columns if says(sheet.name(c), _weekday(round))), columns[0])
    if KINDS["answer"](sheet.sample(today)):
        guess = Guess(sheet, today, kept=tuple(filter(answer_of, sheet.sample(today))))
    else:
        guess = Guess(sheet, today, "window" if sheet is round.stops else "shift")
    reason = "it is for another day, and a column for each day is unsupported"
    return [guess, *(Guess(sheet, each, NOTE, reason=reason) for each in columns if each != today)]


def _weekday(round: Round) -> str:
    """That of the first date of the stops, or nothing."""
    texts = list(filter(None, map(date_of, round.stops.distinct("date").texts)))
    dates = dates_of(texts, True) or dates_of(texts, False) or {}
    first = min(dates.values(), default=dt.date.min)
    return WEEKDAYS[first.weekday()] if dates else ""


def _cells(sheet: Sheet, column: int) -> list[str]:
    """Each once. The first of the stops is the depot, which stays even if its cell is empty."""
    first, *others = sheet.table.column(column)
    return list(dict.fromkeys([first] * bool(first or sheet.subject != "stops") + others))


def _is_out(sheet: Sheet, cell: str) -> bool:
    """Also where the word only begins the cell, as in `Cancelled by customer`."""
    first = re.split(r"\s[-\u2013(]|[:(,]", cell)[0]
    return any(says(text, *_OUT[sheet.subject]) for text in (cell, first, *cell.split()[:1]))
