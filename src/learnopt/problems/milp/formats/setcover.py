"""OR-Library's set cover files: the counts of rows and columns, the costs, each row's columns."""

import re

import numpy as np
from scipy.sparse import coo_array

from learnopt.backends.scip.files import Unreadable
from learnopt.core.arrays import Floats
from learnopt.io.text import shown
from learnopt.problems.milp.formats.rows import Rows

MAX_NUMBERS = 5_000_000
_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d+)?", re.A)


def adds_up(text: str) -> bool:
    """Whether these numbers are a whole set cover file, with a column for every row."""
    try:
        return bool(parse(text).matrix.sum(axis=1).min() > 0)
    except Unreadable:
        return False


def parse(text: str) -> Rows:
    numbers = _numbers(text)
    if len(numbers) < 2 or (numbers[:2] < 1).any() or (numbers[:2] % 1).any():
        raise Unreadable("a set cover file begins with the counts of its rows and its columns.")
    rows = int(numbers[0])
    columns = int(numbers[1])
    first = place = 2 + columns
    counts_at = list[int]()
    fault = None
    for row in range(1, rows + 1):
        if place >= len(numbers) or place + (count := numbers.item(place)) >= len(numbers):
            fault = f"it ends before row {row:,} of {rows:,} is whole. Is it truncated?"
        elif count < 0 or count % 1:
            fault = _bad_row(row, columns)
        if fault:
            break
        counts_at.append(place)
        place += 1 + int(count)
    named = np.delete(numbers[first:place], np.array(counts_at, int) - first)
    row_of = np.repeat(np.arange(len(counts_at)), numbers[counts_at].astype(int))
    if (bad := (named < 1) | (named > columns) | (named != np.floor(named))).any():
        fault = _bad_row(int(row_of[bad.argmax()]) + 1, columns)
    if fault:
        raise Unreadable(fault)
    if place < len(numbers):
        raise Unreadable(f"it goes on after the {rows:,} rows that its first number announces.")
    places = row_of, named.astype(int) - 1
    matrix = coo_array((np.ones(len(places[0])), places), shape=(rows, columns))
    return Rows(numbers[2 : 2 + columns], matrix, np.ones(rows), at_least=True)


def _bad_row(row: int, columns: int) -> str:
    return f"row {row:,} must be a count, then columns from 1 to {columns:,}."


def _numbers(text: str) -> Floats:
    words = text.split(maxsplit=MAX_NUMBERS)
    if len(words) > MAX_NUMBERS:
        raise Unreadable(f"it has more than the limit of {MAX_NUMBERS:,} numbers.")
    # Few of the words differ.
    numbers = {word: float(word) for word in set(words) if _NUMBER.fullmatch(word)}
    try:
        return np.fromiter(map(numbers.__getitem__, words), float, len(words))
    except KeyError as error:
        odd = re.search(rf"(?<!\S){re.escape(word := error.args[0])}(?!\S)", text)
        line = odd and text.count("\n", 0, odd.start()) + 1
        raise Unreadable(
            f"expected a number of up to 12 digits, not {shown(word)}.", line
        ) from None
