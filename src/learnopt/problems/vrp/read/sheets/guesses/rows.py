"""Guesses that a column says whether a row counts, or on which day."""

import datetime as dt
import re
from collections import Counter

from learnopt.io.tables.moments import date_of, dates_of
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.vocabulary.cells import KINDS, answer_of
from learnopt.io.tables.vocabulary.roles import NOTE
from learnopt.io.tables.vocabulary.states import goes_otherwise, is_active, is_conditional, is_out
from learnopt.io.tables.vocabulary.words import WEEKDAYS, says, words_in
from learnopt.problems.vrp.read.sheets.guesses.guess import Guess, Round
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed

_MOST_STATES = 30
_DATED = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_ENDED = frozenset({"cancelled", "done", "closed"})
_OF_THE_ROW = frozenset(
    {"available", "status", "delivery", "filler", "date", "planned"}
    | {"vehicle", "driver", "customer", "stop", "order", "job", "route"}
)
"""With any other word, as in `Forklift available`, a yes is about something else."""


def by_status(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    cells = cells_to_choose(sheet, column)
    concepts = sheet.concepts(column)
    is_past = concepts & _ENDED and not concepts & {"from", "until", "planned"}
    if is_past and all(map(_DATED.match, sheet.sample(column))):
        if "" in cells:
            return [Guess(sheet, column, kept=("",))]
        # The date of delivery is the day to plan, where past days are planned again.
        if "done" not in concepts:
            return [Guess(sheet, column, NOTE, reason="every row has one")]
    if len(cells) > _MOST_STATES:
        return []
    is_flag = KINDS["answer"](sheet.sample(column))
    kept = (_kept_by_flag if is_flag else _kept_by_state)(sheet, column, cells)
    return [] if kept is None else [Guess(sheet, column, kept=tuple(kept))]


def by_day(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Days that are no dates, such as `Mon` and `4 Jan`, can only be planned one at a time."""
    cells, concepts = sheet.sample(column), sheet.concepts(column)
    days = [day for cell in cells for day in listed(cell)]
    if not (days and are_mostly(lambda day: says(day, *WEEKDAYS), days)):
        is_other = concepts & {"cost", "price", "max", "created", "order"}
        is_read = KINDS["date"](cells) or KINDS["clock"](cells) or KINDS["answer"](cells)
        if "date" not in concepts or is_other or is_read or len(words_in(sheet.name(column))) > 2:
            return []
        days = cells
    if sheet.has("date"):
        return [Guess(sheet, column, NOTE, reason="the date says the day")]
    today = [day for day in days if says(day, _weekday(round))]
    others = [cell for cell in cells_to_choose(sheet, column) if not cell]
    return [Guess(sheet, column, kept=((today or days)[0], *others))]


def by_weekday(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """A column for each day of the week, with that day's hours, amounts, or yes and no."""
    columns = [each for each in round.open_in(sheet) if says(sheet.name(each), *WEEKDAYS)]
    if column not in columns or len(columns) < 2:
        return []
    today = next((c for c in columns if says(sheet.name(c), _weekday(round))), columns[0])
    cells, reason = sheet.sample(today), "it is for another day, and one day is planned at a time"
    guesses = [Guess(sheet, each, NOTE, reason=reason) for each in columns if each != today]
    if not (KINDS["answer"](cells) or KINDS["number"](cells)):
        return [Guess(sheet, today, "window" if sheet is round.stops else "shift"), *guesses]
    kept = tuple(cell for cell in cells if answer_of(cell) is not False)
    limits = [limit for limit, _ in round.loads.unmatched if not limit.is_option]
    if sheet is round.stops and KINDS["number"](cells) and len(limits) == 1:
        guesses.append(Guess(limits[0].sheet, limits[0].column, "capacity"))
        return [Guess(sheet, today, "demand", kept), *guesses]
    return [Guess(sheet, today, kept=kept), *guesses]


def cells_to_choose(sheet: Sheet, column: int) -> list[str]:
    """Each once. The first of the stops is the depot, which stays even if its cell is empty."""
    first, *others = sheet.table.column(column)
    return list(dict.fromkeys([first] * bool(first or sheet.subject != "stops") + others))


def commonest(sheet: Sheet, column: int) -> str:
    cells = sheet.table.column(column)
    return Counter(cells[sheet.subject == "stops" :] or cells).most_common(1)[0][0]


def _kept_by_flag(sheet: Sheet, column: int, cells: list[str]) -> list[str] | None:
    name, concepts = sheet.name(column), sheet.concepts(column)
    if is_conditional(name) and not is_active(name):
        return None
    is_paused = sheet.subject == "stops" and "break" in concepts
    is_state = is_out(name, sheet.subject) and concepts != {"clerical"}
    if concepts & {"cancelled", "done"} or is_paused or is_state:
        return [cell for cell in cells if not answer_of(cell)]
    says_state = concepts & {"available", "status"} or concepts - {"filler"} == {"delivery"}
    is_of_row = all(word.concepts & _OF_THE_ROW for word in words_in(name))
    if (says_state and is_of_row) or (is_active(name) and "clerical" not in concepts):
        # An empty cell is a no only where nothing else is.
        has_no = any(cell and not answer_of(cell) for cell in cells)
        return [cell for cell in cells if answer_of(cell) or (has_no and not cell)]
    return None


def _kept_by_state(sheet: Sheet, column: int, cells: list[str]) -> list[str] | None:
    concepts = sheet.concepts(column)
    out = {cell for cell in cells if is_out(cell, sheet.subject)}
    are_names = len(cells) > 3 and 3 * len(cells) > 2 * len(sheet)
    if ("type" in concepts or are_names) and not concepts & {"method", "status"}:
        # A job's type may be `Quote`, and a site `Hospital`.
        out = {cell for cell in cells if says(cell, "cancelled", "self_collected")}
    if "method" in concepts and not all(map(goes_otherwise, cells)):
        out |= set(filter(goes_otherwise, cells))
    if not out and "status" in concepts:
        filled, counts = [cell for cell in cells if cell], Counter(sheet.table.column(column))
        active = [cell for cell in filled if is_active(cell)]
        rare = [cell for cell in filled if 2 * counts[cell] <= counts[commonest(sheet, column)]]
        if len(filled) == 1 or active == filled:
            return cells
        out = {*filled} - {*active} if active else {*rare} if len(filled) == 2 else set()
    return [cell for cell in cells if cell not in out] if out else None


def _weekday(round: Round) -> str:
    """That of the first date of the stops, or nothing."""
    texts = list(filter(None, map(date_of, round.stops.distinct("date").texts)))
    dates = dates_of(texts, True) or dates_of(texts, False) or {}
    first = min(dates.values(), default=dt.date.min)
    return WEEKDAYS[first.weekday()] if dates else ""
