"""MPS text, read by a strict grammar.

SCIP's own reader drops what it does not expect, and reads a word that is no number as 0.
"""

import math
import re
from collections.abc import Callable, Iterator

from learnopt.backends.scip.files import Unreadable
from learnopt.io.text import shown
from learnopt.problems.milp.formats.mps_columns import Columns
from learnopt.problems.milp.formats.mps_program import Statements, program_of
from learnopt.problems.milp.formats.mps_words import (
    NUMBER,
    Numbers,
    new_name,
    no_entries,
    no_such,
    unknown_section,
)
from learnopt.problems.milp.instance import MILP

_SENSES = {f"{s}{end}": s for s in ("MAX", "MIN") for end in ("", "IMIZE", "IMISE")}
_ROW_SECTIONS = ("ROWS", "USERCUTS", "LAZYCONS")
_QUADRATIC_SECTIONS = ("QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX")
_SECTIONS = (*_ROW_SECTIONS, "COLUMNS", "RHS", "RANGES", "BOUNDS", "SOS")
_HEADINGS = {*_SECTIONS, *_QUADRATIC_SECTIONS, "INDICATORS", "OBJSENSE", "OBJNAME", "ENDATA"}
_LIKE_A_HEADING = re.compile(
    rf"\n[^\S\n]*+(?=[BCEILNOQRSU])(?:NAME|{'|'.join(sorted(_HEADINGS))})(?!\S).*", re.I
)
_PIECE = 2**18
_SIDES = {
    **dict.fromkeys(("LO", "LI"), ("lower",)),
    **dict.fromkeys(("UP", "UI", "SC", "SI"), ("upper",)),
    "FX": ("lower", "upper"),
}
_BOUNDS_WITHOUT_VALUE = ("FR", "MI", "PL", "BV")
_FIXED_FIELDS = ((1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61))
_FIXED_GAPS = ((0, 1), (3, 4), (12, 14), (22, 24), (36, 39), (47, 49), (61, 64))
# PuLP marks a maximisation by a comment alone. PuLP 4 also negates the costs, and shows itself
# only by its exponents: e0 and e-1, where PuLP 3 has e+00 and e-01.
_PULP_MAXIMISES = re.compile(r"\*\s*SENSE\s*:\s*MAX", re.I)
_PULP_4 = re.compile(r"\.\d{12}e(?:\d+|-\d)\s")

Fields = Callable[[str, list[str]], list[str]]
"""From a line and its words."""


def parse(text: str, name: str) -> MILP:
    return program_of(_statements(text), name)


def _statements(text: str) -> Statements:
    """Fields are split at spaces or, if that fails, at the fixed format's columns."""
    if not re.search(r"^\s*ROWS\b", text[: 2**20], re.M | re.I):
        raise Unreadable("this is not an MPS file: it has no ROWS section.")
    try:
        return _Reader(text).read(_free_fields)
    except Unreadable as free:
        try:
            return _Reader(text).read(_fixed_fields)
        except Unreadable as fixed:
            raise fixed if (fixed.line or 0) > (free.line or 2**62) else free from None


def _free_fields(line: str, words: list[str]) -> list[str]:
    return re.split(r"(?<=\S)\s+\$", line)[0].split() if "$" in line else words


def _fixed_fields(line: str, words: list[str]) -> list[str]:
    """Names may have spaces, and notes may follow."""
    line = re.split(r"(?<=\S)\s+\$", line)[0]
    if "'MARKER'" in words or len(words) == 1:
        return words
    if any(line[start:stop].strip() for start, stop in _FIXED_GAPS):
        raise Unreadable("this line is not in the fixed format's columns.")
    fields = (line[start:stop].strip().replace(" ", "_") for start, stop in _FIXED_FIELDS)
    return [field for field in fields if field]


