"""The kinds of cells that a column may hold, told from a sample of its different texts."""

import re
from collections.abc import Callable, Sequence

from learnopt.io.tables.moments import date_of, is_moment, moment_of, serial_date, split_ranges
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import are_mostly
from learnopt.io.tables.times import duration_minutes, span_minutes
from learnopt.io.tables.units import split_amount
from learnopt.io.tables.vocabulary.words import WEEKDAYS, concepts_in, says, words_in

SAMPLE = 100
PRIORITY_WORDS = ("low", "normal", "high", "urgent")
RANK = re.compile(r"p(?:rio(?:rity)?)?[ -]?(\d{1,2})|([a-e])", re.IGNORECASE)
"""P1 and A are the most urgent."""
_LETTER_ANSWERS = {"y": True, "j": True, "s": True, "o": True, "x": True, "1": True}
_LETTER_ANSWERS |= {"n": False, "0": False, "": False}
_DIRECTIONS = ("pickup", "delivery", "exchange", "depot")
_DOTTED_CLOCK = re.compile(r"(0?[4-9]|1\d|2[0-3])[.,](00|15|30|45)")
_LATEST_HOURS = 12


def answer_of(cell: str) -> bool | None:
    """Yes or no. An empty cell is a no."""
    if says(cell, "yes", "no"):
        return says(cell, "yes")
    return _LETTER_ANSWERS.get(cell.casefold())


def direction_of(cell: str) -> str | None:
    """`delivery`, `pickup`, `exchange`, `service` or `depot`.

    It is `stop` for what is only said to be no depot.
    """
    words, concepts = words_in(cell), concepts_in(cell)
    if says(cell, "no_load"):
        return "service"
    if cell.casefold() in ("d", "p", "c"):
        return "delivery" if cell.casefold() == "d" else "pickup"
    if len(words) == 2 and {"delivery", "pickup"} <= concepts:
        return "exchange"
    if (
        len(words) == 1
        and concepts & {"customer", "stop"}
        and not concepts.intersection(_DIRECTIONS)
    ):
        return "stop"
    found = (kind for kind in _DIRECTIONS if kind in concepts)
    return next(found, None) if len(words) == 1 else None


def is_clock(cell: str) -> bool:
    """A time of day, which a plain number or a date alone is not."""
    return moment_of(cell) is not None and not date_of(cell)


def is_clock_range(cell: str) -> bool:
    """Unlike a postcode such as 00-950, or a telephone number."""
    ends = [end for each in split_ranges(cell) or () for end in each if end]
    return bool(ends) and all(
        is_clock(end) or re.fullmatch(r"[012]?\d([.,]\d\d)?", end) for end in ends
    )


def is_span(cell: str) -> bool:
    return is_number(cell) or span_minutes(cell) is not None


def is_amount(cell: str) -> bool:
    return is_number(split_amount(cell)[0])


def are_answers(cells: Sequence[str]) -> bool:
    """Where yes or no is written out, a few cells may be wrong."""
    if any(says(cell, "yes") for cell in cells):
        return are_mostly(lambda cell: answer_of(cell) is not None, cells)
    keys = {cell.casefold() for cell in cells if not says(cell, "no")}
    return any(keys <= {*pair} for pair in ("yn", "jn", "sn", "on", "01", "x"))


def _are_directions(cells: Sequence[str]) -> bool:
    found = {direction_of(cell) for cell in cells}
    # A service may well take goods along, so it is asked about.
    if found & {"stop", "service"} or any(re.search(r"\d", cell) for cell in cells):
        return False
    is_spelt = any(len(cell) > 1 and direction_of(cell) != "depot" for cell in cells)
    return None not in found and (is_spelt or {"delivery", "pickup"} <= found) and len(cells) < 7


def _is_priority(cell: str) -> bool:
    words = re.findall(r"[^\W\d_]+", cell)
    has_word = any(says(word, *PRIORITY_WORDS) for word in [cell, *words])
    return bool(is_number(cell) or has_word or RANK.fullmatch(cell) or says(cell, "yes", "no"))


