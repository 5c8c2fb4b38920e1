"""The rules of each stop, from its sheet."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.io.text import shown
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Stops
from learnopt.problems.vrp.model.validity import loops
from learnopt.problems.vrp.model.wording import stop_name
from learnopt.problems.vrp.read.sheets.clock import LONGEST_NIGHT, Clock, Periods, into_shift
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.loads import Load
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.problems.vrp.read.sheets.vehicles import Fleet
from learnopt.routing.checks import label_key

_PRIORITIES = {"low": 0, "": 1, "normal": 1, "medium": 1, "high": 2, "urgent": 3}
_NOT_FOR_DEPOTS = ("service", "skills", "vehicle", "priority", "prize", "picked_up_at")


def read_rules(
    sheet: Sheet, windows: Periods, loads: Sequence[Load], fleet: Fleet, clock: Clock
) -> Stops:
    """All but `picked_up_at`."""
    stops = Stops.without_rules(len(sheet), len(loads))
    for kind, amounts in (("demand", stops.deliveries), ("pickup", stops.pickups)):
        for column, load in enumerate(loads):
            amounts[:, column] = sheet.amounts(load.role(kind), 0.0)
            for depot in (depot for depot in fleet.depots if amounts[depot, column]):
                sheet.fault(
                    depot,
                    f"this is a depot, as it is {fleet.depots[depot]}, so its "
                    f"{sheet.title(load.role(kind))} would not be carried. Name the depot with "
                    "--start, or give it a row of its own with no load.",
                )
    return stops._replace(
        windows=_windows(windows, fleet, clock),
        service=clock.spans(sheet, "service", 0.0),
        prizes=sheet.amounts("prize", math.inf),
        priorities=_priorities(sheet),
    )


def with_vehicles_of_stops(
    instance: VRP, sheet: Sheet, labels: Labels, skills: Sequence[frozenset[str]]
) -> VRP:
    """With the columns that say who serves a stop: `skills`, `vehicle` and `picked_up_at`."""
    allowed, is_depot = _named_vehicles(instance, sheet), instance.is_depot
    sources, based_at = np.full(len(sheet), NO_STOP), defaultdict(set)
    for position in range(instance.vehicles if sheet.has("picked_up_at") else 0):
        based_at[instance.vehicle(position).start].add(position)
    starting = {depot: frozenset(positions) for depot, positions in based_at.items()}
    for row in sheet.distinct("picked_up_at").rows_where(bool):
        source = None if is_depot[row] else labels.find(sheet, "picked_up_at", row)
        if source is None:
            continue
        if not is_depot[source]:
            sources[row] = source
            continue
        there = starting.get(source, frozenset())
        allowed[row] = allowed[row] & there if row in allowed else there
        if not allowed[row]:
            who = "its vehicle does not start" if there else "no vehicle starts"
            cell = sheet.cells("picked_up_at")[row]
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


def depots_stay_open(instance: VRP) -> bool:
    """A depot that closes before any stop opens gives its time for loading, and not its day."""
    opens, closes = instance.stops.windows.T
    is_depot = instance.is_depot
    if is_depot.all() or not is_depot.any():
        return True
    return bool(closes[is_depot].max() > opens[~is_depot].min())


def depot_notes(instance: VRP, sheet: Sheet, fleet: Fleet) -> list[str]:
    depots = sorted(fleet.depots)
    names = ", ".join(stop_name(instance, depot) for depot in depots[:5]) or "none"
    more = f" and {len(depots) - 5:,} more" * (len(depots) > 5)
    parts = [f"depot{'s' * (len(depots) > 1)}: {names}{more}"]
    if np.isfinite(instance.stops.windows[depots]).any():
        use = "both leaving and returning"
        if not instance.windows_bound_returns:
            use = "leaving only, as it closes before any stop opens"
        parts.append(f"a depot's window is for {use}")
    roles = filter(sheet.has, _NOT_FOR_DEPOTS)
    filled = [r for r in roles if any(sheet.cells(r)[d].strip("0.,:") for d in depots)]
    if filled:
        parts.append(f"not used at a depot: {', '.join(map(sheet.title, filled))}")
    return ["; ".join(parts)]


def _windows(group: Periods, fleet: Fleet, clock: Clock) -> Floats:
    start = min(vehicle.shift_start for vehicle in fleet.vehicles)
    end = max(vehicle.shift_end for vehicle in fleet.vehicles)
    is_night = MINUTES_A_DAY < end < math.inf
    windows, dated = clock.read(group, MINUTES_A_DAY if is_night else LONGEST_NIGHT)
    if not clock.is_real:
        return windows
    if not start and end == math.inf and fleet.depots:
        hours = windows[list(fleet.depots)]
        start, end = max(0.0, hours[:, 0].min()), hours[:, 1].max()
    into_shift(windows, dated, start, end)
    return windows


def _priorities(sheet: Sheet) -> Floats:
    words = [cell.casefold() for cell in sheet.cells("priority")] if sheet.has("priority") else []
    if any(words) and 2 * sum(word in _PRIORITIES for word in words if word) > sum(
        map(bool, words)
    ):
        bad = [row for row, word in enumerate(words) if word not in _PRIORITIES]
        sheet.refuse("priority", bad, "Give low, normal, high or urgent, or numbers in every row.")
        return np.array([_PRIORITIES.get(word, 0) for word in words], float)
    return sheet.amounts("priority", 0.0)


def _named_vehicles(instance: VRP, sheet: Sheet) -> dict[int, frozenset[int]]:
    """A row of the fleet stands for all of its vehicles, and unnamed ones count from 1."""
    if not sheet.has("vehicle"):
        return {}
    positions = defaultdict(set)
    for position in range(instance.vehicles):
        own = instance.vehicle(position).name or str(position + 1)
        for name in (own, instance.vehicle_name(position)):
            positions[label_key(name)].add(position)
    cells, found = sheet.cells("vehicle"), dict[str, frozenset[int]]()
    for cell in set(cells) - {""}:
        keys = [label_key(cell)] if label_key(cell) in positions else map(label_key, listed(cell))
        sets = [positions.get(key, set()) for key in keys]
        if label_key(cell) == "any" and not all(sets):
            found[cell] = frozenset(range(instance.vehicles))
        elif sets and all(sets):
            found[cell] = frozenset().union(*sets)
    rows = [row for row, cell in enumerate(cells) if cell and not instance.is_depot[row]]
    names = [shown(instance.vehicle_name(each)) for each in range(min(instance.vehicles, 8))]
    sheet.refuse(
        "vehicle",
        [row for row in rows if cells[row] not in found],
        f"The vehicles are {', '.join(names)}{', ...' * (instance.vehicles > 8)}.",
    )
    return {row: found[cells[row]] for row in rows if cells[row] in found}
