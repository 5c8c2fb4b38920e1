"""The grammar of an LP file's objective and rows."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from learnopt.backends.scip.files import Unreadable
from learnopt.io.text import shown
from learnopt.problems.milp.formats.names import unescaped

NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
IN_NAME = r"[^-+*^:<>=\[\]\s]"
NAME = rf"[^-+*^:<>=\[\]\s0-9.,;/()]{IN_NAME}*+"
INFINITY = rf"(?i:inf(?:inity)?)(?!{IN_NAME})"
RELATION = r"(?:<=|=<|>=|=>|==|[<>=])"
LABEL = r"[^\s:<>=]+[ \t]*:"

_LABEL = re.compile(rf"\s*({LABEL})")
_RELATION = re.compile(rf"\s*({RELATION})")
_TERM = re.compile(
    rf"""\s*(?P<signs>(?:[-+]\s*)*)(?!{LABEL})(?:
        (?P<bracket>\[)
      | (?P<number>{NUMBER}|{INFINITY})? (?:(?(number)\s*(?:\*\s*)?)(?P<name>{NAME})(?![ \t]*:))?
        (?(name)(?:\s*\^\s*(?P<square>2)(?![0-9.])|\s*\*\s*(?P<other>{NAME}))?)
    )""",
    re.VERBOSE,
)
_CLOSING = re.compile(r"\s*\](\s*/\s*2(?![0-9.]))?")
_IMPLIES = re.compile(rf"\s*({NAME})\s*=\s*([01])\s*->")
_LINE_END = re.compile(rf"[ \t]+{LABEL}|[^\S\n]*(?:\n|\Z)")
_BLANK = re.compile(r"\s*\Z")
_WORD = re.compile(r"\s*(\S*)")
# What modelling tools write is plain, and one match checks a whole row of it.
# Nothing in it is ever given back, and saying so makes the match much quicker.
_PLAIN_TERM = rf"(?:(?:[0-9]++|{NUMBER})\s++)?+{NAME}"
_PLAIN_SUM = rf"\s*(?:[-+]\s*)?{_PLAIN_TERM}(?:\s*+[-+]\s*+{_PLAIN_TERM})*+"
_PLAIN_OBJECTIVE = re.compile(rf"{_PLAIN_SUM}\s*\Z")
_PLAIN_ROW = re.compile(rf"({_PLAIN_SUM})\s*([<>]?=)[ \t]*([-+]?{NUMBER})[ \t]*\n")
_PARTS_OF_PLAIN_TERM = re.compile(rf"([-+]?)\s*+(?:({NUMBER})\s++)?+({NAME})")
_MIRRORED = {"<=": ">=", ">=": "<=", "=": "="}


def relation_of(written: str) -> str:
    return "<=" if "<" in written else ">=" if ">" in written else "="


@dataclass
class Sum:
    linear: list[tuple[float, str]] = field(default_factory=list)
    quadratic: list[tuple[float, tuple[str, str]]] = field(default_factory=list)
    constant: float = 0.0

    @property
    def has_variables(self) -> bool:
        return bool(self.linear or self.quadratic)

    def minus(self, other: "Sum") -> "Sum":
        return Sum(
            self.linear + [(-factor, name) for factor, name in other.linear],
            self.quadratic + [(-factor, product) for factor, product in other.quadratic],
            self.constant - other.constant,
        )


class Comparison(NamedTuple):
    """A row, with its variables on the left and a number on the right."""

    left: Sum
    relation: str
    limit: float
    label: str = ""
    condition: tuple[str, int] | None = None
    """Of an indicator: its variable, and the value at which the row must hold."""


class Section:
    """A section's text, and a place in it that moves forward."""

    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self.place = 0
        self.on_the_right: dict[str, int] = {}
        """The places of the variables that follow a relation."""

    @property
    def finished(self) -> bool:
        return _BLANK.match(self.text, self.place) is not None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.place):
            self.place = match.end()
        return match

    def error(self, cause: str, place: int | None = None) -> Unreadable:
        place = self.place if place is None else place
        return Unreadable(cause, self.first_line + self.text.count("\n", 0, place))

    def expected(self, what: str) -> Unreadable:
        word = _WORD.match(self.text, self.place)
        assert word is not None
        if not word[1]:
            return self.error(f"expected {what} before the next section.")
        hint = ""
        if re.match(r",[0-9]", word[1]):
            hint = " Write a number with a decimal point, and no commas."
        elif word[1][0] in "()/*^":
            hint = " Multiply it out: a term is a number, then a name. Products go inside [ ]."
        found = shown(unescaped(word[1]))
        return self.error(f"expected {what}, not {found}.{hint}", word.start(1))

    def label(self) -> str:
        label = self.take(_LABEL)
        return unescaped(label[1][:-1].rstrip()) if label else ""

    def objective(self) -> Sum:
        self.label()
        if plain := self.take(_PLAIN_OBJECTIVE):
            return _plain_sum(plain[0])
        total = self._sum(halved=True)
        if not self.finished:
            raise self.expected("+, - or Subject To")
        return total

    def rows(self) -> list[Comparison]:
        """A range gives two."""
        rows = []
        while not self.finished:
            label = self.label()
            if plain := self.take(_PLAIN_ROW):
                rows.append(Comparison(_plain_sum(plain[1]), plain[2], float(plain[3]), label))
            elif not label and _RELATION.match(self.text, self.place):
                raise self.expected("a left hand side")
            else:
                implies = self.take(_IMPLIES)
                condition = (implies[1], int(implies[2])) if implies else None
                for row in self._comparison():
                    rows.append(row._replace(label=label, condition=condition))
        return rows

    def _comparison(self) -> list[Comparison]:
        left = self._sum()
        relation = self._relation()
        start = self.place
        middle = self._sum(to_line_end=left.has_variables or not self._is_range())
        if self.place == start:
            raise self.expected("a right hand side")
        if self.take(_BLANK) or _LINE_END.match(self.text, self.place):
            self.on_the_right |= {name: start for _, name in middle.linear if left.has_variables}
            return [_row(left, relation, middle)]
        if left.has_variables or relation == "=" or not _RELATION.match(self.text, self.place):
            raise self.expected("the end of the row")
        if self._relation() != relation:
            raise self.error("both signs of a range must point the same way.")
        start = self.place
        right = self._sum(to_line_end=True)
        if self.place == start or right.has_variables or not _LINE_END.match(self.text, self.place):
            raise self.error("a range ends with a number, as in 1 <= x + y <= 5.", start)
        return [_row(left, relation, middle), _row(middle, relation, right)]

    def _is_range(self) -> bool:
        """Whether a variable comes next. Then the middle may run over several lines."""
        term = _TERM.match(self.text, self.place)
        return bool(term and term["name"] and "\n" not in term[0].lstrip())

    def _relation(self) -> str:
        if relation := self.take(_RELATION):
            return relation_of(relation[1])
        raise self.expected("+, -, <=, >= or =")

    def _sum(self, to_line_end: bool = False, halved: bool = False, inside: bool = False) -> Sum:
        total = Sum()
        start = self.place
        while term := _TERM.match(self.text, self.place):
            first = self.place == start
            if not (term["bracket"] or term["number"] or term["name"]):
                break
            if not first and not term["signs"]:
                break
            if to_line_end and not first and _LINE_END.match(self.text, self.place):
                break
            name = term["name"]
            self.place = term.end()
            if to_line_end and term["number"] and _LINE_END.match(self.text, term.end("number")):
                name = None
                self.place = term.end("number")
            factor = (-1.0) ** term["signs"].count("-") * float(term["number"] or 1)
            other = name and (name if term["square"] else term["other"])
            if inside != bool(other):
                raise self.error("products of two variables, and nothing else, go inside [ ].")
            if term["bracket"]:
                products = self._products(halved)
                total.quadratic += [(factor * weight, pair) for weight, pair in products]
            elif name is None:
                total.constant += factor
            elif not math.isfinite(factor):
                raise self.error(f"the coefficient of {shown(unescaped(name))} is infinite.")
            elif other:
                total.quadratic.append((factor, (name, other)))
            else:
                total.linear.append((factor, name))
        if math.isnan(total.constant):
            raise self.error("infinity less infinity is no number.")
        return total

    def _products(self, halved: bool) -> list[tuple[float, tuple[str, str]]]:
        products = self._sum(inside=True).quadratic
        closing = self.take(_CLOSING)
        if closing is None:
            raise self.expected("+, - or ]")
        if bool(closing[1]) != halved:
            raise self.error("write [ ... ] / 2 in the objective, and [ ... ] alone in a row.")
        return [(factor / 2 if halved else factor, pair) for factor, pair in products]


def _plain_sum(text: str) -> Sum:
    terms = _PARTS_OF_PLAIN_TERM.findall(text)
    return Sum([(float(sign + (number or "1")), name) for sign, number, name in terms])


def _row(left: Sum, relation: str, right: Sum) -> Comparison:
    if right.has_variables and not left.has_variables:
        left, relation, right = right, _MIRRORED[relation], left
    difference = left.minus(right)
    return Comparison(difference, relation, limit=0.0 - difference.constant)
