"""Writing the chosen items, and whole instances."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from learnopt.core.result import Result
from learnopt.io.files import replacing
from learnopt.io.tables.cells import Cell
from learnopt.io.tables.writer import named_rows, unused_name, write_table
from learnopt.io.text import rounded
from learnopt.problems.knapsack.instance import Knapsack
from learnopt.problems.knapsack.item_columns import TAKEN

_LISTED_ITEMS = 12


def check_output(instance: Knapsack, path: Path) -> None:
    """Every knapsack can be written in each format."""


def write_result(instance: Knapsack, result: Result, path: Path) -> None:
    """The chosen items as a table: the user's own rows, if the instance came from one."""
    write_table(path, *_chosen_columns(instance, result), like=instance.source)


def result_rows(instance: Knapsack, result: Result) -> list[dict[str, Cell]]:
    """The rows that `write_result` writes."""
    header, columns = _chosen_columns(instance, result)
    keys: list[str] = []
    for column, name in enumerate(header):
        keys.append(unused_name(name or f"column {column + 1}", keys))
    return named_rows(keys, columns)


def item_cells(instance: Knapsack, items: Sequence[int]) -> tuple[list[str], list[list[Cell]]]:
    """A header, and its columns for these items as the user gave them, less an earlier `taken`."""
    table = instance.source
    if table is None:
        header = ["item", *(limit.name for limit in instance.limits), "value"]
        columns = [*(limit.weights for limit in instance.limits), instance.values]
        cells: list[list[Cell]] = [[*instance.labels_of(items)]]
        cells += [column[list(items)].tolist() for column in columns]
        if instance.quantities is not None:
            header.append("quantity")
            offered = instance.quantities[list(items)].tolist()
            cells.append([int(most) if most < math.inf else "unlimited" for most in offered])
        return header, cells
    header = list(table.header or map(table.column_name, range(table.width)))
    first = int(instance.quantities is not None and header[0] == TAKEN)
    return header[first:], table.columns_at(items)[first:] if items else [
        [] for _ in header[first:]
    ]


def _chosen_columns(instance: Knapsack, result: Result) -> tuple[list[str], list[list[Cell]]]:
    counts = Counter(result.solution or [])
    header, columns = item_cells(instance, list(counts))
    if instance.quantities is None:
        return header, columns
    return [unused_name(TAKEN, header), *header], [[*counts.values()], *columns]


def write_instance(instance: Knapsack, path: Path) -> None:
    """In the `knapsack` format, which keeps every digit and the capacity, but no labels."""
    instance.require_plain("the knapsack format")
    items = zip(instance.values.tolist(), instance.weights.tolist(), strict=True)
    lines = (
        f"{_in_full(a)} {_in_full(b)}\n" for a, b in [(instance.size, instance.capacity), *items]
    )
    with replacing(path) as scratch:
        scratch.write_text("".join(lines), encoding="utf-8")


def summary(instance: Knapsack, result: Result) -> list[str]:
    """A few lines about a packing, for people: its value, how full it is, and with what."""
    counts = Counter(result.solution or [])
    listed = list(islice(counts, _LISTED_ITEMS))
    names = [
        label if counts[item] == 1 else f"{counts[item]:,} x {label}"
        for item, label in zip(listed, instance.labels_of(listed), strict=True)
    ]
    more = f" and {len(counts) - len(listed):,} more" if len(counts) > len(listed) else ""
    lines = [
        headline(instance, result),
        ", ".join(names) + more if names else "",
        _columns(instance),
    ]
    return list(filter(None, lines))


def headline(instance: Knapsack, result: Result) -> str:
    chosen = np.array(result.solution or [], dtype=np.int64)
    count = f"{len(chosen):,} of {instance.size:,} items"
    if instance.quantities is not None:
        count = f"{len(chosen):,} taken, from {len(np.unique(chosen)):,} of {instance.size:,} items"
    value = f"value {_short(result.objective or 0)} {instance.unit or ''}".rstrip()
    limits = (
        f"{limit.name} {_short(limit.used_by(chosen))} of {_short(limit.capacity)}"
        for limit in instance.limits
    )
    return ", ".join([count, value, *limits])


def _columns(instance: Knapsack) -> str:
    """Where other columns of numbers could have counted, which did and which did not."""
    table, columns = instance.source, instance.source_columns
    if table is None or columns is None:
        return ""
    used = {*columns.limits, columns.value, columns.quantity, columns.label}
    others = [table.column_name(c) for c in table.numeric_columns() if c not in used]
    if not (others := [name for name in others if name != TAKEN]):
        return ""
    listed = ", ".join(others[:_LISTED_ITEMS]) + ", ..." * (len(others) > _LISTED_ITEMS)
    value = f"The value is the column {table.column_name(columns.value)}."
    once = " Each item counts once, as no column is a quantity." * (columns.quantity is None)
    return f"{value}{once} No limit on: {listed}."


def _short(number: float) -> str:
    """Six digits, but never fewer than two decimals: sums of money keep their cents."""
    return rounded(round(number, 2) if abs(number) >= 1000 else float(f"{number:.6g}"))


def _in_full(number: float) -> str:
    return repr(number).removesuffix(".0")
