"""A linear program as free MPS text, with every digit."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from learnopt.backends.linear import LinearProgram, Row, distinct

_LONGEST_NAME = 240
"""In bytes. SCIP takes 255, and a name that comes again gains a number."""
_UNWRITABLE = re.compile(r"[\s\x00-\x1f\x7f]|^[$*']|^$")


def mps_text(program: LinearProgram) -> str:
    """What MPS cannot hold in a name, such as a space, becomes an underscore."""
    names = writable(program.names)
    *row_names, objective = writable([*program.row_names, "cost"])
    lows, highs = program.row_lower.tolist(), program.row_upper.tolist()
    rows = list(zip(row_names, lows, highs, strict=True))
    sides = [(name, high if math.isinf(low) else low) for name, low, high in rows]
    sides.append((objective, -program.offset))
    ranges = [_line("ranges", name, b - a) for name, a, b in rows if 0 < b - a < math.inf]
    # A range cannot be empty, so such a row's upper limit is a row of its own.
    if crossed := [place for place, (_, low, high) in enumerate(rows) if low > high]:
        return mps_text(_uncrossed(program, crossed))
    return "\n".join(
        [
            *("NAME program", "OBJSENSE", "    MAX" if program.maximise else "    MIN"),
            *("ROWS", f" N  {objective}"),
            *(f" {_sense(low, high)}  {name}" for name, low, high in rows),
            *("COLUMNS", *_columns(program, names, row_names, objective)),
            *("RHS", *(_line("limits", n, side) for n, side in sides if 0 < abs(side) < math.inf)),
            *(("RANGES", *ranges) if ranges else ()),
            *("BOUNDS", *_bounds(program, names), "ENDATA", ""),
        ]
    )


def _uncrossed(program: LinearProgram, crossed: list[int]) -> LinearProgram:
    starts, columns, values = program.rows
    uppers = []
    for row in crossed:
        entries, limit = slice(*starts[row : row + 2]), float(program.row_upper[row])
        name = program.row_names[row]
        uppers.append(Row(columns[entries], values[entries], upper=limit, name=name))
    row_upper = np.where(program.row_lower > program.row_upper, math.inf, program.row_upper)
    return replace(program, row_upper=row_upper).restricted(rows=uppers)


def writable(names: Sequence[str]) -> list[str]:
    """Distinct names that MPS can hold. Those that it could already are kept."""
    joined, lengths = "".join(names), set(map(len, names))
    is_plain = joined.isascii() and joined.isprintable() and not any(c in joined for c in " $*'")
    if is_plain and all(0 < length <= _LONGEST_NAME for length in lengths):
        return list(distinct(names))
    plain = [_UNWRITABLE.sub("_", name).encode()[:_LONGEST_NAME] for name in names]
    written = [name.decode(errors="ignore") for name in plain]
    order = sorted(range(len(names)), key=lambda place: written[place] != names[place])
    for place, name in zip(order, distinct(written[place] for place in order), strict=True):
        written[place] = name
    return written


def _sense(low: float, high: float) -> str:
    return "E" if low == high else "G" if low > -math.inf else "L" if high < math.inf else "N"


def _line(first: str, second: str, value: float, kind: str = "") -> str:
    return f" {kind:<2} {first:<10} {second:<10} {repr(value).removesuffix('.0')}"


def _columns(
    program: LinearProgram, names: list[str], row_names: list[str], objective: str
) -> Iterator[str]:
    order = np.argsort(program.rows.columns, kind="stable")
    owners, values = program.rows.owners[order].tolist(), program.rows.values[order].tolist()
    spans = pairwise(np.searchsorted(program.rows.columns[order], range(len(names) + 1)).tolist())
    columns = zip(names, program.costs.tolist(), program.integer.tolist(), spans, strict=True)
    for integer, group in groupby(columns, key=lambda column: column[2]):
        yield from ["    MARKER     'MARKER'   'INTORG'"] if integer else []
        for name, cost, _, span in group:
            yield _line(name, objective, cost)
            yield from (_line(name, row_names[owners[k]], values[k]) for k in range(*span))
        yield from ["    MARKER     'MARKER'   'INTEND'"] if integer else []


def _bounds(program: LinearProgram, names: list[str]) -> Iterator[str]:
    limits = program.lower.tolist(), program.upper.tolist(), program.integer.tolist()
    for name, low, high, integer in zip(names, *limits, strict=True):
        if integer and (low, high) == (0, 1):
            yield _line("bounds", name, 1.0, "BV")
            continue
        if low == -math.inf:
            yield f" MI bounds     {name}"
        elif low or high < 0:
            yield _line("bounds", name, low, "LO")
        if high < math.inf:
            yield _line("bounds", name, high, "UP")
        elif integer or low == -math.inf:
            yield f" PL bounds     {name}"
