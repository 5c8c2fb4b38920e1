"""The concepts in a column's name or in a cell, in any of the languages of words.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

WEEKDAYS = tuple(f"weekday_{day}" for day in range(1, 8))
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_BRACKETS = re.compile(r"(?<=.)[(\[]")
_ENDINGS = ("", "s", "e", "n", "es", "en", "er", "ar", "ns")
"""Those of plurals, which also join the parts of a compound."""
_SHORT_PARTS = ("id", "no", "nr", "kg", "km", "tw", "to", "at", "of", "m3")
_OF_A_NAME = frozenset({"from", "until", "start", "end", "open", "close", "minutes", "hours", "s"})
"""A word in brackets is part of the name if it is one of these."""
_LONGEST = 100
_LONGEST_WORD = 40


class Word(NamedTuple):
    text: str
    concepts: frozenset[str]
    """Empty if it is not known."""


@cache
def data_in(file: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(file).read_text("utf-8"))


def spellings(*concepts: str) -> tuple[str, ...]:
    """The words of names that stand for these concepts, with their accents and without."""
    text = " ".join(data_in("words.toml")["names"][concept] for concept in concepts).casefold()
    return tuple(dict.fromkeys(f"{text} {plain(text)} {text.translate(_UMLAUTS)}".split()))


def plain(text: str) -> str:
    """In lower case, and without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def says(cell: str, *concepts: str) -> bool:
    """Whether the whole cell is a word for one of these concepts."""
    return len(cell) < _LONGEST_WORD and not _concepts_of_cell(cell).isdisjoint(concepts)


@lru_cache(maxsize=1024)
def words_in(name: str) -> tuple[Word, ...]:
    """Without any number, and without what is in brackets, unless it is as in `Window (from)`."""
    main, *bracketed = _BRACKETS.split(name[:_LONGEST], maxsplit=1)
    words, added = _words(main), _words("".join(bracketed))
    if len(added) == 1 and added[0].concepts & _OF_A_NAME:
        words += added
    # The `de` in the middle of `hora de entrega` only joins, and is not the `de` of `de ... à`.
    return tuple(
        word
        for place, word in enumerate(words)
        if not word.text.isdecimal()
        and not ("filler" in word.concepts and 0 < place < len(words) - 1 and word.text != "van")
    )


def concepts_in(name: str) -> frozenset[str]:
    return frozenset[str]().union(*(word.concepts for word in words_in(name)))


@lru_cache(maxsize=1024)
def all_concepts_in(name: str) -> frozenset[str]:
    """With those in brackets, and those of the words that may only join."""
    return frozenset[str]().union(*(word.concepts for word in _words(name[:_LONGEST])))


def number_in(name: str) -> int:
    """The 2 of `Window 2 start`, and 1 if it has none."""
    numbers = [word.text for word in _words(_BRACKETS.split(name)[0]) if word.text.isdecimal()]
    return int(numbers[0]) if len(numbers) == 1 and len(numbers[0]) < 3 else 1


def corrected(word: Word) -> Word:
    """An unknown word as the known one that it may be a slip for."""
    from difflib import get_close_matches

    if word.concepts or len(word.text) < 4:
        return word
    known = [each for each in _lexicon("names") if each[0] == word.text[0] and each.isascii()]
    for stem in dict.fromkeys([word.text, word.text.removesuffix("s")]):
        same_letters = [each for each in known if sorted(each) == sorted(stem)]
        for near in same_letters or get_close_matches(stem, known, 1, 0.85):
            return Word(word.text, _lexicon("names")[near])
    return word


@cache
def _lexicon(part: str) -> dict[str, frozenset[str]]:
    concepts = defaultdict(list)
    for concept, text in data_in("words.toml")[part].items():
        words = plain(text).split()
        if "ä" in text or "ö" in text or "ü" in text:
            words += plain(text.translate(_UMLAUTS)).split()
        for word in words:
            concepts[word].append(concept)
    return {word: frozenset(found) for word, found in concepts.items()}


@lru_cache(maxsize=4096)
def _concepts_of_cell(cell: str) -> frozenset[str]:
    key, known = re.sub(r"[\W_]", "", plain(cell)) or cell, _lexicon("cells")
    return known.get(key) or known.get(_masculine(key), frozenset())


def _words(text: str) -> list[Word]:
    text = re.sub(r"[$€£¥](?![^\W\d]{3})", " eur ", _CAPITAL.sub(" ", text))
    text = text.replace("#", " id ").replace("%", " percent ")
    tokens, known = re.findall(r"[^\W_]+", plain(text)), _lexicon("names")
    words: list[Word] = []
    while tokens:
        phrases = ((size, "".join(tokens[:size])) for size in (4, 3, 2))
        size, token = next(
            ((size, each) for size, each in phrases if len(each) > 4 and each in known),
            (1, tokens[0]),
        )
        del tokens[:size]
        for part in [token] if token in known else re.findall(r"\d+|\D+", token):
            words += _parts(part) or _known_end(part)
    return words


@lru_cache(maxsize=4096)
def _parts(compound: str) -> tuple[Word, ...]:
    """The known words that make up the whole of it, or nothing."""
    known = _lexicon("names")
    if compound in known:
        return (Word(compound, known[compound]),)
    if (masculine := _masculine(compound)) in known:
        return (Word(compound, known[masculine]),)
    for length in range(min(len(compound), _LONGEST_WORD) - 1, 0, -1):
        first, rest = compound[:length], compound[length:]
        if first in known and _may_be_part(first):
            word = Word(first, known[first] - {"filler"} or known[first])
            if rest in _ENDINGS and length > 2:
                return (word._replace(text=compound),)
            for ending in filter(rest.startswith, _ENDINGS):
                others = _parts(rest.removeprefix(ending))
                if others and _may_be_part(others[0].text):
                    return word, *others
    return ()


def _masculine(word: str) -> str:
    """`activa` and `annullati` are listed as `activo` and `annullato`."""
    return re.sub(r"(?<=\w{5})(as?|i)$", "o", word)


def _may_be_part(word: str) -> bool:
    return len(word) > 2 or word in _SHORT_PARTS or word > "\u3000"


def _known_end(compound: str) -> tuple[Word, ...]:
    """A compound that ends or begins with a long known word, or else one unknown word."""
    known, unknown = _lexicon("names"), frozenset[str]()
    shortest, other = (2, 1) if compound > "\u3000" else (5, 3)
    for length in range(len(compound) - other, shortest - 1, -1):
        if (last := compound[-length:]) in known:
            return Word(compound[:-length], unknown), Word(last, known[last])
        if (first := compound[:length]) in known:
            return Word(first, known[first]), Word(compound[length:], unknown)
    return (Word(compound, unknown),)
