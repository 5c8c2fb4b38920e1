"""What a policy sees of each open order. No feature has a unit, so one policy suits any town.

Costs are measured against the usual trip to one order alone, and times against the time between
waves or the time of that trip.
"""

import math
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.waves.history import History, day_length, plane
from learnopt.problems.vrp.waves.schedule import leg
from learnopt.problems.vrp.waves.wave import Wave

FEATURES = (
    *("trip", "load", "usual_load", "share_of_trip", "service", "usual_service", "wave_length"),
    *("urgency", "next_is_last", "slack", "opens_in", "window", "day_ending", "must_go"),
    *("nearest", "three_nearest", "eight_nearest", "nearest_leaving", "waiting_as_long"),
    *("coming_close", "coming_near", "coming_around", "coming_next", "has_history"),
    *("fleet_use_now", "fleet_use_later"),
)
_MOST_PAIRS = 60_000
"""Of an order and another that it is compared with. Beyond it, the others are a sample."""
_MOST_WAVES = 8
_RADII = (0.05, 0.15, 0.45)
"""Of the neighbourhoods in which coming orders are counted, as shares of the usual way out."""
_WAITING_WEIGHT = 0.2
_FAR = 2.0


class Observation(NamedTuple):
    features: Floats
    """Shape (orders, features)."""
    unit: float
    """The cost that prices are multiples of: a tenth of the usual trip."""
    own_costs: Floats
    """What serving each order costs at any wave. A price is on top of it."""


def observe(wave: Wave, history: History | None) -> Observation:
    """The wave must have orders, and a vehicle."""
    view = _View(wave)
    columns = {**view.own(), **view.times(), **view.neighbours(), **view.coming(history)}
    columns |= view.fleet_use(columns["load"], columns["coming_next"])
    features = np.empty((len(wave.orders), len(FEATURES)), np.float32)
    for index, name in enumerate(FEATURES):
        features[:, index] = columns[name]
    features = np.clip(np.nan_to_num(features), -10, 10)
    return Observation(features, view.usual_trip / 10, view.vehicle.duration_cost * view.service)


