"""Columns' names as people write them, and the row that holds them."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from learnopt.io.tables.numbers import is_number

_MOST_NAMES = 256


def split_columns(columns: str | Sequence[str] | None) -> list[str]:
    """The entries of --columns."""
    names = columns.split(",") if isinstance(columns, str) else columns or ()
    return [str(name).strip() for name in names]


@lru_cache(maxsize=_MOST_NAMES)
def name_key(name: str) -> str:
    """A name without its case, spacing, punctuation and any unit in brackets."""
    return "".join(words_of(name))


def has_word(name: str, names: Collection[str]) -> bool:
    return any(word in names for word in words_of(name))


def row_of_names(rows: Iterable[list[str]], names: Collection[str]) -> int | None:
    """The row above the data that has the most of these names, if it has two."""
    best, most = None, 2
    for row, cells in enumerate(rows):
        numbers = sum(map(is_number, cells))
        filled = islice(filter(None, cells), _MOST_NAMES)
        count = sum(name_key(c) in names or (not numbers and has_word(c, names)) for c in filled)
        if count >= most and count > numbers:
            best, most = row, count
        if numbers > 1 or (numbers and best is not None):
            break
    return best


@lru_cache(maxsize=_MOST_NAMES)
def words_of(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.split(r"(?<=.)[(\[]", name)[0])
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))