def _is_hours(cell: str) -> bool:
    """A span of work, and not a time of day."""
    if is_number(cell):
        return len(re.split("[.,]", cell)[0]) < 2 or (cell.isdecimal() and int(cell) > 24)
    minutes = duration_minutes(cell)
    return minutes is not None and minutes <= 60 * (6 if ":" in cell else _LATEST_HOURS)


def _is_stay(cell: str) -> bool:
    """A span that is no time of day, as 9:30 would be."""
    return is_span(cell) and not (":" in cell and (duration_minutes(cell) or 0) >= 5 * 60)


def _are_plain(cells: Sequence[str]) -> bool:
    """Neither times, nor dates, nor yes and no."""
    is_timed = are_mostly(
        lambda cell: (
            not is_number(cell) and ((":" in cell and is_clock_range(cell)) or is_moment(cell))
        ),
        cells,
    )
    return not is_timed and not (are_answers(cells) and not all(map(str.isdecimal, cells)))


def says_when(cell: str) -> bool:
    """Such as `9.30`, `8-10`, `AM` and `Tue`, which could pass for a price or a code."""
    is_hours = _DOTTED_CLOCK.fullmatch(cell) or (cell[0].isdigit() and is_clock_range(cell))
    return bool(is_hours) or says(cell, "morning", "afternoon", *WEEKDAYS)


def _are_clocks(cells: Sequence[str]) -> bool:
    """Beside 0900, 1400 is a time too. So are 9.30 and 14.00, if all are like them."""
    if cells and all(map(_DOTTED_CLOCK.fullmatch, cells)):
        return True
    if any(re.fullmatch(r"0\d(00|15|30|45)", cell) for cell in cells):
        return all(re.fullmatch(r"[012]\d[0-5][05]", cell) or is_clock(cell) for cell in cells)
    return are_mostly(lambda cell: is_clock(cell) or says(cell, "off"), cells)


def _are_identifiers(cells: Sequence[str]) -> bool:
    """They have three digits or more, and are not all round, as amounts may be."""
    are_round = len(cells) > 1 and all(is_number(cell) and cell.endswith("0") for cell in cells)
    return not are_round and are_mostly(
        lambda c: re.search(r"(\d\D*){3}", c) and ":" not in c, cells
    )


def _mostly(test: Callable[[str], object]) -> Callable[[Sequence[str]], bool]:
    return lambda cells: are_mostly(test, cells)


KINDS: dict[str, Callable[[Sequence[str]], bool]] = {
    "any": lambda cells: True,
    "plain": _are_plain,
    "text": lambda cells: _are_plain(cells) and not all(map(is_amount, cells)),
    "label": _mostly(
        lambda cell: cell.isdigit() or not (is_moment(cell) or says(cell, "yes", "no"))
    ),
    "identifier": _are_identifiers,
    "money": _mostly(lambda cell: is_number(cell) and re.search(r"[$€£¥]|[.,]\d\d$", cell)),
    "number": _mostly(is_number),
    "count": _mostly(lambda cell: cell.isdecimal() and len(cell) < 3),
    "amount": _mostly(is_amount),
    "span": _mostly(is_span),
    "stay": _mostly(_is_stay),
    "hours": _mostly(_is_hours),
    "moment": _mostly(lambda cell: (is_moment(cell) and not date_of(cell)) or says(cell, "off")),
    "clock": _are_clocks,
    "range": _mostly(lambda cell: split_ranges(cell) or says(cell, "off")),
    "clock_range": _mostly(is_clock_range),
    "date": _mostly(date_of),
    "serial": _mostly(serial_date),
    "answer": are_answers,
    "direction": _are_directions,
    "depot_or_stop": lambda cells: {"depot", "stop"} == set(map(direction_of, cells)),
    "priority": _mostly(_is_priority),
}
"""By their names in columns.toml. Each tests some of a column's filled cells."""
