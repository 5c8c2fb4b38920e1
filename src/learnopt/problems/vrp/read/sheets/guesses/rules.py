"""Guesses at a column's rule: by the words of its name, or else by its cells."""

import re

from learnopt.io.tables.moments import date_of, dates_of, moment_of
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.times import duration_minutes
from learnopt.io.tables.vocabulary.cells import (
    KINDS,
    PRIORITY_WORDS,
    SAMPLE,
    answer_of,
    direction_of,
)
from learnopt.io.tables.vocabulary.roles import NOTE, UNSUPPORTED, role_by_name, suggested_roles
from learnopt.io.tables.vocabulary.words import corrected, says, words_in
from learnopt.problems.vrp.read.sheets.columns.goods import Goods, is_like_a_load, unknown_unit
from learnopt.problems.vrp.read.sheets.columns.roles import may_be_hours
from learnopt.problems.vrp.read.sheets.guesses.guess import (
    Guess,
    Round,
    are_like_minutes,
    rough_numbers,
)
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_PERIODS = {
    "stops": ("window", "window_start", "window_end", "window_2"),
    "vehicles": ("shift", "shift_start", "shift_end", "break_window"),
}
"""The roles of a range, of its start and its end, and of a second range."""
_OF_ANY_CELLS = ("skills", "vehicle", "picked_up_at", "start", "end", "name", "profile")
"""Any text fits these, so a word of the name is too little to go by."""
_OF_MATCHING = frozenset({"zone", "route", "cold", "lift", "crane", "hazard", "skill", "plate"})
"""These are rules only beside a column of the other sheet."""
_OF_THE_FUTURE = frozenset({"planned", "delivery", "latest", "promised", "needs", "service"})
_LONGEST_PLAN = 14
"""Days. Dates that are further apart are more likely those of birthdays or inspections."""


