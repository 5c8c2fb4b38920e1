"""From the rows that a reader found to a program, in which some of them are no longer linear."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from learnopt.backends.linear import LinearProgram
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
    for row in products.keys() & conditions.keys():
        raise InputError(f"the row {program.row_names[row]!r} of an indicator must be linear.")
    is_binary = program.integer & (program.lower >= 0) & (program.upper <= 1)
    for column, _ in conditions.values():
        if not is_binary[column]:
            raise InputError(f"{program.names[column]!r} is an indicator, so it must be binary.")
    special = replace(
        special,
        quadratic_rows=[QuadraticRow(program.row(row), terms) for row, terms in products.items()],
        indicators=[Indicator(program.row(row), *when) for row, when in conditions.items()],
    )
    if products or conditions:
        linear = np.setdiff1d(np.arange(len(program.row_names)), [*products, *conditions])
        program = program.with_only(linear)
    return MILP(program, name, special)
