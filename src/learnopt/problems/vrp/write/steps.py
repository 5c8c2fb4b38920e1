"""Routes as their drivers read them: a step for each place and each break."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.check.violations import Route
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.model.wording import amount
from learnopt.problems.vrp.write.periods import (
    BREAK,
    DRIVING_AFTER,
    DRIVING_BEFORE,
    Periods,
    joined,
)

Kind = Literal["start", "stop", "break", "end"]
_KINDS: tuple[Kind, ...] = ("start", "stop", "break", "end")
_START, _STOP, _BREAK, _END = range(len(_KINDS))


class Steps(NamedTuple):
    """Route after route. NaN stands for what does not apply, such as an arrival at the start."""

    route: Ints
    kind: list[Kind]
    stop: Ints
    """NO_STOP for a break."""
    name: list[str]
    order: Ints
    """A stop's number along the route, from 1, and 0 for any other step."""
    distance: Floats
    """From the place before, as is the driving time."""
    driving: Floats
    arrival: Floats
    wait: Floats
    service_start: Floats
    departure: Floats
    loads: Floats
    """Shape (steps, loads): on leaving, or on arriving at the end."""
    to_collect: list[str]
    """What is loaded here for later stops, such as `26 kg for Bakery`."""

    @property
    def marks(self) -> list[int | str]:
        return [order or kind for order, kind in zip(self.order.tolist(), self.kind, strict=True)]

    def by_route(self) -> list[slice]:
        firsts = np.flatnonzero(np.diff(self.route, prepend=-1)).tolist()
        return [slice(*ends) for ends in pairwise([*firsts, len(self.route)])]


def or_none(values: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> list[Any]:
    """With None where a value is missing, which by default is where it is NaN."""
    cells = values.astype(object)
    cells[np.isnan(values) if missing is None else missing] = None
    return list(cells.tolist())


def steps_of(instance: VRP, routes: Sequence[Route]) -> Steps:
    """An open route has no step for the end that it lacks."""
    periods = Periods(instance, routes)
    path: list[int] = []
    for route in routes:
        vehicle = instance.vehicle(route.vehicle)
        start, end = (NO_STOP if each is None else each for each in (vehicle.start, vehicle.end))
        path += [start, *route.stops, end]
    stops, has_break = np.array(path, np.int64), periods.lengths[:, BREAK] > 0
    counts = has_break.astype(np.int64) + (stops != NO_STOP)
    place = np.repeat(np.arange(len(stops)), counts)
    breaks = (np.cumsum(counts) - counts)[has_break]
    is_end = np.roll(periods.index, -1) == 0
    kind = np.where(periods.index == 0, _START, np.where(is_end, _END, _STOP))[place]
    kind[breaks] = _BREAK

    def only(kinds: Sequence[int], values: Floats) -> Floats:
        applies = np.array([each in kinds for each in range(len(_KINDS))])[kind]
        return np.where(applies, values[place].T, np.nan).T

    arrival = only((_STOP, _END), joined(route.timetable.arrivals for route in routes))
    departure = only((_START, _STOP), periods.departure)
    arrival[breaks], departure[breaks] = (
        at[has_break, BREAK] for at in (periods.starts, periods.ends)
    )
    on_board = np.vstack([np.empty((0, len(instance.load_names))), *(r.loads for r in routes)])
    stop = np.where(kind == _BREAK, NO_STOP, stops[place])
    names = instance.labels_of(stop.tolist())
    for step, at in zip(breaks.tolist(), place[breaks].tolist(), strict=True):
        names[step] = _place_of_break(periods.lengths[at], is_end[at])
    to_collect = [""] * len(stop)
    if shipments := _shipments(instance, routes):
        for step in np.flatnonzero(kind == _STOP).tolist():
            to_collect[step] = "; ".join(
                shipments.get((periods.route[place[step]], stop[step]), ())
            )
    return Steps(
        route=periods.route[place],
        kind=list(map(_KINDS.__getitem__, kind.tolist())),
        stop=stop,
        name=names,
        order=np.where(kind == _STOP, periods.index[place], 0),
        distance=only((_STOP, _END), joined([0.0, *route.legs] for route in routes)),
        driving=only((_STOP, _END), periods.driving),
        arrival=arrival,
        wait=only((_STOP, _END), periods.spent("waiting")),
        service_start=only((_STOP,), periods.service_start),
        departure=departure,
        loads=only((_START, _STOP, _END), on_board[np.cumsum(~is_end) - 1]),
        to_collect=to_collect,
    )


def _shipments(instance: VRP, routes: Sequence[Route]) -> dict[tuple[int, int], list[str]]:
    """By the route and the stop where each is loaded."""
    rules, found = instance.stops, defaultdict(list)
    for position, route in enumerate(routes if (rules.picked_up_at != NO_STOP).any() else ()):
        for stop, source in zip(route.stops, rules.picked_up_at[route.stops].tolist(), strict=True):
            if source != NO_STOP:
                sizes = enumerate(rules.deliveries[stop].tolist())
                goods = " and ".join(amount(instance, load, size) for load, size in sizes if size)
                (name,) = instance.labels_of([stop])
                found[position, source].append(f"{goods or 'the order'} for {name}")
    return found


def _place_of_break(lengths: Floats, is_end: bool) -> str:
    if not lengths[DRIVING_BEFORE]:
        return "Break, before driving on"
    if lengths[DRIVING_AFTER]:
        return "Break, on the road"
    return "Break, on arriving at the " + ("end" if is_end else "next stop")