def by_name(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    name, cells, concepts = sheet.name(column), sheet.sample(column), sheet.concepts(column)
    if is_like_a_load(sheet, column):
        return []
    is_ordered = concepts >= {"order", "date"} and not concepts & _OF_THE_FUTURE
    if concepts & {"created", "invoice"} or is_ordered:
        return [Guess(sheet, column, NOTE, reason="it is about the past")]
    roles = suggested_roles(sheet.subject, name, cells)
    if role_by_name(sheet.subject, name) in _PERIODS[sheet.subject] and _has_times(cells):
        # Reading it then says which of its cells are not understood.
        roles.append(role_by_name(sheet.subject, name) or "")
    for role in roles:
        if role == UNSUPPORTED:
            return [Guess(sheet, column, NOTE, reason="as a rule it is unsupported")]
        if role in _OF_ANY_CELLS and not _is_misspelt(name):
            continue
        if role in ("appointment", *_PERIODS[sheet.subject]) and _is_pair(round, sheet, column):
            continue
        if role == "appointment" and concepts & {"from", "until", "earliest", "latest"}:
            continue
        if role == "service" and concepts & {"driving", "travel"}:
            continue
        if role.startswith("date") and not _are_days_to_plan(cells):
            continue
        if round.is_free(sheet, role):
            in_hours = role == "service" and may_be_hours(sheet, column)
            return [Guess(sheet, column, f"{role} (hours)" if in_hours else role)]
    return []


def by_times(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    cells, clocks = sheet.sample(column), _clocks(round, sheet)
    both, start, end, second = _PERIODS[sheet.subject]
    has_none = _has_no_period(round, sheet)
    is_slot = are_mostly(lambda cell: says(cell, "morning", "afternoon"), cells)
    if KINDS["clock_range"](cells) or is_slot:
        roles = [both if has_none else second]
    elif _is_pair(round, sheet, column):
        early, late = sorted(clocks[:2], key=lambda each: _mean_time(sheet.column(each)))
        return [Guess(sheet, early, start), Guess(sheet, late, end)]
    elif column in clocks[:2] and len(clocks) > 1 and sheet is round.stops and not has_none:
        return [Guess(sheet, clocks[0], f"{start}_2"), Guess(sheet, clocks[1], f"{end}_2")]
    elif column in clocks and has_none and sheet is round.stops:
        # Goods may come early, where a person is expected at a set time.
        roles = [end if round.loads.found else "appointment"]
    elif round.is_free(sheet, both) and (column in clocks or (not has_none and _are_hhmm(cells))):
        roles = [start, end]
    else:
        roles = ["date"] * (KINDS["date"](cells) and _are_days_to_plan(cells))
    return [Guess(sheet, column, role) for role in roles if round.is_free(sheet, role)][:1]


def by_cells(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    if sheet is not round.stops or is_like_a_load(sheet, column):
        return []
    role = _role_of_cells(sheet.sample(column), sheet.concepts(column))
    if role == "service" and round.loads.unmatched and KINDS["number"](sheet.sample(column)):
        return []  # It may as well be what that capacity is for.
    return [Guess(sheet, column, role)] if role and round.is_free(sheet, role.split(":")[0]) else []


def by_nothing(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Columns that are known, and are no rule for these vehicles."""
    concepts, has_load = sheet.concepts(column), bool(round.loads.found)
    other = round.vehicles if sheet is round.stops else round.stops
    may_be_paired = any(KINDS["amount"](other.sample(each)) for each in round.open_in(other))
    if concepts & {"clerical", "created"}:
        reason = "no rule is about that"
    elif sheet is round.stops and is_like_a_load(sheet, column) and not may_be_paired:
        reason = "no capacity limits it. If one should, give the vehicles a capacity for it"
        if has_load and "quantity" in Goods.of(sheet, column).kinds:
            reason += ". If the loads are for one piece, make it the quantity"
    elif (
        sheet is round.vehicles and is_like_a_load(sheet, column) and has_load and not may_be_paired
    ):
        reason = "the stops have no such load"
    elif concepts & _OF_MATCHING and not round.open_in(other):
        reason = "the other sheet has nothing that it could match"
    else:
        return []
    return [] if unknown_unit(sheet, column) else [Guess(sheet, column, NOTE, reason=reason)]


def _role_of_cells(cells: list[str], concepts: frozenset[str]) -> str | None:
    if KINDS["answer"](cells):
        if "pickup" in concepts:
            return f"direction:{','.join(filter(answer_of, cells))}"
        if "optional" in concepts:
            return f"priority:{','.join(cell for cell in cells if not answer_of(cell))},"
        return "priority" if concepts & {"priority", "urgent", "mandatory"} else None
    if pickups := [cell for cell in cells if direction_of(cell) == "pickup"]:
        return "direction" if all(map(direction_of, cells)) else f"direction:{','.join(pickups)}"
    if any(says(cell, "high", "urgent") for cell in cells):
        return "priority" if all(says(cell, *PRIORITY_WORDS) for cell in cells) else None
    is_written = are_mostly(lambda cell: duration_minutes(cell) is not None, cells)
    is_round = KINDS["number"](cells) and are_like_minutes(rough_numbers(cells))
    return "service" if is_written or (is_round and not concepts - {"filler"}) else None


def _clocks(round: Round, sheet: Sheet) -> list[int]:
    return [column for column in round.open_in(sheet) if KINDS["clock"](sheet.sample(column))]


def _has_no_period(round: Round, sheet: Sheet) -> bool:
    return all(round.is_free(sheet, role) for role in _PERIODS[sheet.subject][:3])


def _is_pair(round: Round, sheet: Sheet, column: int) -> bool:
    """Whether it is one of two columns of times, which are then a start and an end."""
    clocks = _clocks(round, sheet)[:2]
    return len(clocks) == 2 and column in clocks and _has_no_period(round, sheet)


def _mean_time(cells: list[str]) -> float:
    times = [moment.minutes or 0 for moment in map(moment_of, cells[:SAMPLE]) if moment]
    return sum(times) / max(len(times), 1)


def _are_hhmm(cells: list[str]) -> bool:
    return all(re.fullmatch(r"(0?[5-9]|1\d|2[0-3])(00|15|30|45)", cell) for cell in cells)


def _has_times(cells: list[str]) -> bool:
    return any(re.search(r"\d\s?(:\d\d|[-\u2013]\s?\d|[ap]m)", cell) for cell in cells)


def _are_days_to_plan(cells: list[str]) -> bool:
    texts = list(filter(None, map(date_of, cells)))
    readings = filter(None, (dates_of(texts, day_first) for day_first in (True, False)))
    spans = (max(dates.values()) - min(dates.values()) for dates in readings)
    return any(span.days <= _LONGEST_PLAN for span in spans)


def _is_misspelt(name: str) -> bool:
    """Whether it is a known name with a slip of the hand, such as `skils`."""
    words = words_in(name)
    return all(corrected(word).concepts for word in words) and not all(w.concepts for w in words)
