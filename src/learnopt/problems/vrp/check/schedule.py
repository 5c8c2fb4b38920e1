"""When a route leaves, serves each stop and takes its break, worked out step by step."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnopt.problems.vrp.model.fleet import Break

TOLERANCE = 1e-11
"""The share by which a sum of decimals may pass its limit, since floats round."""


class Place(NamedTuple):
    """The start, a stop or the end of a route, with the drive that leads to it."""

    driving: float
    opens: float
    closes: float
    service: float


class Timetable(NamedTuple):
    """Times for each place of a route, from its start to its end."""

    arrivals: list[float]
    starts: list[float]
    """When service begins. The first is the departure, and the last is the return."""
    break_start: float | None
    break_before: int | None
    """The place that the vehicle serves next after its break."""
    lateness: float
    """In all, of the places and the break. It is 0 if every window is kept."""

    @property
    def duration(self) -> float:
        return self.starts[-1] - self.starts[0]


def excess(amount: float, limit: float) -> float:
    """By how much an amount passes its limit, if by more than rounding."""
    return amount - limit if amount > limit + TOLERANCE * max(1.0, abs(limit)) else 0.0


def best_timetable(places: Sequence[Place], rest: Break | None = None) -> Timetable:
    """The least late, then the shortest, then the earliest. It avoids a break on the road."""
    if rest is None:
        return _shortest(places, None, 0)

    def rank(option: Timetable) -> tuple[float, float, bool, float]:
        leg, began = option.break_before, option.break_start
        on_the_road = leg is not None and began not in (
            option.starts[leg - 1] + places[leg - 1].service,
            max(option.arrivals[leg], rest.earliest),
        )
        return round(option.lateness, 9), round(option.duration, 9), on_the_road, option.starts[0]

    return min(_options(places, rest), key=rank)


def _options(places: Sequence[Place], rest: Break) -> Iterator[Timetable]:
    plain = _shortest(places, None, 0)
    if not excess(plain.starts[-1], rest.latest):
        yield plain
    leaving_after = places[0]._replace(opens=max(places[0].opens, rest.latest))
    yield _shortest([leaving_after, *places[1:]], None, 0)
    # Back just in time to need none, by leaving earlier than the shortest day would.
    home_before = places[-1]._replace(closes=min(places[-1].closes, rest.latest))
    if not (early := _shortest([*places[:-1], home_before], None, 0)).lateness:
        yield early
    for place in range(1, len(places)):
        yield _shortest(places, rest, place)


def _shortest(places: Sequence[Place], rest: Break | None, break_before: int) -> Timetable:
    """Leave as much later than the earliest as saves waiting and makes nothing late."""
    first = _follow(places, places[0].opens, rest, break_before)
    waited, slack = 0.0, places[0].closes - places[0].opens
    left = first.starts[0] + places[0].service
    for index in range(1, len(places)):
        (busy, _, closes, service), start = places[index], first.starts[index]
        if rest is not None and index == break_before:
            slack, busy = min(slack, waited + rest.latest - left), busy + rest.duration
        waited += start - left - busy
        if waited + closes - start < slack:
            slack = waited + closes - start
        left = start + service
    delay = min(waited, slack)
    if not delay > TOLERANCE * abs(first.starts[-1]):
        return first
    return _follow(places, places[0].opens + delay, rest, break_before)


def _follow(
    places: Sequence[Place], departure: float, rest: Break | None, break_before: int
) -> Timetable:
    arrivals, starts, began = [departure], [departure], None
    lateness, left = excess(departure, places[0].closes), departure + places[0].service
    for index in range(1, len(places)):
        driving, opens, closes, service = places[index]
        arrival = ready = left + driving
        if rest is not None and index == break_before:
            # At the stop just served, or else at the next, or else on the road between them.
            began = left if left >= rest.earliest else max(arrival, rest.earliest)
            began = rest.earliest if left < rest.earliest and began > rest.latest else began
            lateness += excess(began, rest.latest)
            ready = max(arrival, rest.earliest) + rest.duration
            arrival += rest.duration if began < arrival else 0
        arrivals.append(arrival)
        starts.append(start := opens if opens > ready else ready)
        if not start < closes:
            lateness += excess(start, closes) if start < math.inf else math.inf
        left = start + service
    return Timetable(arrivals, starts, began, None if rest is None else break_before, lateness)
