"""The rules of each stop, from its sheet."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.vocabulary.cells import (
    PRIORITY_WORDS,
    RANK,
    answer_of,
    are_answers,
    direction_of,
)
from learnopt.io.tables.vocabulary.words import says
from learnopt.io.text import shown
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP, Stops
from learnopt.problems.vrp.model.validity import loops
from learnopt.problems.vrp.model.wording import stop_name
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.clock import Clock
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.loads import Load
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.problems.vrp.read.sheets.visits import Visits, order_cells
from learnopt.routing.checks import label_key, label_keys

_FIRST_IS_HIGHEST = re.compile(
    r"\b1\W*(is )?(high|top|most|urgent|first|hoch|höchst|hoog|haut|alt|máx|max)", re.IGNORECASE
)


def read_rules(
    lines: Sheet,
    visits: Visits,
    sheet: Sheet,
    loads: Sequence[Load],
    clock: Clock,
    options: FleetOptions,
) -> tuple[Stops, str]:
    """All but the times of day and the column `picked_up_at`, and which way numbers of priority go.

    `sheet` has a row for each visit, and `lines` one for each of their lines.
    """
    deliveries, pickups, sources = _loads(lines, visits, loads)
    orders = order_cells(lines) if visits.merged else []
    prizes = lines.amounts("prize", math.inf)
    priorities, order = _priorities(lines)
    max_late, late_cost = _lateness(sheet, clock, options)
    rules = Stops.without_rules(visits.size, len(loads))._replace(
        deliveries=deliveries,
        pickups=pickups,
        picked_up_at=sources,
        service=visits.once_or_summed(clock.spans(lines, "service", 0.0), orders),
        setup=visits.highest(clock.spans(lines, "setup", 0.0)),
        prizes=visits.once_or_summed(prizes, orders),
        priorities=visits.highest(priorities),
        max_late=max_late,
        late_cost=late_cost,
    )
    return rules, order


def _loads(lines: Sheet, visits: Visits, loads: Sequence[Load]) -> tuple[Floats, Floats, Ints]:
    """The deliveries, the pickups, and where each delivery is picked up by `direction`."""
    deliveries, pickups = np.zeros((2, len(lines), len(loads)))
    for column, load in enumerate(loads):
        deliveries[:, column] = load.total(lines, load.deliveries)
        pickups[:, column] = load.total(lines, load.pickups)
    sources = np.full(visits.size, NO_STOP)
    if lines.has("direction"):
        kinds = _directions(lines)
        is_collected = np.isin(kinds, ["pickup", "exchange"]) & ~pickups.any(axis=1)
        pickups[is_collected] = deliveries[is_collected]
        deliveries[is_collected & (kinds == "pickup")] = 0
        for source, targets in _shipments(lines, visits, kinds):
            sources[visits.of_line[targets]] = visits.of_line[source[0]]
            if not deliveries[targets].any():
                deliveries[targets[0]] = pickups[source].sum(axis=0)
            pickups[source] = 0
    return visits.summed(deliveries), visits.summed(pickups), sources


def _directions(lines: Sheet) -> np.ndarray:
    cells = lines.distinct("direction")
    kinds = cells.by_row([direction_of(text) or "" for text in cells.texts], object)
    if lines.chosen_cells(lines.roles["direction"]) is not None:
        return np.where(
            lines.answers("direction"), "pickup", np.where(kinds == "exchange", kinds, "delivery")
        )
    bad = cells.rows_where(lambda text: text and not direction_of(text))
    lines.refuse("direction", bad, "Give delivery, pickup or exchange.")
    return kinds


def _shipments(
    lines: Sheet, visits: Visits, kinds: np.ndarray
) -> list[tuple[list[int], list[int]]]:
    """The lines of each order that is picked up at one stop and delivered at others."""
    by_order: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    orders = order_cells(lines)
    for line, order in enumerate(orders if any(orders) else label_keys(lines.cells("label"))):
        if order:
            by_order[order][kinds[line]].append(line)
    found = []
    for own in by_order.values():
        sources, targets = (
            {*visits.of_line[own[kind]].tolist()} for kind in ("pickup", "delivery")
        )
        is_one_place = (
            len(
                {
                    tuple(
                        lines.table.row(line)[lines.roles[r]]
                        for r in ("latitude", "longitude", "x", "y", "location")
                        if r in lines.roles
                    )
                    for line in own["pickup"] + own["delivery"]
                }
                - {()}
            )
            == 1
        )
        if sources and targets and not sources & targets and not is_one_place:
            if len(sources) > 1:
                lines.fault(
                    own["pickup"][-1],
                    "an order that is picked up at several stops is unsupported. "
                    "Give each part its own number.",
                )
            found.append((own["pickup"], own["delivery"]))
    return found


def _lateness(sheet: Sheet, clock: Clock, options: FleetOptions) -> tuple[Floats, Floats]:
    """Lateness that has a cost and no limit may be of any length."""
    most, cost = (
        sheet.option("max_late", options.max_late),
        sheet.option("late_cost", options.late_cost),
    )
    limits = clock.spans(sheet, "max_late", math.inf)
    is_empty = np.array([not cell for cell in sheet.cells("max_late")])
    costs = sheet.amounts("late_cost", cost.amounts("late_cost", 0.0)[0])
    if sheet.has("late_cost") and sheet.unit("late_cost", ["hours"]):
        costs = np.where(np.array(sheet.cells("late_cost")) == "", costs, costs / 60)
    usual = np.where(costs > 0, math.inf, 0.0)
    if most.has("max_late"):
        usual[:] = clock.spans(most, "max_late", math.inf)[0]
    return np.where(is_empty, usual, limits), costs


def _priorities(sheet: Sheet) -> tuple[Floats, str]:
    """The higher, the more urgent."""
    role = "rank" if sheet.has("rank") else "priority"
    cells = sheet.distinct(role)
    filled = list(filter(None, cells.texts))
    if not filled:
        return np.zeros(len(sheet)), ""
    if sheet.has("rank") and sheet.has("priority"):
        sheet.fault(
            None, f"it has both {sheet.title('rank')} and {sheet.title('priority')}. Keep one."
        )
    if are_answers(filled) and not all(map(is_number, filled)):
        return np.array(sheet.answers(role), float), ""
    if 2 * sum(map(is_number, filled)) >= len(filled):
        values = sheet.amounts(role, math.nan)
        if role == "priority" and not _FIRST_IS_HIGHEST.search(sheet.title(role)):
            return np.nan_to_num(values), "a larger number is more urgent"
        return np.nan_to_num(
            np.nanmax([0, *values]) + 1 - values
        ), "a smaller number is more urgent"
    ranks = {text: _rank_of(text) for text in filled}
    if all(ranks.values()):
        lowest = max(filter(None, ranks.values()))
        return cells.by_row(
            [lowest + 1 - (ranks.get(text) or lowest + 1) for text in cells.texts], float
        ), ""
    levels = {text: _level_of(text) for text in cells.texts}
    bad = cells.rows_where(lambda text: levels[text] is None)
    sheet.refuse(role, bad, "Give low, normal, high or urgent, or numbers in every row.")
    return cells.by_row([level or 0 for level in levels.values()], float), ""


def _rank_of(cell: str) -> int | None:
    """From 1, for P0 and A."""
    if (match := RANK.fullmatch(cell) or RANK.fullmatch(re.split(r"[ :-]", cell)[0])) is None:
        return None
    return int(match[1]) + 1 if match[1] else "abcde".index(match[2].lower()) + 1


def _level_of(cell: str) -> int | None:
    for text in (cell, *re.findall(r"[^\W\d_]+", cell)):
        for level, word in enumerate(PRIORITY_WORDS):
            if says(text, word):
                return level
    return 1 if answer_of(cell) is False else None


def with_vehicles_of_stops(
    instance: VRP,
    sheet: Sheet,
    vehicles: Sheet,
    rows: Sequence[int],
    labels: Labels,
    skills: Sequence[frozenset[str]],
) -> VRP:
    """With the columns that say who serves a stop: `skills`, `vehicle` and `picked_up_at`.

    `rows` has, for each row of the instance's fleet, its row among the `vehicles`.
    """
    allowed, is_depot = _named_vehicles(instance, sheet, vehicles, rows), instance.is_depot
    sources, based_at = instance.stops.picked_up_at.copy(), defaultdict(set)
    for position in range(instance.vehicles if sheet.has("picked_up_at") else 0):
        based_at[instance.vehicle(position).start].add(position)
    starting = {depot: frozenset(positions) for depot, positions in based_at.items()}
    for row in sheet.distinct("picked_up_at").rows_where(bool):
        cell = sheet.cells("picked_up_at")[row]
        source = None if is_depot[row] else labels.find(sheet, "picked_up_at", row, cell)
        if source is None:
            continue
        if not is_depot[source]:
            sources[row] = source
            continue
        there = starting.get(source, frozenset())
        allowed[row] = allowed[row] & there if row in allowed else there
        if not allowed[row]:
            who = "its vehicle does not start" if there else "no vehicle starts"
            sheet.fault(row, f"it is picked up at the depot {shown(cell)}, where {who}.")
    for loop in loops(sources):
        names = " at ".join(stop_name(instance, stop) for stop in [*loop[:6], loop[0]])
        sheet.fault(loop[0], f"{sheet.title('picked_up_at')} goes round in a loop: {names}.")
    return replace(
        instance,
        stops=instance.stops._replace(picked_up_at=sources),
        skills={row: skills[row] for row in compress(count(), skills) if not is_depot[row]},
        only_vehicles={row: v for row, v in allowed.items() if len(v) < instance.vehicles},
    )


def _named_vehicles(
    instance: VRP, sheet: Sheet, vehicles: Sheet, rows: Sequence[int]
) -> dict[int, frozenset[int]]:
    """A row of the fleet stands for all of its vehicles, and unnamed ones count from 1.

    A vehicle is also known by any cell that it carries along, such as its driver's name.
    """
    if not sheet.has("vehicle"):
        return {}
    by_name, by_note = defaultdict(set), defaultdict(set)
    for first, vehicle, row in zip(instance.first_vehicles, instance.fleet, rows, strict=False):
        for position in range(first, first + vehicle.count):
            for name in (vehicle.name or str(position + 1), instance.vehicle_name(position)):
                by_name[label_key(name)].add(position)
            for column in vehicles.notes:
                by_note[label_key(vehicles.column(column)[row])].add(position)
    positions = by_note | by_name
    cells, found = sheet.cells("vehicle"), dict[str, frozenset[int]]()
    for cell in set(cells) - {""}:
        keys = [label_key(cell)] if label_key(cell) in positions else map(label_key, listed(cell))
        sets = [positions.get(key, set()) for key in keys]
        if says(cell, "all", "unassigned") and not all(sets):
            found[cell] = frozenset(range(instance.vehicles))
        elif sets and all(sets):
            found[cell] = frozenset().union(*sets)
    named = [row for row, cell in enumerate(cells) if cell and not instance.is_depot[row]]
    names = list(
        dict.fromkeys(
            shown(instance.vehicle_name(each)) for each in range(min(instance.vehicles, 8))
        )
    )
    sheet.refuse(
        "vehicle",
        [row for row in named if cells[row] not in found],
        f"The vehicles are {', '.join(names)}{', ...' * (instance.vehicles > 8)}.",
    )
    return {row: found[cells[row]] for row in named if cells[row] in found}
