"""The syntax that TSPLIB and VRPLIB share: keywords, and sections of numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import shown
from learnopt.routing import checks
from learnopt.routing.metrics import Metric

WEIGHT_TYPES = {
    **{
        f"{metric.name}_{dimensions}D": (metric, dimensions)
        for metric in (Metric.EUC, Metric.CEIL, Metric.EXACT, Metric.MAN, Metric.MAX)
        for dimensions in (2, 3)
    },
    **{metric.name: (metric, 2) for metric in (Metric.ATT, Metric.GEO, Metric.GEOM)},
}
# Whether the numbers fill the upper triangle row by row, and whether they include the diagonal.
# One triangle by columns lists the same numbers as the other by rows.
_TRIANGLES = {
    "UPPER_ROW": (True, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_COL": (True, True),
    "LOWER_ROW": (False, False),
    "UPPER_COL": (False, False),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_DIAG_COL": (False, True),
}
_KEYWORD = re.compile(
    r"^[ \t]*(?:(\w+_SECTION|EOF)\b[ \t]*:?|([A-Z]\w*)[ \t]*:(.*)|"
    r"(NAME|TYPE|COMMENT|DIMENSION|EDGE_WEIGHT_\w+)[ \t](.*))",
    re.MULTILINE | re.IGNORECASE,
)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_MAX_KEYWORDS = 10_000
_BLOCK = 2**20


@dataclass
class KeywordFile:
    """Each keyword's value, or each section's body, as a span of the text."""

    path: Path
    text: str
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "#" in self.text:
            self.text = _COMMENT.sub("", self.text)
        matches = list(islice(_KEYWORD.finditer(self.text), _MAX_KEYWORDS))
        for match, following in pairwise([*matches, None]):
            assert match is not None
            key = (match[1] or match[2] or match[4]).upper()
            if key in self.spans and key not in ("COMMENT", "EOF"):
                raise self.error(match.start(), f"{key} is given twice.")
            body = (match.end(), following.start() if following else len(self.text))
            self.spans[key] = body if match[1] else match.span(3 if match[2] else 5)

    def error(self, offset: int, message: str) -> InputError:
        line = self.text.count("\n", 0, offset) + 1
        return InputError(f"{self.path}, line {line}: {message}")

    def span(self, key: str) -> tuple[int, int]:
        if key not in self.spans:
            raise InputError(f"{self.path}: it has no {key}. Is it a whole TSPLIB file?")
        return self.spans[key]

    def word(self, key: str) -> str:
        """The first word of a keyword's value, in upper case."""
        return "".join(self.text[slice(*self.span(key))].upper().split(maxsplit=1)[:1])

    def unsupported(self, key: str, choices: object) -> InputError:
        message = f"{key} {shown(self.word(key))} is not supported. It must be {choices}."
        return self.error(self.spans[key][0], message)

    def dimension(self) -> int:
        word = self.word("DIMENSION")
        if not re.fullmatch(r"[0-9]{1,30}", word) or not 0 < int(word) <= checks.MAX_STOPS:
            raise self.unsupported("DIMENSION", f"from 1 to the limit of {checks.MAX_STOPS:,}")
        return int(word)

    def numbers(self, key: str, most: int) -> Floats:
        """A section's numbers, however they are spread over lines. Stops soon after `most`."""
        (start, end), blocks, count = self.span(key), [np.empty(0)], 0
        while start < end and count <= most:
            gap = re.compile(r"\s").search(self.text, min(start + _BLOCK, end), end)
            stop = gap.end() if gap else end
            try:
                blocks.append(np.array(list(map(float, self.text[start:stop].split()))))
            except ValueError:
                raise self._bad_word(start, stop) from None
            start, count = stop, count + len(blocks[-1])
        return np.concatenate(blocks)

    def at_number(self, key: str, index: int, message: str) -> InputError:
        """An error at a section's number, or at its end if it has fewer."""
        start, end = self.spans[key]
        word = next(islice(self._words(start, end), index, None), None)
        last = start + len(self.text[start:end].rstrip())
        return self.error(word.start() if word else last, message)

    def check_count(self, key: str, count: int, wanted: int, what: str, per: int = 1) -> None:
        if count != wanted:
            cause = (
                f"ends after {count:,} of its {wanted:,} {what}. Is the file truncated?"
                if count < wanted
                else f"has more than the {wanted:,} {what} that DIMENSION calls for."
            )
            raise self.at_number(key, per * min(count, wanted), f"{key} {cause}")

    def nodes(self, key: str, size: int, dimensions: int) -> tuple[list[int], Floats]:
        """The number and the coordinates of each node, from a line each."""
        start, end = self.span(key)
        lines, width = self.text[start:end].split("\n"), dimensions + 1
        offset = start
        for line in lines:
            if len(line.split(maxsplit=width)) not in (0, width):
                expected = f"a node's number and {dimensions} coordinates"
                raise self.error(offset, f"expected {expected}, not {shown(line.strip())}.")
            offset += len(line) + 1
        rows = self.numbers(key, size * width)
        self.check_count(key, -(-len(rows) // width), size, "nodes", width)
        rows = rows.reshape(size, width)

        def fault(row: int, message: str) -> InputError:
            return self.at_number(key, row * width, message)

        checks.check_points(rows, fault)
        seen: dict[int, None] = {}
        for row, number in enumerate(rows[:, 0].tolist()):
            if not number.is_integer() or number in seen:
                raise fault(row, f"the node number {number:.15g} is repeated, or is not whole.")
            seen[int(number)] = None
        return list(seen), np.ascontiguousarray(rows[:, 1:])

    def positions(self, key: str, numbers: list[int], most: int) -> list[int]:
        """The nodes that a section lists before its closing -1, as positions."""
        position_of = {number: position for position, number in enumerate(numbers)}
        listed = []
        for index, number in enumerate(self.numbers(key, most).tolist()):
            if number == -1:
                break
            if number not in position_of:
                raise self.at_number(key, index, f"there is no node {number:.15g}.")
            listed.append(position_of[number])
        return listed

    def _words(self, start: int, end: int) -> Iterator[re.Match[str]]:
        return re.compile(r"\S+").finditer(self.text, start, end)

    def _bad_word(self, start: int, end: int) -> InputError:
        for word in self._words(start, end):
            try:
                float(word[0])
            except ValueError:
                break
        return self.error(word.start(), f"{shown(word[0])} is not a number.")


def read_matrix(file: KeywordFile, size: int) -> Floats:
    checks.check_matrix_size(size, file.path)
    key, layout = "EDGE_WEIGHT_SECTION", file.word("EDGE_WEIGHT_FORMAT")
    if layout == "FULL_MATRIX":
        spans = [(0, size)] * size
    elif layout in _TRIANGLES:
        upper, diagonal = _TRIANGLES[layout]
        spans = [(r + 1 - diagonal, size) if upper else (0, r + diagonal) for r in range(size)]
    else:
        raise file.unsupported("EDGE_WEIGHT_FORMAT", f"FULL_MATRIX, {', '.join(_TRIANGLES)}")
    starts = np.cumsum([0, *(last - first for first, last in spans)]).tolist()
    numbers = file.numbers(key, starts[-1])
    file.check_count(key, len(numbers), starts[-1], "costs")
    costs = np.zeros((size, size))
    for row, (first, last) in enumerate(spans):
        costs[row, first:last] = numbers[starts[row] : starts[row + 1]]

    def fault(row: int, message: str) -> InputError:
        column = int(np.argmax(~checks.are_costs(costs[row])))
        return file.at_number(key, starts[row] + column - spans[row][0], message)

    checks.settle_costs(costs, fault)
    return costs if layout == "FULL_MATRIX" else costs + costs.T


def read_drawing(file: KeywordFile, size: int) -> Floats | None:
    for key in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION"):
        if key in file.spans:
            solid = "NODE_COORD_TYPE" in file.spans and "THREED" in file.word("NODE_COORD_TYPE")
            numbers, points = file.nodes(key, size, 3 if solid and "NODE" in key else 2)
            return points[np.argsort(numbers)]
    return None
