"""The role that a column's name and cells give it, by the patterns of columns.toml."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from learnopt.io.tables.names import name_key
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.io.tables.vocabulary.words import Word, corrected, data_in, words_in

NOTE = "note"
"""The role of a column that is only carried along."""
UNSUPPORTED = "unsupported"
"""What is guessed for a column whose name is that of a rule which learnopt does not have."""


class Pattern(NamedTuple):
    role: str
    kind: str
    """Of the cells."""
    required: list[frozenset[str]]
    """The name has a concept of each."""
    allowed: frozenset[str]
    forbidden: frozenset[str] | None
    """If the name may have any other words, the concepts that those may not have."""
    only_suggests: bool

    def is_in(self, words: Sequence[Word]) -> bool:
        """Each term needs a word of its own."""
        found = [{w.text for w in words if w.concepts & term} for term in self.required]
        return all(found) and len(set[str]().union(*found)) >= len(found)

    def is_all_of(self, words: Sequence[Word]) -> bool:
        others = [word for word in words if not word.concepts & self.allowed]
        if self.forbidden is None:
            return bool(words) and not others and self.is_in(words)
        return not any(word.concepts & self.forbidden for word in others) and self.is_in(words)


class Found(NamedTuple):
    role: str
    doubt: int
    """Of two columns that have one role, that with less is the better."""


def role_names(sheet: str) -> list[str]:
    """`sheet` is `stops` or `vehicles`."""
    return [role for role in data_in("columns.toml")[sheet] if role != UNSUPPORTED]


def own_role(sheet: str, name: str) -> str | None:
    """The role whose very name this is, perhaps with a number or with a unit in brackets."""
    key = name_key(name).rstrip("0123456789")
    return next((role for role in role_names(sheet) if name_key(role) == key), None)


def role_of(sheet: str, name: str, cells: Sequence[str]) -> Found | None:
    """`cells` are some of the column's different texts, and not empty."""
    words, own, fits = words_in(name), own_role(sheet, name), cache(lambda k: KINDS[k](cells))
    for doubt, pattern in enumerate(_patterns(sheet), 1):
        if not pattern.only_suggests and pattern.is_all_of(words) and fits(pattern.kind):
            return Found(pattern.role, 0 if pattern.role == own else doubt)
    return None if own is None else Found(own, 0)


def role_by_name(sheet: str, name: str) -> str | None:
    """For --role, which is believed whatever the cells hold."""
    named = (p for p in _patterns(sheet) if p.required and not p.only_suggests)
    exact = (p.role for p in named if p.forbidden is None and p.is_all_of(words_in(name)))
    return own_role(sheet, name) or next(exact, None)


def suggested_roles(sheet: str, name: str, cells: Sequence[str]) -> list[str]:
    """The likeliest first: those that explain most of the name, where the cells fit them too."""
    words, fits = list(map(corrected, words_in(name))), cache(lambda kind: KINDS[kind](cells))
    found = [p for p in _patterns(sheet) if p.required and p.role != NOTE and p.is_in(words)]
    found.sort(key=lambda p: (-sum(bool(w.concepts & p.allowed) for w in words), p.only_suggests))
    return list(dict.fromkeys(pattern.role for pattern in found if fits(pattern.kind)))


@cache
def _patterns(sheet: str) -> list[Pattern]:
    roles = data_in("columns.toml")[sheet]
    return [pattern for role, entry in roles.items() for pattern in _patterns_of(role, entry)]


def _patterns_of(role: str, entry: dict[str, str | list[str]]) -> Iterator[Pattern]:
    also, forbidden = str(entry.get("also", "")).split(), str(entry.get("except", "")).split("|")
    lists = {kind: texts for kind, texts in entry.items() if isinstance(texts, list)}
    first_kind = next((kind for kind in lists if kind != "guess"), "any")
    for kind, texts in lists.items():
        for text in texts:
            terms = [term for term in text.split() if term != "*"]
            concepts = "|".join(["filler", *also, *terms]).replace("?", "").split("|")
            yield Pattern(
                role=role,
                kind=first_kind if kind == "guess" else kind,
                required=[frozenset(term.split("|")) for term in terms if not term.endswith("?")],
                allowed=frozenset(concepts),
                forbidden=frozenset(forbidden) if "*" in text else None,
                only_suggests=kind == "guess",
            )
