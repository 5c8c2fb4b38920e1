"""VROOM's input JSON. Times stay in seconds, and the objective is VROOM's cost.

The stops are the jobs, then each shipment's pickup and delivery, and then the depots.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.json_text import parse_json
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.reader import pack_rows
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.stops import Stops, Window
from learnopt.problems.vrp.model.validity import MAX_LOADS, MAX_STOPS
from learnopt.problems.vrp.read.formats.rows import load_names
from learnopt.problems.vrp.read.formats.vroom_fleet import read_fleet
from learnopt.problems.vrp.read.formats.vroom_json import Entries, Entry
from learnopt.problems.vrp.read.formats.vroom_travel import Travel
from learnopt.routing.locations import Locations
from learnopt.routing.own_columns import own_columns

_STEP_KEYS = (
    *("id", "description", "location", "location_index", "time_windows"),
    *("setup", "service", "setup_per_type", "service_per_type"),
)
_ORDER_KEYS = ("amount", "delivery", "pickup", "skills", "priority")


def recognises(path: Path, text: str) -> bool:
    """The keys may follow a long matrix, so the whole text is searched."""
    if not re.match(r"\s*\{", text):
        return False
    return all(re.search(rf'"{key}"\s*:\s*\[', text) for key in ("vehicles", "(jobs|shipments)"))


def parse(path: Path, text: str, speed: float | None = None) -> VRP:
    """`speed`, in km/h, is for a file with coordinates and no matrices."""
    content = parse_json(path, text)
    if not isinstance(content, dict):
        raise InputError(
            f"{path}: VROOM's input is an object with vehicles, and jobs or shipments."
        )
    file = Entry(path, "", content)
    file.check_keys(("jobs", "shipments", "vehicles", "matrices", "matrix"))
    jobs, shipments = file.entries("jobs"), file.entries("shipments")
    vehicles = list(file.entries("vehicles"))
    if not vehicles or not (jobs or shipments):
        raise InputError(f"{path}: it needs at least one vehicle, and one job or shipment.")
    if len(jobs) + 2 * len(shipments) + len(vehicles) > MAX_STOPS:
        raise InputError(f"{path}: it is over the limit of {MAX_STOPS:,} tasks and vehicles.")
    steps = [each.entry(kind) for each in shipments for kind in ("pickup", "delivery")]
    tasks = jobs + Entries.of(path, steps)
    labels = list(map(str, jobs.ids()))
    for pair in zip(*(Entries.of(path, steps[side::2]).ids() for side in (0, 1)), strict=True):
        labels += [f"pickup {pair[0]}", f"delivery {pair[1]}"]
    travel = Travel(file, vehicles, speed)
    fleet, depots, notes = read_fleet(vehicles, travel, first_depot=len(tasks))
    loads = len(fleet[0].capacity)
    if loads > MAX_LOADS:
        raise vehicles[0].error("capacity", f"it is over the limit of {MAX_LOADS} loads.")
    for vehicle in vehicles:
        vehicle.amounts("capacity", loads, needed=True)

    stops = Stops.without_rules(len(tasks) + len(depots), loads)
    skills = _read_orders(stops, jobs, shipments)
    jobs.check_keys((*_STEP_KEYS, *_ORDER_KEYS))
    for number, step in enumerate(steps):
        step.check_keys(_STEP_KEYS, parent=shipments[number // 2])
    several_windows = _read_times(stops, tasks, vehicles)
    initial = _initial_routes(vehicles, labels)
    labels += [f"depot {number + 1}" for number in range(len(depots))]
    locations, durations, profiles = travel.between(tasks, depots, labels, stops.setup)
    return VRP(
        _described(locations, path, tasks),
        stops,
        fleet,
        load_names=load_names(loads),
        skills=skills,
        several_windows=several_windows,
        priorities_add_up=True,
        profiles=profiles,
        durations=durations,
        pace=travel.pace,
        time_unit="s",
        has_distances=travel.unit in ("m", "km"),
        initial=initial or None,
        notes=notes,
    )


def _initial_routes(vehicles: Sequence[Entry], labels: list[str]) -> Routes:
    """From the vehicles' `steps`. As when VROOM solves, their breaks and times are not kept."""
    stop_of = {label: stop for stop, label in enumerate(labels)}
    routes: dict[int, list[int]] = {}
    for position, vehicle in enumerate(vehicles):
        for step in vehicle.entries("steps") if "steps" in vehicle else ():
            kind = step.values.get("type")
            if kind in ("start", "end", "break"):
                continue
            if kind not in ("job", "pickup", "delivery"):
                raise step.error("type", "a step is a start, job, pickup, delivery, break or end.")
            name = f"{kind} {step.whole('id')}"
            if (stop := stop_of.pop(name.removeprefix("job "), None)) is None:
                raise step.error("id", f"there is no {name}, or it is in an earlier step too.")
            routes.setdefault(position, []).append(stop)
    return routes


