"""Exports that are laid out otherwise: two places in a row, or the depots on their own sheet."""

from collections.abc import Iterator
from dataclasses import replace

from learnopt.io.tables.names import name_key
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.roles import NOTE, role_of
from learnopt.io.tables.vocabulary.words import concepts_in, words_in
from learnopt.routing.checks import label_key
from learnopt.routing.formats.coordinates import Layout, found_layout
from learnopt.routing.formats.stops import LABELS

_FIRST = frozenset({"pickup", "loaded", "origin"})
_SECOND = frozenset({"delivery", "destination"})
_AXES = ("latitude", "longitude")


def with_a_row_for_each_end(table: Table) -> Table:
    """If each row has a place to pick up and a place to deliver, as a courier's jobs do.

    Columns that say the same of the two ends become one. The new rows are known by `direction`,
    and belong together by their number.
    """
    sides = [_side(name) for name in table.names]
    axes = [c for c, name in enumerate(table.names) if concepts_in(name) & {*_AXES}]
    if len(axes) != 4 or [sides[column] for column in axes].count(0) != 2:
        return table
    for column, name in enumerate(table.names):
        role = _role(table, column) or ""
        if sides[column] is None and (column in axes or role.startswith(("window", "appointment"))):
            sides[column] = 0 if "ready" in concepts_in(name) else 1
    label = table.label_column([c for c, side in enumerate(sides) if side is not None], LABELS)
    names = [
        table.column_name(c) if side is None else _shared_name(table, c)
        for c, side in enumerate(sides)
    ]
    header = list(dict.fromkeys(names))
    rows, lines = [], []
    for row in range(len(table)):
        cells = table.row(row)
        job = str(row + 1) if label is None else cells[label]
        ends = [end for end in (0, 1) if any(cells[c] for c in axes if sides[c] == end)]
        for end in ends or [1]:
            own = {
                names[c]: cell for c, cell in enumerate(cells) if sides[c] in (None, end) and cell
            }
            kind = ("pickup", "delivery")[end]
            added = [f"{job} {kind}", str(row + 1), kind] if len(ends) == 2 else [job, "", ""]
            if ends == [0] and row:
                added[2] = kind
            rows.append([*added, *(own.get(name, "") for name in header)])
            lines.append(table.lines[row])
    table = replace(
        table.with_rows(rows, lines), header=("label", "shipment no", "direction", *header)
    )
    return replace(table, roles={**table.roles, "label": "label"})


def with_depots(table: Table, layout: Layout, depots: Table) -> Table:
    """With the depots' rows last, except those that the stops have too."""
    theirs = found_layout(depots, None)
    if len(theirs.coordinates) != len(layout.coordinates) or theirs.geographic != layout.geographic:
        raise depots.error(None, "its coordinates must be written as those of the stops are.")
    label = depots.label_column(theirs.coordinates, LABELS)
    header = list(table.header or ())
    targets = dict(zip(theirs.coordinates, ([c] for c in layout.coordinates), strict=True))
    for column in (each for each in range(depots.width) if each not in targets):
        targets[column] = list(_alike(table, depots, column, column == label))
        if not targets[column]:
            targets[column] = [len(header)]
            header.append(depots.column_name(column))
    wide = table.under(header)
    rows = list(map(wide.row, range(len(wide))))
    known = {
        label_key(cells[c]) for cells in rows for c in ([] if label is None else targets[label])
    }
    for cells in map(depots.row, range(len(depots))):
        if label is None or label_key(cells[label]) not in known:
            own = {target: cell for c, cell in enumerate(cells) for target in targets[c]}
            rows.append([own.get(column, "") for column in range(len(header))])
    return wide.with_rows(rows, [*table.lines, *[-1] * (len(rows) - len(table))])


def _alike(table: Table, depots: Table, column: int, is_label: bool) -> Iterator[int]:
    """The stops' columns for one of the depots'. Their name goes wherever a stop's may be."""
    role = _role(depots, column)
    for own, name in enumerate(table.names):
        if is_label:
            is_name = concepts_in(name) & {"name", "customer", "stop", "order", "job", "id"}
            is_alike = bool(is_name) and _role(table, own) == NOTE
        else:
            is_same_rule = role not in (None, NOTE) and role == _role(table, own)
            is_alike = is_same_rule or name_key(name) == name_key(depots.column_name(column))
        if is_alike:
            yield own


def _role(table: Table, column: int) -> str | None:
    found = role_of("stops", table.names[column], table.sample_columns[column] or [""])
    return found and found.role


def _side(name: str) -> int | None:
    """0 for a column about the pickup, and 1 for one about the delivery."""
    words = words_in(name)
    if len(words) < 2 and not concepts_in(name) & {"pickup", "delivery", "loaded"}:
        return None
    # `From lat` is a side, and `Window from` is not.
    concepts = concepts_in(name) - {"origin", "destination"} | words[0].concepts
    if "destination" in (word.text for word in words):
        return 1
    return 0 if concepts & _FIRST else 1 if concepts & _SECOND else None


def _shared_name(table: Table, column: int) -> str:
    """One that the column of the other end has too, if there is such."""
    name = table.names[column]
    for axis in concepts_in(name) & {*_AXES}:
        return axis
    if (role := _role(table, column)) not in (None, NOTE, "picked_up_at"):
        is_window = role is not None and role.startswith(("window", "appointment"))
        return role if role and is_window else _without_side(name)
    is_place = concepts_in(name) & {"address", "name", "stop", "phone", "customer", "note"}
    return _without_side(name) if is_place else name


def _without_side(name: str) -> str:
    kept = (w.text for w in words_in(name) if not w.concepts & (_FIRST | _SECOND | {"loaded"}))
    return " ".join(kept) + "".join(name.partition("(")[1:]) or "place"