def _pieces(text: str) -> Iterator[str]:
    """Runs of whole lines, without the last line end. One that may be a heading stands alone."""
    text = f"\n{text}"
    start = 0
    for heading in [*_LIKE_A_HEADING.finditer(text), None]:
        stop = heading.start() if heading else len(text)
        while start < stop:
            end = text.find("\n", start + _PIECE, stop)
            end = stop if end < 0 else end
            yield text[start + 1 : end]
            start = end
        if heading:
            yield heading[0][1:]
            start = heading.end()


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line = 0
        self.section = ""
        self.numbers = Numbers()
        self.objective = ""
        self.rows: dict[str, int] = {}
        self.stated = Statements(self.rows, Columns(self.rows, self.numbers))
        self.columns = self.stated.columns.places
        self.set_names: dict[str, str] = {}
        self.given: set[tuple[str, str]] = set()
        """The kind and the name of each right-hand side, range and bound so far."""
        self.negative_uppers: dict[str, int] = {}
        """The line of each."""
        self.quadratic_row = ""
        self.quadratic_heading = ("", 0)
        """The heading of the objective's products, and its line."""

    def read(self, fields_of: Fields) -> Statements:
        entry: Callable[[list[str]], None] = self._before_any_section
        pieces = _pieces(self.text)
        try:
            for piece in pieces:
                if self.section == "COLUMNS" and not self._begins_section(piece):
                    self._coefficients(piece, fields_of)
                    continue
                for line in piece.split("\n"):
                    self.line += 1
                    words = line.split()
                    if not words or words[0][0] == "*":
                        if not self.section and _PULP_MAXIMISES.match(line):
                            self.stated.maximise = True
                            self.stated.costs_are_negated = bool(_PULP_4.search(self.text))
                    elif (len(words) == 1 or not line[0].isspace()) and self._is_heading(words):
                        if words[0].upper() == "ENDATA":
                            return self._finish("\n".join(pieces).split("\n"))
                        entry = self._begin(words[0].upper(), words[1:])
                    else:
                        entry(fields_of(line, words))
        except Unreadable as error:
            raise Unreadable(str(error), error.line or self.line) from None
        raise Unreadable("its last line must be ENDATA. Is it truncated?")

    def _begins_section(self, piece: str) -> bool:
        if "\n" in piece or not _LIKE_A_HEADING.match(f"\n{piece}"):
            return False
        words = piece.split()
        return (len(words) == 1 or not piece[0].isspace()) and self._is_heading(words)

    def _is_heading(self, words: list[str]) -> bool:
        word = words[0].upper()
        if word == "NAME":
            return not self.rows
        if word in _HEADINGS:
            return len(words) <= (1 if word in _SECTIONS else 2)
        if len(words) == 1 and word.isalpha() and self.section in _SECTIONS[3:]:
            raise Unreadable(unknown_section(words[0]))
        return False

    def _begin(self, section: str, rest: list[str]) -> Callable[[list[str]], None]:
        self.section = section
        if section in _QUADRATIC_SECTIONS:
            self._begin_products(rest)
            return self._product
        entry = {
            **dict.fromkeys(_ROW_SECTIONS, self._row),
            "OBJSENSE": self._sense,
            "OBJNAME": self._objective_name,
            "RHS": self._row_values,
            "RANGES": self._row_values,
            "BOUNDS": self._bound,
            "SOS": self._ordered_set,
            "INDICATORS": self._indicator,
        }.get(section, self._before_any_section)
        if rest and section in ("OBJSENSE", "OBJNAME"):
            entry(rest)
        return entry

    def _before_any_section(self, words: list[str]) -> None:
        raise Unreadable(f"expected a section such as ROWS, not {shown(' '.join(words))}.")

    def _count(self, words: list[str], fewest: int, most: int) -> None:
        if not fewest <= len(words) <= most:
            amount = "few" if len(words) < fewest else "many"
            raise Unreadable(
                f"{shown(' '.join(words))} has too {amount} fields for {self.section}."
            )

    def _sense(self, words: list[str]) -> None:
        if len(words) > 1 or words[0].upper() not in _SENSES:
            raise Unreadable(f"OBJSENSE is MAX or MIN, not {shown(' '.join(words))}.")
        self.stated.maximise = _SENSES[words[0].upper()] == "MAX"
        self.stated.costs_are_negated = False

    def _objective_name(self, words: list[str]) -> None:
        self._count(words, 1, 1)
        if self.rows:
            raise Unreadable("OBJNAME must come before ROWS.")
        self.objective = words[0]

    def _row(self, words: list[str]) -> None:
        kind = words[0].upper()
        if kind == "N" and len(words) == 6:
            raise Unreadable("objectives with priorities and weights are not supported. Keep one.")
        self._count(words, 2, 2)
        if kind not in ("N", "G", "L", "E"):
            raise Unreadable(f"a row's kind is N, G, L or E, not {shown(words[0])}.")
        name = new_name(words[1], "row", words[1] in self.rows)
        if kind == "N" and not self.objective:
            self.objective = name
        if kind != "N" and name == self.objective:
            raise Unreadable(f"the objective {shown(name)} must be of kind N.")
        self.rows[name] = len(self.stated.row_kinds)
        self.stated.row_kinds.append(kind)

    def _coefficients(self, piece: str, fields_of: Fields) -> None:
        first = self.line + 1
        lines = [piece]
        fault = None
        self.line += piece.count("\n") + 1
        if fields_of is not _free_fields or "$" in piece:
            lines = []
            try:
                for line in piece.split("\n"):
                    is_entry = (words := line.split()) and words[0][0] != "*"
                    fields = fields_of(line, words) if is_entry else []
                    if len(fields) == 1 < len(words):
                        raise Unreadable(no_entries(fields[0]))
                    lines.append(" ".join(fields))
            except Unreadable as error:
                fault = Unreadable(str(error), first + len(lines))
        self.stated.columns.read("\n".join(lines), first)
        if fault:
            raise fault

    def _place_of_row(self, row: str) -> int:
        if row not in self.rows:
            raise Unreadable(no_such("row", row))
        return self.rows[row]

    def _is_free(self, row: str) -> bool:
        return self.stated.row_kinds[self._place_of_row(row)] == "N"

    def _place_of_column(self, column: str) -> int:
        if column not in self.columns:
            raise Unreadable(no_such("column", column))
        return self.columns[column]

    def _one_set(self, name: str) -> None:
        if (first := self.set_names.setdefault(self.section, name)) != name:
            raise Unreadable(
                f"{self.section} has a second set, {shown(name)}, after {shown(first)}. Give all "
                "its lines one set's name, or take out the other set."
            )

    def _once(self, what: str, name: str) -> None:
        if (what, name) in self.given:
            raise Unreadable(f"{shown(name)} has a second {what}. Keep one.")
        self.given.add((what, name))

    def _row_values(self, words: list[str]) -> None:
        self._count(words, 2, len(words) + 2)
        named = len(words) % 2
        self._one_set(words[0] if named else "")
        for row, word in zip(words[named::2], words[named + 1 :: 2], strict=True):
            number = self.numbers[word]
            self._once("right-hand side" if self.section == "RHS" else "range", row)
            if row == self.objective and self.section == "RANGES":
                raise Unreadable("the objective cannot have a range. Add a row for it.")
            values = self.stated.right_sides if self.section == "RHS" else self.stated.ranges
            values[self._place_of_row(row)] = number

    def _bound(self, words: list[str]) -> None:
        self._count(words, 2, 4)
        kind = words[0].upper()
        number = math.nan
        if kind in _SIDES:
            self._count(words, 3, 4)
            number = self.numbers[words[-1]]
            words = words[:-1]
        elif kind not in _BOUNDS_WITHOUT_VALUE:
            kinds = ", ".join([*_SIDES, *_BOUNDS_WITHOUT_VALUE])
            raise Unreadable(f"a bound's kind is one of {kinds}, not {shown(words[0])}.")
        elif len(words) == 4 or (words[-1] not in self.columns and NUMBER.fullmatch(words[-1])):
            words = words[:-1]
        column = words[-1]
        self.stated.bounds.append((kind, self._place_of_column(column), number))
        self._one_set(words[1] if len(words) == 3 else "")
        for side in _SIDES.get(kind, ()):
            self._once(f"{side} bound", column)
        if kind in ("UP", "UI") and number < 0:
            self.negative_uppers[column] = self.line
        elif kind in ("MI", "FR"):
            self.given.add(("open below", column))

    def _ordered_set(self, words: list[str]) -> None:
        sets = self.stated.sets
        if words[0] in ("S1", "S2") and not (len(words) == 2 and words[0] in self.columns):
            named = [word for word in words[1:] if word != "SOS"]
            sets.append((named[0] if named else f"sos{len(sets) + 1}", int(words[0][1]), []))
            return
        words = words if words[-2:-1] else words[0].rsplit(":", 1)
        self._count(words, 2, 3)
        if not sets:
            raise Unreadable("a set begins with S1 or S2.")
        _, _, members = sets[-1]
        members.append((self._place_of_column(words[-2]), self.numbers[words[-1]]))

    def _indicator(self, words: list[str]) -> None:
        self._count(words, 4, 4)
        if words[0] != "IF" or words[3] not in ("0", "1") or self._is_free(words[1]):
            raise Unreadable("an indicator is IF, a row, a binary column, and 0 or 1.")
        self._once("indicator", words[1])
        condition = self._place_of_column(words[2]), int(words[3])
        self.stated.conditions[self._place_of_row(words[1])] = condition

    def _begin_products(self, rest: list[str]) -> None:
        if not rest and not self.objective:
            raise Unreadable(f"{self.section} needs an objective. Add a row of kind N.")
        row = self.quadratic_row = rest[0] if rest else self.objective
        is_right = not self._is_free(row) if self.section == "QCMATRIX" else row == self.objective
        if not is_right:
            raise Unreadable(
                "QCMATRIX is for a constraint's products, and QUADOBJ the objective's."
            )
        if row == self.objective:
            self.quadratic_heading = self.section, self.line

    def _product(self, words: list[str]) -> None:
        self._count(words, 3, 3)
        pair = self._place_of_column(words[0]), self._place_of_column(words[1])
        products = self.stated.products[self._place_of_row(self.quadratic_row)]
        if pair in products:
            raise Unreadable(f"the product of {words[0]} and {words[1]} comes twice. Keep one.")
        products[pair] = self.numbers[words[2]]

    def _lists_whole_matrix(self) -> bool:
        """QUADOBJ lists half of a symmetric matrix, and QMATRIX all. QSECTION may do either."""
        heading, line = self.quadratic_heading
        products = self.stated.products[self.rows[self.objective]]
        mirrored = {(b, a) in products for a, b in products if a != b}
        # Pyomo lists the whole matrix under QUADOBJ.
        either = heading == "QSECTION" or "Pyomo MPS Writer" in self.text[:100]
        if True not in mirrored and (heading != "QMATRIX" or not mirrored):
            return False
        if False not in mirrored and (heading == "QMATRIX" or either):
            return True
        raise Unreadable("list each product once under QUADOBJ, or both ways under QMATRIX.", line)

    def _finish(self, after: list[str]) -> Statements:
        if any(word in _HEADINGS - {"ENDATA"} for line in after for word in line.split()[:1]):
            raise Unreadable("there are more sections after ENDATA. Move them before it.")
        if self.objective and self.objective not in self.rows:
            raise Unreadable(f"OBJNAME gives {shown(self.objective)}, but there is no such row.")
        for column, line in self.negative_uppers.items():
            if not {("lower bound", column), ("open below", column)} & self.given:
                raise Unreadable(
                    f"{shown(column)} has a negative upper bound and no lower bound, which some "
                    "solvers take as 0 and some as minus infinity. Add an LO or MI line.",
                    line,
                )
        self.stated.objective = self.rows.get(self.objective)
        if self.stated.objective in self.stated.products:
            self.stated.lists_whole_matrix = self._lists_whole_matrix()
        return self.stated
