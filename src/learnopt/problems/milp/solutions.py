"""Someone's solution: read from a .sol file or a table, scored, and its broken rules."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import filterfalse, repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Bools, Floats
from learnopt.core.errors import InputError
from learnopt.core.result import Check
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.names import name_key
from learnopt.io.tables.numbers import is_number
from learnopt.io.text import counted, did_you_mean, shown
from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.violations import violations

_HEADINGS = re.compile(r"(objective value|solution status):|=obj=|#|$", re.I)
"""Of SCIP, MIPLIB and Gurobi."""
_COST = re.compile(r"(?<=\S)\s+\(obj:[^()]*\)$")
_NAME_COLUMNS = ("variable", "name", "var", "column")
_VALUE_COLUMNS = ("value", "val", "level")
_PYOMO_CONSTANT = "ONE_VAR_CONSTANT"
"""It carries the objective's constant. In MPS, Pyomo fixes it by a row and not by its bounds."""
_SCIPS_HELPER = re.compile(r"indslack_|quadobjvar$|qmatrixvar$")
"""Variables that SCIP's readers add to a program, and that its solutions then list."""
_MOST_NAMED = 10


class Placed(NamedTuple):
    values: Floats
    """NaN where none was given."""
    unknown: list[str]
    """The names that are no variable's."""


class _Listed(NamedTuple):
    names: list[str]
    values: list[float]
    error: Callable[[int, str], InputError]
    """It names the line of the value at a position."""


def read_solution(instance: MILP, source: Source) -> dict[str, float]:
    """The values by name, as the file has them."""
    if source.suffix == ".json":
        return _from_json(source)
    names, numbers, error = _lines(source) if source.suffix == ".sol" else _rows(source)
    values = dict(zip(names, numbers, strict=True))
    first: dict[str, float] = {}
    for row, name in enumerate(names if len(values) < len(names) or "" in values else ()):
        if not name:
            raise error(row, "the variable's name is empty. Fill it in, or delete the row.")
        if first.setdefault(name, numbers[row]) != numbers[row]:
            raise error(row, f"{shown(name)} has another value further up. Keep one.")
    return values


def check_solution(instance: MILP, solution: object) -> Check:
    given, unknown = placed(instance, solution)
    values = completed(instance, given)
    names = instance.linear_part.names
    strangers = [
        f"{shown(name, 80)} is not one of the variables." + did_you_mean(name, names)
        for name in unknown[:_MOST_NAMED]
    ]
    if more := len(unknown) - len(strangers):
        strangers.append(f"The solution has {counted(more, 'more such name')}.")
    return Check(instance.objective(values), [*strangers, *violations(instance, values)])


def completed(instance: MILP, values: Floats) -> Floats:
    """A variable that is not listed is zero, unless its bounds fix it."""
    program = instance.linear_part
    defaults = np.where(program.lower == program.upper, program.lower, 0.0)
    if isinstance(program.names, list) and _PYOMO_CONSTANT in program.places:
        defaults[program.places[_PYOMO_CONSTANT]] = 1
    whole = np.where(np.isnan(values), defaults, values)
    if instance.scip_text is not None:
        _fill_indicator_slacks(program, whole, np.isnan(values))
    return whole


def _fill_indicator_slacks(program: LinearProgram, values: Floats, missing: Bools) -> None:
    """PySCIPOpt adds a variable for each indicator, which takes up the excess of one row."""
    is_slack = missing & [name.startswith("indslack_") for name in program.names]
    entries = is_slack[program.rows.columns]
    activities = program.activities(values)
    excesses = activities - activities.clip(program.row_lower, program.row_upper)
    slacks = -excesses[program.rows.owners[entries]] / program.rows.values[entries]
    values[program.rows.columns[entries]] = slacks.clip(0)


