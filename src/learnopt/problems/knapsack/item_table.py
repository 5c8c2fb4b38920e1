"""A table with a row for each item, and columns for its weights, its value and its quantity."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.capacity import split_capacities
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import name_key, split_columns
from learnopt.io.tables.notation import refuse_ambiguous
from learnopt.io.tables.numbers import SEPARATOR, AmbiguousNumberError, in_plain_notation
from learnopt.io.tables.selection import selected, with_roles
from learnopt.io.tables.table import Table
from learnopt.io.tables.units import unit_in_brackets
from learnopt.io.tables.writer import unused_name
from learnopt.io.text import shown, stem_of
from learnopt.problems.knapsack.arguments import bad_quantities
from learnopt.problems.knapsack.decimals import survives_as_float
from learnopt.problems.knapsack.instance import MAX_ITEMS, Knapsack
from learnopt.problems.knapsack.item_columns import NAMES, ROLES, find_columns, names_items
from learnopt.problems.knapsack.options import ItemOptions

_UNLIMITED = ("unlimited", "no limit", "any", "∞")
_TOO_LONG = "has too many digits. Round it to 15."


def is_item_table(table: Table) -> bool:
    """Whether a table, as `read_table` gives it, has a header with a weight and a value."""
    try:
        return names_items(table.with_header(NAMES))
    except InputError:
        return False


def read_items(table: Table, options: ItemOptions) -> Knapsack:
    capacities = split_capacities(options.capacity)
    names = NAMES.union(name_key(name) for name, _ in capacities if name and not name.isdecimal())
    table = with_roles(table, options).with_header(names, options.columns)
    table, given = table.named_by(split_columns(options.columns))
    table = selected(table, options, ROLES)
    if not capacities:
        raise table.error(None, "a table of items needs --capacity, the most they may weigh.")
    columns = find_columns(table, given, capacities)
    labels = None if columns.label is None else table.column(columns.label)
    if labels and labels[-1].casefold().rstrip(":") in ("total", "totals", "sum", "grand total"):
        raise table.error(
            len(table) - 1,
            f"{shown(labels[-1])} could be an item, or the sum of the rows above it. "
            "Delete the row, or rename it.",
        )
    numbers = item_numbers(table, columns.limits, columns.value, columns.quantity)
    value, quantities = len(capacities), None if columns.quantity is None else numbers[-1]
    if quantities is not None and labels and not labels[-1] and np.isfinite(quantities).all():
        sums = numbers[: value + 1, :-1] @ quantities[:-1]
        if sums.any() and np.allclose(sums, numbers[: value + 1, -1]):
            raise table.error(-1, "this row is the total of the others. Delete it.")
    limits: list[str] = []
    for column in columns.limits:
        limits.append(unused_name(table.column_name(column) if table.header else "weight", limits))
    for _, amount in capacities:
        refuse_ambiguous("--capacity", amount, table)
    amounts = [parse_capacity(amount, "--capacity") for _, amount in capacities]
    return Knapsack(
        weights=dict(zip(limits, numbers[:value], strict=True)),
        values=numbers[value],
        capacity=dict(zip(limits, amounts, strict=True)),
        quantities=quantities,
        labels=labels,
        name=stem_of(table.path),
        unit=_unit(table, columns.value),
        source=table,
        source_columns=columns,
    )


def item_numbers(
    table: Table, weights: Sequence[int], value: int, quantity: int | None = None
) -> Floats:
    """Shape (columns, items), in that order. They are checked here so that errors name lines."""
    if len(table) > MAX_ITEMS:
        raise table.error(None, f"it has more than the limit of {MAX_ITEMS:,} items.")
    columns = [*weights, value] if quantity is None else [*weights, value, quantity]
    numbers = table.numbers_or_nan(columns, _UNLIMITED).T
    bad = ~np.isfinite(numbers)
    bad[: len(weights)] |= numbers[: len(weights)] < 0
    if quantity is not None:
        bad[-1] = bad_quantities(numbers[-1])

    def faults() -> Iterator[InputError]:
        for row, place in np.argwhere(bad.T).tolist():
            name, cell = table.column_name(columns[place]), table.row(row)[columns[place]]
            if place > len(weights):
                wanted = "Give a whole number, 0 or more, or 'unlimited'."
                yield table.error(row, f"{name} is {shown(cell) if cell else 'empty'}. {wanted}")
            elif math.isfinite(numbers[place, row]):
                yield table.error(row, f"the {name} {cell} is negative. Use 0 or more.")
            else:
                yield table.not_a_number(row, columns[place])

    refuse_all(faults())
    if long := np.argwhere(np.abs(numbers[: len(weights) + 1].T) >= 2**53).tolist():
        texts = table.number_texts([*weights, value])
        refuse_all(
            table.error(row, f"{shown(texts[place][row])} {_TOO_LONG}")
            for row, place in long
            if _loses_digits(texts[place][row])
        )
    return numbers


def _unit(table: Table, column: int) -> str | None:
    sign = next((sign for sign in "$€£¥" if sign in table.row(0)[column]), None)
    return unit_in_brackets(table.column_name(column)) or sign


def parse_capacity(given: float | str, place: str) -> float:
    """A capacity as it was typed. `place` begins any message."""
    text = str(given).strip()
    try:
        plain = text
        if isinstance(given, str):
            plain = in_plain_notation(f"{SEPARATOR}{text}{SEPARATOR}", None).strip(SEPARATOR)
        capacity = float(plain)
    except AmbiguousNumberError as error:
        raise InputError(f"{place} {text} {error}") from None
    except ValueError:
        capacity = math.nan
    if not 0 <= capacity < math.inf:
        raise InputError(f"{place} must be a number, 0 or more, not {shown(text)}.")
    if _loses_digits(plain):
        raise InputError(f"{place} {shown(text)} {_TOO_LONG}")
    return capacity


def _loses_digits(number: str) -> bool:
    digits = number.lstrip("+-0")
    return digits.isdecimal() and not survives_as_float(int(digits))
