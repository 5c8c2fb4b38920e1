"""A program as free MPS text, with every digit."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from learnopt.backends.linear import LinearProgram, distinct
from learnopt.backends.special import Products, SpecialParts

_LONGEST_NAME = 240
"""In bytes. SCIP takes 255, and a name that comes again gains a number."""
_UNWRITABLE = re.compile(r"[\s\x00-\x1f\x7f]|^[$*']|^$")


def mps_text(program: LinearProgram, special: SpecialParts) -> str:
    """What MPS cannot hold in a name, such as a space, becomes an underscore."""
    program = _uncrossed(program)
    linear_rows = len(program.row_names)
    special_rows = [each.row for each in special.quadratic_rows]
    special_rows += [each.row for each in special.indicators]
    program = program.restricted(rows=special_rows)
    names = writable(program.names)
    *row_names, objective = writable([*program.row_names, "cost"])
    lows = program.row_lower.tolist()
    highs = program.row_upper.tolist()
    rows = list(zip(row_names, lows, highs, strict=True))
    sides = [(name, high if math.isinf(low) else low) for name, low, high in rows]
    sides.append((objective, -program.offset))
    ranges = [_line("ranges", name, b - a) for name, a, b in rows if 0 < b - a < math.inf]
    return "\n".join(
        [
            *("NAME program", "OBJSENSE", "    MAX" if program.maximise else "    MIN"),
            *("ROWS", f" N  {objective}"),
            *(f" {_sense(low, high)}  {name}" for name, low, high in rows),
            *("COLUMNS", *_columns(program, names, row_names, objective)),
            *("RHS", *(_line("limits", n, side) for n, side in sides if 0 < abs(side) < math.inf)),
            *(("RANGES", *ranges) if ranges else ()),
            *("BOUNDS", *_bounds(program, dict(special.semi_continuous), names)),
            *_special_sections(special, names, iter(row_names[linear_rows:])),
            *("ENDATA", ""),
        ]
    )


def _uncrossed(program: LinearProgram) -> LinearProgram:
    """A range cannot be empty, so such a row's upper limit becomes a row of its own."""
    is_crossed = program.row_lower > program.row_upper
    crossed = map(program.row, np.flatnonzero(is_crossed).tolist())
    uppers = [row._replace(lower=-math.inf) for row in crossed]
    row_upper = np.where(is_crossed, math.inf, program.row_upper)
    return replace(program, row_upper=row_upper).restricted(rows=uppers)


def _special_sections(
    special: SpecialParts, names: list[str], row_names: Iterator[str]
) -> Iterator[str]:
    """`row_names` gives those of the quadratic rows, and then those of the indicators."""
    if special.ordered_sets:
        yield "SOS"
    set_names = writable([each.name for each in special.ordered_sets])
    for name, (_, kind, columns) in zip(set_names, special.ordered_sets, strict=True):
        yield f" S{kind} SOS {name} 1"
        yield from (f"    {names[column]} {weight}" for weight, column in enumerate(columns, 1))
    if special.objective is not None:
        yield "QMATRIX"
        yield from _symmetric_matrix(special.objective, 2, names)
    for _, products, _ in special.quadratic_rows:
        yield f"QCMATRIX {next(row_names)}"
        yield from _symmetric_matrix(products, 1, names)
    if special.indicators:
        yield "INDICATORS"
    for _, column, value, _ in special.indicators:
        yield f" IF {next(row_names)} {names[column]} {value}"


def _symmetric_matrix(products: Products, factor: float, names: list[str]) -> Iterator[str]:
    entries: dict[tuple[int, int], float] = defaultdict(float)
    for first, second, value in zip(*(array.tolist() for array in products), strict=True):
        entries[first, second] += factor * value / 2
        entries[second, first] += factor * value / 2
    for (first, second), value in entries.items():
        yield _line(names[first], names[second], value)


def writable(names: Sequence[str]) -> list[str]:
    """Distinct names that MPS can hold. Those that it could already are kept."""
    joined = "".join(names)
    lengths = set(map(len, names))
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
    owners = program.rows.owners[order].tolist()
    values = program.rows.values[order].tolist()
    spans = pairwise(np.searchsorted(program.rows.columns[order], range(len(names) + 1)).tolist())
    columns = zip(names, program.costs.tolist(), program.integer.tolist(), spans, strict=True)
    for integer, group in groupby(columns, key=lambda column: column[2]):
        yield from ["    MARKER     'MARKER'   'INTORG'"] if integer else []
        for name, cost, _, span in group:
            yield _line(name, objective, cost)
            yield from (_line(name, row_names[owners[k]], values[k]) for k in range(*span))
        yield from ["    MARKER     'MARKER'   'INTEND'"] if integer else []


def _bounds(
    program: LinearProgram, thresholds: dict[int, float], names: list[str]
) -> Iterator[str]:
    """`thresholds` are those of the semi-continuous variables, by column."""
    limits = program.lower.tolist(), program.upper.tolist(), program.integer.tolist()
    for column, (name, low, high, integer) in enumerate(zip(names, *limits, strict=True)):
        if (threshold := thresholds.get(column)) is not None:
            yield _line("bounds", name, threshold if threshold > 0 else max(low, -1e30), "LO")
            yield _line("bounds", name, min(high, 1e30) if threshold > 0 else threshold, "SC")
            continue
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