def placed(instance: MILP, solution: object) -> Placed:
    """A name may have the quote that keeps it from being a formula.

    Either the program or the solution may have it as MPS does, with `_` for a space.
    """
    if not isinstance(solution, Mapping):
        raise InputError("A solution of an integer program is a dict of values by variable name.")
    names = instance.linear_part.names
    places = instance.linear_part.places
    if set(map(type, solution)) != {str}:
        solution = dict(_by_name(solution, places))
    if not solution.keys() <= places.keys():
        others = zip(
            [*writable(names), *(f"'{n}" for n in names)], [*places.values()] * 2, strict=True
        )
        given = [name for name in solution if isinstance(name, str)]
        renamed = zip(given, writable(given), strict=True)
        as_written = {name: places[written] for name, written in renamed if written in places}
        places = as_written | dict(others) | places
    for name, value in solution.items():
        if not (isinstance(value, (float, Real, np.bool_)) and math.isfinite(value)):
            raise InputError(f"The value of {name} must be a finite number, not {value!r}.")
    # The last place takes the values of all unknown names.
    values = np.full(len(names) + 1, np.nan)
    at = list(map(places.get, solution, repeat(-1)))
    values[at] = list(solution.values())
    unknown = list(map(str, filterfalse(places.__contains__, solution)))
    if not instance.is_linear:
        unknown = list(filterfalse(_SCIPS_HELPER.match, unknown))
    return Placed(values[:-1], unknown)


def _by_name(solution: Mapping[Any, Any], places: Mapping[str, int]) -> Iterator[tuple[Any, Any]]:
    """A key may also be a variable of Pyomo, PuLP or PySCIPOpt, and its value then None."""
    for key, value in solution.items():
        if isinstance(key, str) or not isinstance(name := getattr(key, "name", None), str):
            yield key, value
        elif f"{name}#2" in places:
            raise InputError(
                f"Several variables are called {shown(name, 80)}. Rename them, or give their "
                f"values by the names {name}, {name}#2 and so on."
            )
        elif name not in places and getattr(key, "fixed", False) is True:
            # Pyomo's fixed variables have become numbers.
            if value not in (None, key.value):
                raise InputError(f"{name} is fixed at {key.value}, and cannot be {value!r}.")
        elif value is not None:
            yield name, value


def _from_json(source: Source) -> dict[str, float]:
    match parse_json(source.path, source.text or ""):
        case {"solution": dict() as values}:
            return values
    raise InputError(f"{source.path}: it needs the values by name as `solution`, as --json gives.")


def _lines(source: Source) -> _Listed:
    numbers = list[int]()
    names = []
    values = []

    def error(row: int, message: str) -> InputError:
        return InputError(f"{source.path}, line {numbers[row]}: {message}")

    for number, line in enumerate(map(str.strip, (source.text or "").split("\n")), 1):
        if _HEADINGS.match(line):
            continue
        numbers.append(number)
        try:
            name, word = (_COST.sub("", line) if line[-1] == ")" else line).rsplit(None, 1)
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise error(-1, f"{shown(line)} is not a name and a number, such as x 1.5.")
        names.append(name)
        values.append(value)
    return _Listed(names, values, error)


def _rows(source: Source) -> _Listed:
    table = source.table
    for top in range(len(table)):
        keys = list(map(name_key, table.cells(top)))
        found = [
            next((keys.index(name) for name in names if name in keys), None)
            for names in (_NAME_COLUMNS, _VALUE_COLUMNS)
        ]
        if found[0] is not None and found[1] is not None:
            table = table.below(top + 1).under(table.cells(top))
            (names, numbers) = found
            break
    else:
        if table.width != 2 or not is_number(table.row(0)[1]):
            raise table.error(None, "it needs a header with the columns variable and value.")
        names = 0
        numbers = 1
    assert names is not None
    assert numbers is not None
    if "constraint" in (header := table.header or ()):
        # The rows that --duals adds.
        pairs = zip(table.column(names), table.column(header.index("constraint")), strict=True)
        rows = [row for row, (name, constraint) in enumerate(pairs) if name or not constraint]
        table = table.only(rows)
    values = table.numbers([numbers])[:, 0].tolist() if len(table) else []
    return _Listed(table.column(names), values, table.error)
