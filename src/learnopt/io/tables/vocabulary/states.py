"""Whether a cell, or the name of a column of yes and no, says that a row does not count."""

import re
from itertools import pairwise

from learnopt.io.tables.vocabulary.words import all_concepts_in, says

_OUT = {
    "stops": ("cancelled", "inactive", "self_collected"),
    "vehicles": ("cancelled", "inactive", "out_of_service", "off"),
}
_MOST_WORDS = 6


def is_out(text: str, sheet: str) -> bool:
    """As `Cancelled by customer` and `Not ready` are, and `Not delivered` is not."""
    if says(text, *_OUT[sheet]):
        return True
    words = _words(text)
    if says(text, "active") or len(words) > _MOST_WORDS:
        return False
    if rest := _negated(words):
        return says(" ".join(rest), "active") or "available" in all_concepts_in(" ".join(rest))
    concepts = all_concepts_in(text)
    if sheet == "stops" and "pickup" in concepts and concepts & {"customer", "own"}:
        return True
    phrases = [*words, *map(" ".join, pairwise(words))]
    is_half = any(says(word, "partly") for word in words)
    return not is_half and any(says(each, *_OUT[sheet]) for each in phrases if len(each) > 3)


def is_conditional(name: str) -> bool:
    """As `Cancel on Backorder` and `Allow Backorder` are, which say what may yet happen."""
    words = _words(name)
    return any(says(each, "condition") for each in (*words, *map(" ".join, pairwise(words))))


def is_active(text: str) -> bool:
    rest = _negated(_words(text))
    return says(" ".join(rest), "inactive") if rest else says(text, "active")


def goes_otherwise(method: str) -> bool:
    """Whether a way of shipping needs no vehicle, as `Local pickup` and `UPS Ground` do not."""
    words = _words(method)
    starts = (" ".join(words[:count]) for count in (1, 2))
    is_collected = says(method, "self_collected") or "pickup" in all_concepts_in(method)
    return is_collected or any(says(each, "carrier") for each in starts)


def is_cancelled(note: str) -> bool:
    """For free text, which must begin by saying so, or say so in capitals."""
    words = _words(note)[:50]
    starts = (" ".join(words[:count]) for count in (1, 2, 3))
    return any(says(each, "cancelled") for each in (*starts, *filter(str.isupper, words)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:300]))


def _negated(words: list[str]) -> list[str]:
    """The words after a `not`, if there is one."""
    return next((words[at + 1 :] for at, word in enumerate(words) if says(word, "not")), [])
