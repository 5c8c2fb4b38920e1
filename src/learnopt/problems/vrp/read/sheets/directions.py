"""What is delivered and what is collected at each stop, also by the column `direction`."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.io.tables.vocabulary.cells import direction_of
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.read.sheets.rows.choose import Rows
from learnopt.problems.vrp.read.sheets.rows.visits import order_cells
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.routing.checks import label_keys


def read_loads(rows: Rows) -> tuple[Floats, Floats, Ints]:
    """The deliveries, the pickups, and the stop where a shipment's delivery is picked up."""
    lines, visits = rows.lines, rows.visits
    deliveries, pickups = np.zeros((2, len(lines), len(rows.loads)))
    for column, load in enumerate(rows.loads):
        deliveries[:, column] = load.total(lines, load.deliveries)
        pickups[:, column] = load.total(lines, load.pickups)
    sources = np.full(visits.size, NO_STOP)
    if lines.has("direction"):
        kinds = _directions(lines)
        is_collected = np.isin(kinds, ["pickup", "exchange"]) & ~pickups.any(axis=1)
        pickups[is_collected] = deliveries[is_collected]
        deliveries[is_collected & np.isin(kinds, ["pickup"])] = 0
        deliveries[np.isin(kinds, ["service"])] = 0
        for collected, delivered in _shipments(rows, kinds):
            sources[visits.of_line[delivered]] = visits.of_line[collected[0]]
            if not deliveries[delivered].any():
                deliveries[delivered[0]] = pickups[collected].sum(axis=0)
            pickups[collected] = 0
    return visits.summed(deliveries), visits.summed(pickups), sources


def _directions(lines: Sheet) -> list[str]:
    cells = lines.distinct("direction")
    kinds = cells.by_row([direction_of(text) or "" for text in cells.texts], object).tolist()
    if lines.chosen_cells(lines.roles["direction"]) is None:
        bad = cells.rows_where(lambda text: text and not direction_of(text))
        lines.refuse("direction", bad, "Give delivery, pickup, exchange or service.")
        return list(kinds)
    return [
        "pickup" if is_listed else "exchange" if kind == "exchange" else "delivery"
        for kind, is_listed in zip(kinds, lines.answers("direction"), strict=True)
    ]


def _shipments(rows: Rows, kinds: list[str]) -> Iterator[tuple[list[int], list[int]]]:
    """The lines of each order that is picked up at one place and delivered at others."""
    lines, orders = rows.lines, order_cells(rows.lines)
    by_order: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for line, order in enumerate(orders if any(orders) else label_keys(lines.cells("label"))):
        by_order[order][kinds[line]].append(line)
    by_order.pop("", None)
    axes = [lines.column(column) for column in rows.layout.coordinates]
    axes = axes or [list(map(str, rows.visits.of_line))]
    for own in by_order.values():
        origins, destinations = (
            {tuple(cells[line] for cells in axes) for line in own[kind]}
            for kind in ("pickup", "delivery")
        )
        if not origins or not destinations or origins & destinations:
            continue
        if len({*rows.visits.of_line[own["pickup"]].tolist()}) > 1:
            cause = "an order that is picked up at several stops is unsupported."
            lines.fault(own["pickup"][-1], f"{cause} Give each part its own number.")
        yield own["pickup"], own["delivery"]
