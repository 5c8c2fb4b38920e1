"""From the rows that a reader found to a program, in which some of them are no longer linear."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.backends.scaling import row_factor
from learnopt.backends.special import Indicator, Products, QuadraticRow, SpecialParts
from learnopt.core.errors import InputError
from learnopt.problems.milp.instance import MILP


def assembled(
    name: str,
    program: LinearProgram,
    special: SpecialParts,
    products: Mapping[int, Products],
    conditions: Mapping[int, tuple[int, int]],
) -> MILP:
    """`program` has the linear terms of every row, and `special` has all that is no row.

    Both mappings are by row. A condition is a binary variable's column, and the value at which the
    row must hold.
    """
    if not program.names:
        raise InputError("it has no variables.")
    for place in products.keys() & conditions.keys():
        raise InputError(f"the row {program.row_names[place]!r} of an indicator must be linear.")
    is_binary = program.integer & (program.lower >= 0) & (program.upper <= 1)
    for column, _ in conditions.values():
        if not is_binary[column]:
            raise InputError(f"{program.names[column]!r} is an indicator, so it must be binary.")
    quadratic_rows = []
    for place, terms in products.items():
        row = program.row(place)
        quadratic_rows.append(QuadraticRow(row, terms, row_factor(program, row, terms.values)))
    indicators = []
    for place, (column, value) in conditions.items():
        row = program.row(place)
        indicators.append(Indicator(row, column, value, row_factor(program, row)))
    special = replace(special, quadratic_rows=quadratic_rows, indicators=indicators)
    if products or conditions:
        linear = np.setdiff1d(np.arange(len(program.row_names)), [*products, *conditions])
        program = program.with_only(linear)
    return MILP(program, name, special)
