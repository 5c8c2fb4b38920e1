"""The rules of each stop, from its sheet."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.vocabulary.words import says
from learnopt.io.text import shown
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.validity import loops
from learnopt.problems.vrp.model.wording import stop_name
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.directions import read_loads
from learnopt.problems.vrp.read.sheets.priorities import read_priorities
from learnopt.problems.vrp.read.sheets.rows.choose import Rows
from learnopt.problems.vrp.read.sheets.rows.labels import Labels
from learnopt.problems.vrp.read.sheets.rows.visits import order_cells
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.problems.vrp.read.sheets.times.clock import Clock
from learnopt.routing.checks import label_key


def read_rules(rows: Rows, clock: Clock, options: FleetOptions) -> tuple[Stops, str]:
    """All but the times of day and the column `picked_up_at`, and which way priorities go."""
    lines, visits = rows.lines, rows.visits
    deliveries, pickups, sources = read_loads(rows)
    orders = order_cells(lines) if visits.merged else []
    priorities, order = read_priorities(lines)
    max_late, late_cost = _lateness(rows.stops, clock, options)
    rules = Stops.without_rules(visits.size, len(rows.loads))._replace(
        deliveries=deliveries,
        pickups=pickups,
        picked_up_at=sources,
        service=visits.once_or_summed(clock.spans(lines, "service", 0.0), orders),
        setup=visits.highest(clock.spans(lines, "setup", 0.0)),
        prizes=visits.once_or_summed(lines.amounts("prize", math.inf), orders),
        priorities=visits.highest(priorities),
        max_late=max_late,
        late_cost=late_cost,
    )
    return rules, order


def done_stops(rows: Rows) -> dict[int, bool]:
    answers, filled = rows.stops.answers("done"), rows.stops.distinct("done").rows_where(bool)
    return {stop: answers[stop] for stop in filled if stop not in rows.depots}


def _lateness(sheet: Sheet, clock: Clock, options: FleetOptions) -> tuple[Floats, Floats]:
    """Lateness that has a cost and no limit may be of any length."""
    most = sheet.option("max_late", options.max_late)
    cost = sheet.option("late_cost", options.late_cost)
    limits = clock.spans(sheet, "max_late", math.inf)
    is_empty = np.array([not cell for cell in sheet.cells("max_late")])
    costs = sheet.amounts("late_cost", cost.amounts("late_cost", 0.0)[0])
    if sheet.has("late_cost") and sheet.unit("late_cost", ["hours"]):
        costs = np.where(np.array(sheet.cells("late_cost")) == "", costs, costs / 60)
    usual = np.where(costs > 0, math.inf, 0.0)
    if most.has("max_late"):
        usual[:] = clock.spans(most, "max_late", math.inf)[0]
    return np.where(is_empty, usual, limits), costs


def with_vehicles_of_stops(
    instance: VRP,
    rows: Rows,
    vehicle_rows: Sequence[int],
    labels: Labels,
    skills: Sequence[frozenset[str]],
) -> VRP:
    """With the columns that say who serves a stop: `skills`, `vehicle` and `picked_up_at`.

    `vehicle_rows` has, for each row of the instance's fleet, its row among the vehicles.
    """
    sheet, is_depot = rows.stops, instance.is_depot
    allowed = _named_vehicles(instance, sheet, rows.vehicles, vehicle_rows)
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
            number = instance.vehicle_number(position)
            for name in (vehicle.name or str(number), instance.vehicle_name(position)):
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
    names = dict.fromkeys(map(shown, map(instance.vehicle_name, range(min(instance.vehicles, 8)))))
    sheet.refuse(
        "vehicle",
        [row for row in named if cells[row] not in found],
        f"The vehicles are {', '.join(names)}{', ...' * (instance.vehicles > 8)}.",
    )
    return {row: found[cells[row]] for row in named if cells[row] in found}