def _described(locations: Locations, path: Path, tasks: Entries) -> Locations:
    """With the tasks' descriptions as a column, which the outputs then carry."""
    descriptions = [task.description for task in tasks] if "description" in tasks.keys else []
    if not any(descriptions):
        return locations
    own = own_columns(locations)
    descriptions += [""] * (locations.size - len(tasks))
    rows = ([*map(cell_of, own.row(stop)), text] for stop, text in enumerate(descriptions))
    table = pack_rows(path, enumerate(rows, 1), None)
    return replace(locations, source=table.under([*own.header, "description"]))


def _read_orders(stops: Stops, jobs: Entries, shipments: Entries) -> dict[int, frozenset[str]]:
    """Set the loads and priorities, and give the skills. A shipment has two stops."""
    loads = stops.deliveries.shape[1]
    orders = jobs + shipments
    order_of = np.append(np.arange(len(jobs)), np.arange(len(jobs), len(orders)).repeat(2))
    stops.priorities[: len(order_of)] = (priorities := orders.numbers("priority"))[order_of]
    for row in np.flatnonzero(priorities > 100)[:1].tolist():
        raise orders[row].error("priority", "a priority is from 0 to 100.")
    stops.deliveries[: len(jobs)] = jobs.amounts("delivery", loads)
    stops.pickups[: len(jobs)] = jobs.amounts("pickup", loads)
    # `amount` is the older name of a job's delivery.
    if older := jobs.rows_with("amount"):
        older = sorted({*older}.difference(*map(jobs.rows_with, ("delivery", "pickup"))))
        stops.deliveries[older] = jobs.only(older).amounts("amount", loads)
    shipments.check_keys(_ORDER_KEYS)
    delivered = np.arange(len(jobs) + 1, len(order_of), 2)
    stops.deliveries[delivered] = shipments.amounts("amount", loads)
    stops.picked_up_at[delivered] = delivered - 1
    needs = {row: orders[row].skills() for row in orders.rows_with("skills")}
    rows = enumerate(order_of.tolist() if needs else ())
    return {stop: needs[row] for stop, row in rows if needs.get(row)}


def _read_times(
    stops: Stops, tasks: Entries, vehicles: Sequence[Entry]
) -> dict[int, tuple[Window, ...]]:
    """Set the setup, service and windows, and give the windows of the tasks that have several."""
    types = {str(vehicle.values.get("type") or "") for vehicle in vehicles}
    stops.setup[: len(tasks)] = _for_all_types(tasks, "setup", types)
    stops.service[: len(tasks)] = _for_all_types(tasks, "service", types)
    several = {}
    for stop in tasks.rows_with("time_windows"):
        windows = tasks[stop].windows("time_windows")
        stops.windows[stop] = windows[0][0], windows[-1][1]
        if len(windows) > 1:
            several[stop] = windows
    return several


def _for_all_types(tasks: Entries, key: str, types: set[str]) -> Floats:
    times = tasks.numbers(key)
    by_type = f"{key}_per_type"
    for row in tasks.rows_with(by_type):
        own = {tasks[row].entry(by_type).number(kind, times[row]) for kind in types}
        if len(own) > 1:
            raise tasks[row].unsupported(by_type, "a time that depends on the vehicle")
        times[row] = own.pop()
    return times
