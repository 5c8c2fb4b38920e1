"""The vehicles of VROOM's input, and the depots where they start and end."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.read.formats.vroom_json import Entry
from learnopt.problems.vrp.read.formats.vroom_travel import Site, Travel

_KEYS = (
    *("id", "description", "profile", "type", "start", "start_index", "end", "end_index"),
    *("capacity", "costs", "skills", "time_window", "breaks", "speed_factor", "steps"),
    *("max_tasks", "max_travel_time", "max_distance"),
)


class Depot(NamedTuple):
    row: int
    site: Site
    latest_departure: float


def read_fleet(
    vehicles: Sequence[Entry], travel: Travel, first_depot: int
) -> tuple[tuple[Vehicle, ...], list[Depot]]:
    """Each location where vehicles start or end gets a row, from `first_depot` on."""
    depots: dict[Hashable, Depot] = {}
    names: Counter[str] = Counter()

    def name(entry: Entry) -> str:
        """VROOM lets vehicles share an id, as for the shifts of one driver."""
        text = f"Vehicle {entry.whole('id')}" + f" ({entry.description})" * bool(entry.description)
        names[text] += 1
        return text if names[text] == 1 else f"{text}, shift {names[text]}"

    def depot(site: Site, latest: float = math.inf) -> int | None:
        if (place := travel.place_of(site)) is None:
            return None
        return depots.setdefault(
            (place, latest), Depot(first_depot + len(depots), site, latest)
        ).row

    def read(entry: Entry) -> Vehicle:
        entry.check_keys(_KEYS)
        if entry.values.get("steps"):
            raise entry.error("steps", "steps are not supported. Give a first plan with --initial.")
        costs = entry.entry("costs") if "costs" in entry else Entry(entry.path, entry.place, {})
        costs.check_keys(("fixed", "per_hour", "per_km", "per_task_hour"))
        if costs.number("per_task_hour", 0):
            raise costs.unsupported("per_task_hour", "a cost of service time")
        opens, shift_end = entry.window("time_window")
        rest, latest = _break(entry, shift_start := max(opens, 0.0), shift_end)
        start, end = depot(Site(entry, "start"), latest), depot(Site(entry, "end"))
        if start is None and end is None:
            raise entry.error("", "it has neither a start nor an end. Give one, or both.")
        if latest < (math.inf if start is None else shift_start):
            raise entry.error("breaks", _NARROW_BREAK)
        return Vehicle(
            name=name(entry),
            start=start,
            end=end,
            capacity=tuple(entry.numbers("capacity")),
            shift_start=shift_start,
            shift_end=shift_end,
            max_stops=entry.number("max_tasks", math.inf),
            skills=entry.skills(),
            rest=rest,
            fixed_cost=costs.number("fixed", 0),
            **travel.prices(entry, costs)._asdict(),
        )

    return tuple(map(read, vehicles)), list(depots.values())


_NARROW_BREAK = (
    "a break that is longer than its window is supported only for a vehicle with a start, whose "
    "shift begins before that window ends. Widen the window."
)


def _break(vehicle: Entry, shift_start: float, shift_end: float) -> tuple[Break | None, float]:
    """The break, and the latest departure that gives it VROOM's meaning.

    In VROOM every route takes its break, within the shift. Here a route needs none if it is back
    by the break's latest start, or leaves after that. The two agree where such a route has time
    for the break after its return, or before it leaves.
    """
    if "breaks" not in vehicle or not (breaks := vehicle.entries("breaks")):
        return None, math.inf
    if len(breaks) > 1:
        raise vehicle.error("breaks", "several breaks are not supported. Keep one.")
    entry = breaks[0]
    entry.check_keys(("id", "description", "time_windows", "service", "max_load"))
    if "max_load" in entry:
        raise entry.unsupported("max_load", "a limit on the load during a break")
    duration, (opens, closes) = entry.number("service", 0), entry.window("time_windows")
    earliest, latest = max(opens, shift_start), min(closes, shift_end - duration)
    if latest < earliest:
        raise entry.error("", "this break does not fit in the vehicle's time_window.")
    if latest == math.inf:
        return None, math.inf
    narrow = earliest + duration > latest
    return Break(duration, earliest, latest), latest - 1 if narrow else math.inf
