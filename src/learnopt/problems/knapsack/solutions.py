"""Someone's solution: read back from a table that --output wrote, scored, and its broken rules."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError
from learnopt.core.result import Check
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.cells import Cell
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import name_key
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import Table
from learnopt.io.tables.writer import unused_name
from learnopt.io.text import shown
from learnopt.problems.knapsack.arguments import bad_quantities
from learnopt.problems.knapsack.instance import MAX_COPIES, Knapsack
from learnopt.problems.knapsack.item_columns import TAKEN
from learnopt.problems.knapsack.output import item_cells

_NO_ITEM = -1


class Selection(NamedTuple):
    solution: Ints
    """A position for each copy, whether or not they fit."""
    unknown: Sequence[str] = ()
    """The rows that are none of today's items."""


def read_solution(instance: Knapsack, source: Source) -> Selection:
    """Rows are matched by label. All shared columns decide among equal labels, or with none."""
    if source.suffix == ".json":
        return _from_json(instance, source)
    table = source.table
    header, items = item_cells(instance, range(instance.size))
    keys = list(map(name_key, header))
    label = _label_column(instance)
    top = next((row for row in range(len(table)) if _names(table.cells(row)) & set(keys)), None)
    if top is None or (label is not None and keys[label] not in _names(table.cells(top))):
        wanted = ", ".join(map(shown, header if label is None else [header[label]]))
        raise table.error(None, f"it needs a header with {wanted}, and a row for each chosen item.")
    table = table.below(top + 1).under(table.cells(top))
    theirs = [name_key(name) for name in table.header or ()]
    shared = {ours: theirs.index(key) for ours, key in enumerate(keys) if key in theirs}
    if label is None and not _numbers_shared(instance, shared):
        raise table.error(
            None, "items with no labels need their weight and value. Add the columns."
        )
    counts = _counts(instance, table, header, theirs)
    chosen = table.columns_at(range(len(table)))
    labels = [] if label is None else _comparables(items[label])
    item_of = dict(zip(labels, count()))
    if label is not None and len(item_of) == len(labels):
        found = list(map(item_of.get, _comparables(chosen[shared[label]]), repeat(_NO_ITEM)))
    else:
        matched: dict[int, int] = {}
        for columns in [list(shared)] if label is None else [list(shared), [label]]:
            _match(matched, _keys(items, columns), _keys(chosen, [shared[c] for c in columns]))
        if label is not None:
            rows = (list(zip(*each, strict=True)) for each in (items, chosen))
            _refuse_ambiguous(table, matched, next(rows), next(rows), label, shared[label])
        found = list(map(matched.get, range(len(table)), repeat(_NO_ITEM)))
    is_known = (positions := np.array(found, np.int64)) != _NO_ITEM
    unknown = map(table.row, np.flatnonzero(~is_known & (counts > 0)).tolist())
    return Selection(
        np.sort(np.repeat(positions[is_known], counts[is_known])),
        [", ".join(cells) if label is None else cells[shared[label]] for cells in unknown],
    )


def _from_json(instance: Knapsack, source: Source) -> Selection:
    """An item is the one at its position if that has its label, and else the only one that has."""
    positions, labels = _positions_and_labels(source)
    today = instance.labels_of(range(instance.size))
    counts = Counter(today)
    item_of = {label: item for item, label in enumerate(today) if counts[label] == 1}
    chosen, unknown = [], []
    for position, label in zip(positions, labels, strict=True):
        if 0 <= position < instance.size and today[position] == label:
            chosen.append(position)
        elif label in item_of:
            chosen.append(item_of[label])
        elif counts[label]:
            raise InputError(
                f"{source.path}: several items are called {shown(label)}. Give each its own label."
            )
        else:
            unknown.append(label)
    return Selection(np.sort(np.array(chosen, np.int64)), unknown)


def _positions_and_labels(source: Source) -> tuple[list[int], list[str]]:
    match parse_json(source.path, source.text or ""):
        case {"solution": list(positions), "labels": list(labels)} if len(positions) == len(
            labels
        ) and all(type(each) is int for each in positions):
            return positions, list(map(str, labels))
    raise InputError(f"{source.path}: it needs the lists `solution` and `labels`, as --json gives.")


def selection_of(instance: Knapsack, solution: object) -> Selection:
    """From what `read_solution` gives, or from a list of positions."""
    if isinstance(solution, Selection):
        return solution
    chosen = np.asarray(solution)
    is_whole = chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not len(chosen))
    if not is_whole or not ((chosen >= 0) & (chosen < instance.size)).all():
        raise InputError(f"A solution is a list of positions, from 0 to {instance.size - 1}.")
    return Selection(chosen.astype(np.int64))


