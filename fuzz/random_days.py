"""Small random days with any mix of rules."""

import math

import numpy as np

from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP, Stops
from learnopt.problems.vrp.model.travel import Profile
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

DEPOTS = 2


class Dice:
    """Each rule has its own chance, which differs from day to day."""

    def __init__(self, seed, size):
        self.rng = np.random.default_rng(seed)
        self.size = size
        self.share = self.rng.choice([0.1, 0.3, 0.5])
        self.places = np.arange(size)
        if self.rule(True, False):
            self.places = self.rng.integers(0, size, size)

    def rule(self, chosen, otherwise):
        return chosen if self.rng.random() < self.share else otherwise

    def some(self, chosen, otherwise):
        """For some of the stops."""
        return np.where(self.rng.random(self.size) < self.rule(0.5, 0), chosen, otherwise)

    def whole(self, least, most):
        return self.rng.integers(least, most, self.size).astype(float)

    def matrix(self):
        """It breaks the triangle inequality."""
        values = self.rng.integers(1, 300, (self.size, self.size)) / 10
        values = self.rule(np.minimum(values, values.T), values)
        values[self.rng.random(values.shape) < self.rule(0.1, 0)] = math.inf
        np.fill_diagonal(values, 0)
        return values[np.ix_(self.places, self.places)]


def random_day(seed, clients, vehicles=2):
    size = DEPOTS + clients
    dice = Dice(seed, size)
    rule, some, whole, rng = dice.rule, dice.some, dice.whole, dice.rng
    length = max(1.0, clients / vehicles / 2.5)
    loads = rule(2, 1)
    deliveries = rng.integers(1, 50, (size, loads)) / 10
    pickups = rng.integers(0, 50, (size, loads)) / 10 * rule(1, 0)
    sources = np.full(size, NO_STOP)
    for stop in range(DEPOTS + 1, size) if rule(True, False) else ():
        sources[stop] = rng.choice([NO_STOP, rng.integers(DEPOTS, stop)])
    for source in set(sources.tolist()) - {NO_STOP}:
        if rng.random() < 0.6:
            deliveries[source] = pickups[source] = 0

    opens = whole(0, 60 * length)
    windows = np.column_stack([some(opens, -math.inf), some(opens + 25, math.inf)])
    windows[:DEPOTS] = rule([[0, 150 * length], [5, 120 * length]], [-math.inf, math.inf])
    several = {}
    for stop in np.flatnonzero(some(True, False)[DEPOTS:]) + DEPOTS:
        times = opens[stop] + np.cumsum(rng.integers(3, 20, 2 * rng.integers(2, 4)))
        several[int(stop)] = tuple(map(tuple, times.reshape(-1, 2).tolist()))
        windows[stop] = times[0], times[-1]
    stops = Stops(
        deliveries=deliveries,
        pickups=pickups,
        picked_up_at=sources,
        windows=windows,
        service=some(whole(1, 12), 0.0),
        prizes=some(whole(0, 40), math.inf),
        priorities=some(whole(1, 4), 0.0),
        release=some(whole(0, 40 * length), 0.0),
        setup=some(whole(1, 6), 0.0),
        max_late=some(whole(1, 30), 0.0),
        late_cost=rule(np.zeros(size), whole(1, 4) / 2),
    )
    return VRP(
        Locations(Metric.MATRIX, costs=dice.matrix()),
        stops,
        tuple(_vehicle(dice, loads, length) for _ in range(vehicles)),
        ("kg", "litres")[:loads],
        other_depots=tuple(range(DEPOTS)),
        skills=rule({size - 1: frozenset({"lift"})}, {}),
        only_vehicles=rule({DEPOTS: frozenset({vehicles - 1})}, {}),
        several_windows=several,
        profiles=rule({"bike": Profile(dice.matrix(), dice.matrix())}, {}),
        durations=rule(dice.matrix(), None),
    )


def _vehicle(dice, loads, length):
    rule, rng = dice.rule, dice.rng
    timed = [Break(8.0, 20.0, 35.0), Break(8.0, 30.0, 30.0), Break(6.0)]
    rest = rule(timed[rng.integers(3)], None)
    start = rule([1, None][rng.integers(2)], 0)
    reload_at = rule([(0,), (1,), (0, 1)][rng.integers(3)], ())
    return Vehicle(
        start=start,
        end=rule([1, None][rng.integers(2)], 0),
        capacity=tuple(rng.integers(4, 14 * length, loads).astype(float)),
        shift_start=rule(10.0, 0.0),
        shift_end=rule(100.0 * length, math.inf),
        max_duration=rule(80.0 * length, math.inf),
        max_distance=rule(60.0 * length, math.inf),
        max_stops=rule(round(3 * length), math.inf),
        skills=frozenset(rule({"lift"}, ())),
        rest=rest,
        more_breaks=rule((Break(5.0, 50.0, 70.0),), ()),
        break_after=rule(40.0, 25.0) if rest and rng.random() < 0.6 else math.inf,
        max_driving=rule(22.0, math.inf) if rest else math.inf,
        fixed_cost=rule(25.0, 0.0),
        distance_cost=rule(rng.choice([0.0, 1.7]), 1.0),
        driving_cost=rule(0.6, 0.0),
        duration_cost=rule(0.4, 0.0),
        overtime_after=rule(30.0, math.inf),
        overtime_cost=0.5,
        max_trips=rule(int(rng.integers(2, 4)), None) if start is not None or reload_at else None,
        reload_duration=rule(4.0, 0.0),
        reload_at=reload_at,
        profile=rule("bike", None),
        speed_factor=rule(1.25, 1.0),
        loads_at_start=not reload_at or rng.random() < 0.8,
    )
