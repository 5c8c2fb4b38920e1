"""What a vehicle needs at the least to serve a stop, against what it has: for many stops."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.check.bounds import DISTANCE, TIME, DirectTravel
from learnopt.problems.vrp.check.schedule import TOLERANCE
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import amount, length, moment, span


class Need(NamedTuple):
    """A vehicle cannot serve a stop for which `least` is over `limit`."""

    least: Floats
    limit: Floats | float
    sentence: Callable[[str, float, float], str]
    """From the words for the vehicles that were tried, and the two numbers of one stop."""


def is_over(least: Floats, limit: Floats | float) -> Bools:
    return np.asarray(least > limit + TOLERANCE * np.maximum(1.0, np.abs(limit)))


def all_windows(instance: VRP) -> Floats:
    """Shape (windows, stops, 2). A stop with fewer than another repeats its last."""
    most = max(map(len, instance.several_windows.values()), default=1)
    windows = np.repeat(instance.stops.windows[None], most, axis=0)
    for stop, several in instance.several_windows.items():
        windows[:, stop] = several + several[-1:] * (most - len(several))
    return windows


class Needs:
    """Of one vehicle for some stops. Every vehicle has the same needs, in the same order."""

    def __init__(
        self, travel: DirectTravel, windows: Floats, vehicle: Vehicle, stops: Ints
    ) -> None:
        self.instance, self.rules = travel.instance, travel.instance.stops
        self.travel, self.windows = travel, windows
        self.vehicle, self.stops = vehicle, stops

    def __iter__(self) -> Iterator[Need]:
        yield from map(self._room_for, range(len(self.instance.load_names)))
        yield from self._times()
        yield from self._limits()

    def _room_for(self, load: int) -> Need:
        instance, rules, stops = self.instance, self.rules, self.stops
        # Only a table's orders can be split.
        way_out = "; --split lets it go in parts" if "stops" in instance.columns else ""
        return Need(
            np.maximum(rules.deliveries[stops, load], rules.pickups[stops, load]),
            self.vehicle.capacity[load],
            lambda which, least, limit: (
                f"it needs {amount(instance, load, least)}; "
                f"the largest {which} takes {amount(instance, load, limit)}{way_out * (limit > 0)}"
            ),
        )

    def _times(self) -> Iterator[Need]:
        instance, vehicle, stops = self.instance, self.vehicle, self.stops
        windows, max_late = self.windows[:, stops], self.rules.max_late[stops]
        opens, latest = windows[..., 0], windows[..., 1] + max_late
        in_shift = (opens <= vehicle.shift_end) & (latest >= vehicle.shift_start - 1e-6)
        other_day = np.asarray(~in_shift.any(axis=0) & (vehicle.day is not None))
        yield _never(other_day, "no {} has a shift while it is open")
        outward = self.travel.between(vehicle, TIME, vehicle.start, stops)
        yield _never(np.isinf(outward), "no {} can reach it by road")
        back = self.travel.between(vehicle, TIME, vehicle.end, stops, outward=False)
        yield _never(np.isinf(back), "no {} can get back from it by road")
        arrival = self._arrival_with_goods()
        yield _never(np.isinf(arrival), "no {} can fetch its goods and bring them there")

        def closes(which: str, least: float, limit: float) -> str:
            return (
                f"it closes at {moment(instance, limit)}, and no {which} can be there before "
                f"{moment(instance, least)}"
            )

        def is_too_late(which: str, least: float, limit: float) -> str:
            return (
                f"it must begin by {moment(instance, limit)}, with the lateness allowed, and no "
                f"{which} can be there before {moment(instance, least)}"
            )

        def meets_a_break(which: str, least: float, limit: float) -> str:
            return (
                f"it must begin by {moment(instance, limit)}, and because of the driver's break "
                f"no {which} can begin before {moment(instance, least)}"
            )

        def ends_late(which: str, least: float, limit: float) -> str:
            return (
                f"no {which} can finish in time: at best at {moment(instance, least)}, for a day "
                f"that ends at {moment(instance, limit)}"
            )

        yield Need(arrival, np.where(max_late > 0, math.inf, latest[-1]), closes)
        yield Need(arrival, latest[-1], is_too_late)
        start = self._earliest_start(stops, arrival)
        yield Need(start, latest[-1], meets_a_break)
        finish = start + self.rules.service[stops] + back
        yield Need(finish, instance.hours_of(vehicle)[3], ends_late)

    def _limits(self) -> Iterator[Need]:
        instance, vehicle, stops = self.instance, self.vehicle, self.stops
        service = self.rules.service[stops]
        yield Need(
            service,
            vehicle.break_after,
            lambda which, least, limit: (
                f"it takes {span(instance, least)}, and no {which} may work for more than "
                f"{span(instance, limit)} without a break"
            ),
        )
        yield self._round_trip(DISTANCE, vehicle.max_distance, length)
        yield self._round_trip(TIME, vehicle.max_duration, span)

    def _round_trip(self, measure: int, most: float, word: Callable[[VRP, float], str]) -> Need:
        instance, vehicle, stops = self.instance, self.vehicle, self.stops
        least = self.rules.service[stops] * (measure == TIME)
        if most < math.inf:
            least = least + self.travel.between(vehicle, measure, vehicle.start, stops)
            least = least + self.travel.between(vehicle, measure, vehicle.end, stops, outward=False)
        return Need(
            least,
            most,
            lambda _, least, limit: (
                f"the trip takes {word(instance, least)} at least, and the limit is "
                f"{word(instance, limit)}"
            ),
        )

    def _arrival_with_goods(self) -> Floats:
        """By way of the stop where its goods are picked up, if it has one."""
        arrival = self._arrival(self.stops)
        has_source = self.rules.picked_up_at[self.stops] != NO_STOP
        if has_source.any():
            stops = self.stops[has_source]
            sources = self.rules.picked_up_at[stops]
            loaded = self._earliest_start(sources, self._arrival(sources))
            loaded += self.rules.service[sources]
            by_source = loaded + self.travel.pairs(self.vehicle, TIME, sources, stops)
            arrival[has_source] = np.maximum(arrival[has_source], by_source)
        return arrival

    def _arrival(self, stops: Ints) -> Floats:
        """The soonest of a first trip, and of a later one from each depot where it may reload."""
        vehicle, rules, between = self.vehicle, self.rules, self.travel.between
        leaves, release = self.instance.hours_of(vehicle)[0], rules.release[stops]
        arrival = np.maximum(leaves, release) + between(vehicle, TIME, vehicle.start, stops)
        if not vehicle.loads_at_start:
            from_depot = rules.deliveries[stops].any(axis=1) & (rules.picked_up_at[stops] < 0)
            arrival[from_depot] = math.inf
        for depot in vehicle.reload_depots:
            [to_depot] = between(vehicle, TIME, vehicle.start, np.array([depot]))
            loaded = np.maximum(leaves + to_depot + vehicle.reload_duration, release)
            arrival = np.minimum(arrival, loaded + between(vehicle, TIME, depot, stops))
        return np.asarray(arrival)

    def _earliest_start(self, stops: Ints, arrival: Floats) -> Floats:
        """In the first window that can be met, or else in the last, and clear of timed breaks."""
        windows = self.windows[:, stops]
        starts = np.maximum(arrival, windows[..., 0])
        for rest in self.vehicle.timed_breaks:
            follows_it = is_over(starts + self.rules.service[stops], rest.latest)
            after_it = np.maximum(starts, rest.earliest + rest.duration)
            starts = np.where(follows_it, after_it, starts)
        is_missed = is_over(starts, windows[..., 1] + self.rules.max_late[stops])
        return np.asarray(np.where(is_missed, starts[-1], starts).min(axis=0))


def _never(fails: Bools, sentence: str) -> Need:
    return Need(fails.astype(float), 0.0, lambda which, _, __: sentence.format(which))