def _usual(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if finite.any() else 1.0


class _View:
    """Costs and times are those of the commonest kind of vehicle."""

    def __init__(self, wave: Wave) -> None:
        instance, orders = wave.instance, wave.orders
        self.wave, self.every = wave, wave.waves.every
        commonest = max(wave.at_hand or wave.fleet, key=lambda kind: len(kind.positions))
        self.vehicle: Vehicle = commonest.vehicle
        start = self.vehicle.start if self.vehicle.loads_at_start else self.vehicle.base
        self.depot = start if start is not None else self.vehicle.end
        if self.depot is None:
            self.depot = int(orders[0])
        there, self.outward = self._leg(self.depot, orders)
        back, homeward = self._leg(orders, self.depot)
        self.trips = there + back + self.vehicle.fixed_cost
        self.usual_trip, self.usual_way = _usual(self.trips), _usual(there)
        self.usual_time = _usual(self.outward + homeward)
        self.service = instance.stops.setup[orders] + instance.stops.service[orders]
        self.waves_left = np.clip((wave.latest - wave.now) / self.every, 1, _MOST_WAVES)
        opens, closes = instance.stops.windows[orders].T
        self.opens = np.maximum(opens, wave.now + self.outward)
        self.closes = np.minimum(closes, wave.leave_by + self.outward)
        step = math.ceil(len(orders) ** 2 / _MOST_PAIRS)
        self.others = np.arange(0, len(orders), step)
        self.costs, self.driving = self._leg(orders[self.others], orders[:, None])

    def _leg(self, origins: Ints | int, destinations: Ints | int) -> tuple[Floats, Floats]:
        """The cost and the time."""
        vehicle = self.vehicle
        distance, time = leg(self.wave.instance, vehicle, origins, destinations)
        with np.errstate(invalid="ignore"):
            cost = vehicle.distance_cost * distance
            if per_time := vehicle.driving_cost + vehicle.duration_cost:
                cost = cost + per_time * time
        return cost, time

    def own(self) -> dict[str, Floats | float]:
        rules, orders = self.wave.instance.stops, self.wave.orders
        loads = np.maximum(rules.deliveries[orders], rules.pickups[orders])
        shares = (loads / np.maximum(1e-9, self.vehicle.capacity)).max(axis=1, initial=0)
        shares = np.clip(np.maximum(shares, 1 / max(1, self.vehicle.max_stops)), 0.005, 1)
        trips, service = self.trips / self.usual_trip, self.service / self.usual_time
        return {
            "trip": np.log(0.05 + trips),
            "load": np.log(shares),
            "usual_load": np.log(shares.mean()),
            "share_of_trip": np.log(0.02 + trips * shares),
            "service": np.log(0.02 + service),
            "usual_service": np.log(0.02 + service.mean()),
            "wave_length": np.log(min(self.every / self.usual_time, 6)),
        }

    def times(self) -> dict[str, Floats | float]:
        wave = self.wave
        slack = (wave.leave_by - wave.now - self.every) / self.usual_time
        opens_in = (self.opens - self.outward - wave.now) / self.every
        window = np.nan_to_num(self.closes - self.opens) / max(self.usual_time, self.every)
        last = min(wave.waves.until, max(kind.vehicle.shift_end for kind in wave.fleet))
        return {
            "urgency": 1 / self.waves_left,
            "next_is_last": self.waves_left < 1.5,
            "slack": np.log1p(np.clip(slack, 0, 8)),
            "opens_in": np.log1p(np.clip(opens_in, 0, _MOST_WAVES)),
            "window": np.log1p(np.clip(window, 0, 8)),
            "day_ending": self.every / max(self.every, last - wave.now),
            "must_go": 1 - wave.may_wait.mean(),
        }

    def neighbours(self) -> dict[str, Floats | float]:
        """An order is near if it is cheap to reach, and can be served at about the same time."""
        wave, others = self.wave, self.others
        closes = np.maximum(self.closes, self.opens)
        apart = np.maximum(
            self.opens[:, None] - closes[others], self.opens[others] - closes[:, None]
        )
        waiting = np.maximum(0, apart - self.driving) / min(self.usual_time / 2, self.every)
        gaps = np.fmin(_FAR, self.costs / self.usual_way + _WAITING_WEIGHT * waiting)
        gaps[others, np.arange(len(others))] = _FAR
        staying = np.full((len(gaps), 8), _FAR)
        nearest = np.sort(gaps[:, wave.may_wait[others]], axis=1)[:, :8]
        staying[:, : nearest.shape[1]] = nearest
        as_long = np.where(wave.latest[others] >= wave.latest[:, None], gaps, _FAR)
        leaving = gaps[:, ~wave.may_wait[others]].min(axis=1, initial=_FAR)
        return {
            "nearest": np.log(0.02 + staying[:, 0]),
            "three_nearest": np.log(0.02 + staying[:, :3].mean(axis=1)),
            "eight_nearest": np.log(0.02 + staying.mean(axis=1)),
            "nearest_leaving": np.log(0.02 + leaving),
            "waiting_as_long": np.log(0.02 + as_long.min(axis=1)),
        }

    def coming(self, history: History | None) -> dict[str, Floats | float]:
        """How many orders can be expected around each, for as long as it can wait."""
        wave, points = self.wave, plane(self.wave.instance)
        has_history = history is not None and points is not None
        if history is not None and points is not None:
            squares, counts, next_wave = self._past_orders(history, points)
        else:
            # The open orders stand in, as if each wave brought as many as the last.
            is_new = wave.instance.stops.release[wave.orders] > wave.now - self.every
            next_wave = float(is_new.sum() or len(is_new) / 2)
            squares = np.fmin(100, self.costs / self.usual_way).astype(np.float32) ** 2
            squares[self.others, np.arange(len(self.others))] = 1e4
            counts = self.waves_left[:, None].astype(np.float32) * next_wave / len(self.others)
        close, near, around = (
            np.log(0.1 + (counts / (1 + squares / radius**2) ** 2).sum(axis=1)) for radius in _RADII
        )
        return {
            "coming_close": close,
            "coming_near": near,
            "coming_around": around,
            "coming_next": min(3.0, next_wave / len(wave.orders)),
            "has_history": has_history,
        }

    def _past_orders(self, history: History, points: Floats) -> tuple[Floats, Floats, float]:
        """The square of the way from each order to each past one, how many are to come there, and
        how many are to come in all by the next wave."""
        wave, period = self.wave, day_length(self.wave.instance)
        steps = np.arange(1, _MOST_WAVES + 1)
        expected = history.expected(period, wave.now, wave.now + self.every * steps)
        ahead = np.flatnonzero(expected[round(self.waves_left.max()) - 1])
        sample = ahead[: max(64, 2 * _MOST_PAIRS // len(wave.orders))]
        counts = (expected[:, sample] * (len(ahead) / max(1, len(sample)))).astype(np.float32)
        own = points[wave.orders] - points[self.depot]
        usual = _usual(np.hypot(*own.T))
        past = ((history.points[sample] - points[self.depot]) / usual).astype(np.float32)
        own = (own / usual).astype(np.float32)
        squares = (own[:, :1] - past[:, 0]) ** 2 + (own[:, 1:] - past[:, 1]) ** 2
        return squares, counts[np.rint(self.waves_left).astype(int) - 1], float(expected[0].sum())

    def fleet_use(self, load: Floats | float, coming: Floats | float) -> dict[str, Floats | float]:
        """The loads that are open now, and due by each order's last wave, over the fleet's room."""
        wave, shares = self.wave, np.exp(load) * np.ones(len(self.wave.orders))
        if wave.is_unlimited:
            return {"fleet_use_now": 0.0, "fleet_use_later": 0.0}
        room_now = sum(len(positions) * vehicle.trips for vehicle, positions in wave.at_hand)
        steps = np.arange(1, _MOST_WAVES + 1)
        room = np.zeros(_MOST_WAVES)
        for vehicle, positions in wave.fleet:
            has_begun = vehicle.shift_start < wave.now + self.every * (steps + 1)
            room += len(positions) * vehicle.trips * has_begun
        due = np.array([shares[self.waves_left < step + 0.5].sum() for step in steps])
        due = due + shares.sum() * coming * steps / 2
        use = np.minimum(3, due / np.maximum(1, room))
        return {
            "fleet_use_now": min(3.0, shares.sum() / max(1, room_now)),
            "fleet_use_later": use[np.rint(self.waves_left).astype(int) - 1],
        }
