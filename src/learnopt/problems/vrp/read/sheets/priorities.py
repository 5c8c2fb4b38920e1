"""How urgent each row is: by numbers, ranks such as P1, words, or yes and no."""

import math
import re

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.vocabulary.cells import PRIORITY_WORDS, RANK, answer_of, are_answers
from learnopt.io.tables.vocabulary.words import says
from learnopt.problems.vrp.read.sheets.doubts import Setting
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_ONE_MEANS = re.compile(r"\b1\W*(?:is )?([^\W\d_]+)")
_NORMAL = PRIORITY_WORDS.index("normal")


def read_priorities(sheet: Sheet) -> tuple[Floats, str]:
    """The higher, the more urgent. For plain numbers, also which way they were read."""
    role = "rank" if sheet.has("rank") else "priority"
    cells = sheet.distinct(role)
    if not (filled := list(filter(None, cells.texts))):
        return np.zeros(len(sheet)), ""
    if sheet.has("rank") and sheet.has("priority"):
        both = f"{sheet.title('rank')} and {sheet.title('priority')}"
        sheet.fault(None, f"it has both {both}. Keep one.")
    is_listed = sheet.chosen_cells(sheet.roles[role]) is not None
    if is_listed or (are_answers(filled) and not all(map(is_number, filled))):
        return np.array(sheet.answers(role), float), ""
    if 2 * sum(map(is_number, filled)) >= len(filled):
        numbers = sheet.amounts(role, math.nan)
        if role == "rank" or _says_one_is_first(sheet.title(role)):
            return _reversed(numbers), "a smaller number is more urgent"
        return np.nan_to_num(numbers), "a larger number is more urgent"
    ranks = {text: _rank_of(text) for text in cells.texts}
    if not any(math.isnan(ranks[text]) for text in filled):
        return _reversed(cells.by_row(list(ranks.values()), float)), ""
    levels = {text: _level_of(text) for text in cells.texts}
    bad = cells.rows_where(lambda text: levels[text] is None)
    option = Setting("role", f"{sheet.title(role)}=priority:A,B")
    wanted = "Give low, normal, high or urgent, or numbers in every row."
    sheet.refuse(role, bad, f"{wanted} Or list the urgent cells: {option}.")
    return cells.by_row([level or 0 for level in levels.values()], float), ""


def _says_one_is_first(title: str) -> bool:
    """As `Priority (1 = high)` does."""
    return any(says(word, "high", "urgent") for word in _ONE_MEANS.findall(title))


def _reversed(ranks: Floats) -> Floats:
    """A row with no rank comes last."""
    return np.asarray(np.nan_to_num(np.nanmax([0, *ranks]) + 1 - ranks))


def _rank_of(cell: str) -> float:
    """Of `P2`, `B` or `P2 - soon`, or else NaN."""
    match = RANK.fullmatch(cell) or RANK.fullmatch(re.split("[ :-]", cell)[0])
    if match is None:
        return math.nan
    return int(match[1]) if match[1] else "abcde".index(match[2].lower())


def _level_of(cell: str) -> int | None:
    for text in (cell, *re.findall(r"[^\W\d_]+", cell)):
        for level, word in enumerate(PRIORITY_WORDS):
            if says(text, word):
                return level
    return _NORMAL if answer_of(cell) is False else None
