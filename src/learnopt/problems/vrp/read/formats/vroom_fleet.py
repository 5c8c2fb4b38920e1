"""The vehicles of VROOM's input, and the depots where they start and end."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.validity import MAX_BREAKS
from learnopt.problems.vrp.read.formats.vroom_json import Entry
from learnopt.problems.vrp.read.formats.vroom_travel import Site, Travel

_KEYS = (
    *("id", "description", "profile", "type", "start", "start_index", "end", "end_index"),
    *("capacity", "costs", "skills", "time_window", "breaks", "speed_factor", "steps"),
    *("max_tasks", "max_travel_time", "max_distance"),
)


def read_fleet(
    vehicles: Sequence[Entry], travel: Travel, first_depot: int
) -> tuple[tuple[Vehicle, ...], list[Site], tuple[str, ...]]:
    """The fleet, its depots, whose rows count from `first_depot`, and notes for the summary."""
    depots: dict[Hashable, tuple[int, Site]] = {}
    notes: set[str] = set()
    names: Counter[str] = Counter()

    def name(entry: Entry) -> str:
        """VROOM lets vehicles share an id, as for the shifts of one driver."""
        text = f"Vehicle {entry.whole('id')}"
        if entry.description:
            text += f" ({entry.description})"
        names[text] += 1
        return text if names[text] == 1 else f"{text}, shift {names[text]}"

    def depot(site: Site) -> int | None:
        if (place := travel.place_of(site)) is None:
            return None
        return depots.setdefault(place, (first_depot + len(depots), site))[0]

    def read(entry: Entry) -> Vehicle:
        entry.check_keys(_KEYS)
        costs = entry.entry("costs") if "costs" in entry else Entry(entry.path, entry.place, {})
        costs.check_keys(("fixed", "per_hour", "per_km", "per_task_hour"))
        if costs.number("per_task_hour", 0):
            raise costs.unsupported("per_task_hour", "a cost of service time")
        opens, shift_end = entry.window("time_window")
        shift_start = max(opens, 0.0)
        breaks = _breaks(entry, shift_start, shift_end, notes)
        start, end = depot(Site(entry, "start")), depot(Site(entry, "end"))
        if start is None and end is None:
            raise entry.error("", "it has neither a start nor an end. Give one, or both.")
        return Vehicle(
            name=name(entry),
            start=start,
            end=end,
            capacity=tuple(entry.numbers("capacity")),
            shift_start=shift_start,
            shift_end=shift_end,
            max_stops=entry.number("max_tasks", math.inf),
            skills=entry.skills(),
            rest=next(iter(breaks), None),
            more_breaks=tuple(breaks[1:]),
            profile=travel.other_profile(entry),
            speed_factor=travel.speed_factor(entry),
            fixed_cost=costs.number("fixed", 0),
            **travel.prices(entry, costs)._asdict(),
        )

    fleet = tuple(map(read, vehicles))
    return fleet, [site for _, site in depots.values()], tuple(notes)


def _breaks(vehicle: Entry, shift_start: float, shift_end: float, notes: set[str]) -> list[Break]:
    """The timed breaks that give VROOM's their meaning.

    In VROOM every route takes all its breaks, in order and within the shift. Here a route needs
    none that it returns before or leaves after. The two agree once each window leaves room in the
    shift for the breaks before and after it.
    """
    entries = vehicle.entries("breaks")
    if len(entries) > MAX_BREAKS:
        raise vehicle.error("breaks", f"it is over the limit of {MAX_BREAKS} breaks.")
    breaks = []
    free_from = shift_start
    for entry in sorted(entries, key=_first_window):
        entry.check_keys(("id", "description", "time_windows", "service", "max_load"))
        if "max_load" in entry:
            raise entry.unsupported("max_load", "a limit on the load during a break")
        duration = entry.number("service", 0)
        choices = [
            Break(duration, max(opens, free_from), min(closes, shift_end - duration))
            for opens, closes in entry.windows("time_windows")
        ]
        choices = [each for each in choices if each.earliest <= each.latest]
        if not choices:
            raise entry.error("", "this break does not fit in the vehicle's time_window.")
        if len(choices) > 1:
            notes.add("A break with several windows is planned in the widest of them.")
        breaks.append(max(choices, key=lambda each: each.latest - each.earliest))
        free_from = breaks[-1].earliest + duration
    for index in reversed(range(len(breaks) - 1)):
        latest = min(breaks[index].latest, breaks[index + 1].latest - breaks[index].duration)
        breaks[index] = breaks[index]._replace(latest=latest)
    return [each for each in breaks if each.latest < math.inf]


def _first_window(entry: Entry) -> tuple[float, float]:
    """VROOM orders the breaks by it."""
    opens, closes = entry.windows("time_windows")[0]
    return max(opens, 0), closes