def check_solution(instance: Knapsack, solution: object) -> Check:
    """The value of what is chosen, and every rule that it breaks."""
    chosen, unknown = selection_of(instance, solution)
    violations = [f"{shown(row)} is not one of the items." for row in unknown]
    counts = np.bincount(chosen)
    items = instance.over_quantity(chosen).tolist()
    for item, label in zip(items, instance.labels_of(items), strict=True):
        most = 1 if instance.quantities is None else int(instance.quantities[item])
        violations.append(f"{counts[item]} of {shown(label)} are taken, and the most is {most}.")
    violations += [
        f"{limit.name} is {limit.used_by(chosen):.15g}, over the limit of {limit.capacity:.15g}."
        for limit in instance.limits
        if not limit.holds(chosen)
    ]
    return Check(instance.value_of(chosen), violations)


def _label_column(instance: Knapsack) -> int | None:
    """Among the columns of `item_cells`."""
    if instance.source is None or instance.source_columns is None:
        return 0
    label = instance.source_columns.label
    return None if label is None else label - _left_out(instance)


def _left_out(instance: Knapsack) -> int:
    return instance.source.width - len(item_cells(instance, [])[0]) if instance.source else 0


def _numbers_shared(instance: Knapsack, shared: dict[int, int]) -> bool:
    assert instance.source_columns is not None
    needed = (*instance.source_columns.limits, instance.source_columns.value)
    return all(column - _left_out(instance) in shared for column in needed)


def _names(cells: Sequence[str]) -> set[str]:
    return set(filter(None, map(name_key, cells)))


def _counts(instance: Knapsack, table: Table, header: list[str], theirs: list[str]) -> Ints:
    """The column `taken`. Without it, a row is one copy."""
    taken = name_key(unused_name(TAKEN, header))
    if taken not in theirs or not len(table):
        columns = instance.source_columns
        quantity = columns and columns.quantity
        if quantity is not None and len(table):
            name = header[quantity - _left_out(instance)]
            if name_key(name) in theirs:
                raise table.error(
                    None,
                    f"{shown(name)} could be how many are on offer, or how many are taken. "
                    f"Give the latter in a column called '{TAKEN}'.",
                )
        return np.ones(len(table), np.int64)
    counts = table.numbers([theirs.index(taken)])[:, 0]
    refuse_all(
        table.error(row, f"{TAKEN} must be a whole number, 0 or more.")
        for row in np.flatnonzero(bad_quantities(counts)).tolist()
    )
    if counts.sum() > MAX_COPIES:
        raise table.error(None, f"it takes more than the limit of {MAX_COPIES:,} copies.")
    return counts.astype(np.int64)


def _keys(cells: Sequence[Sequence[Cell]], columns: Sequence[int]) -> list[Hashable]:
    return list(zip(*(_comparables(cells[column]) for column in columns), strict=True))


def _comparables(cells: Sequence[Cell]) -> list[str]:
    texts = list(map(str.strip, map(str, cells)))
    return list(map(_comparable, texts)) if any(map("".join(texts).__contains__, "',.")) else texts


def _comparable(cell: Cell) -> str:
    """A cell without what writing it may have changed: a quote before a formula, or a final .0."""
    text = str(cell).strip().removeprefix("'")
    plain = text.replace(",", ".").removesuffix(".0")
    return plain if plain == text or is_number(text) else text


def _match(matched: dict[int, int], items: Sequence[Hashable], rows: Sequence[Hashable]) -> None:
    """Give each row that has none an item with its key: a free one, while there are any."""
    taken = set(matched.values())
    alike = defaultdict(list)
    for item in sorted(range(len(items)), key=lambda item: (item not in taken, -item)):
        alike[items[item]].append(item)
    for row, key in enumerate(rows):
        if row not in matched and (found := alike.get(key)):
            matched[row] = found.pop() if len(found) > 1 else found[0]


def _refuse_ambiguous(
    table: Table,
    matched: dict[int, int],
    items: Sequence[Sequence[Cell]],
    rows: Sequence[Sequence[Cell]],
    ours: int,
    theirs: int,
) -> None:
    """A row that several different items could be, by its label, and that is none of them whole."""
    kinds = Counter(key[ours] for key in {tuple(map(_comparable, cells)) for cells in items})
    refuse_all(
        table.error(
            row,
            f"several items are called {shown(str(rows[row][theirs]))}. Give each its own label.",
        )
        for row, item in matched.items()
        if kinds[_comparable(items[item][ours])] > 1
        and not set(map(_comparable, items[item])) <= set(map(_comparable, rows[row]))
    )
