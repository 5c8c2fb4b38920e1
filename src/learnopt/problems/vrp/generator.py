"""Random fleets' days, of the kinds that the field measures on. The first stop is the depot."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError, check_choice
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP, Rounding
from learnopt.problems.vrp.model.stops import Stops
from learnopt.problems.vrp.model.validity import MAX_STOPS
from learnopt.problems.vrp.waves.days import Day, grocers_day
from learnopt.routing import shapes
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric

_LARGEST_MATRIX = 5000
_HOUR = 3600


def _uniform(size: int, rng: Generator) -> VRP:
    """As in Nazari et al. and Kool et al., and for larger sizes as in the papers since."""
    capacity = np.interp(size, [10, 20, 50, 100, 200, 500, 1000], [20, 30, 40, 50, 80, 100, 250])
    locations = Locations(Metric.EXACT, shapes.uniform(size + 1, rng), name="uniform")
    return _instance(locations, rng.integers(1, 10, size).astype(float), round(capacity))


def _clustered(size: int, rng: Generator) -> VRP:
    """Varied as Uchoa et al. vary theirs: the depot's place, the demands and the routes' length."""
    points = _map(size, rng, side=1000 * max(1, np.sqrt(size / 1000)))
    demands = _demands(points[1:], rng)
    # Towns of many thousand stops have routes of a hundred and more, as well as short ones.
    per_route = rng.triangular(3, 6, 25) if size <= 1000 else _log_uniform(rng, 5, 200)
    capacity = max(demands.max(), np.ceil(per_route * demands.mean()))
    locations = Locations(Metric.EXACT, points, name="clustered")
    return _instance(locations, demands, capacity, rounding="nearest")


def _windows(size: int, rng: Generator) -> VRP:
    """In the manner of Solomon: short or long routes, and narrow or wide windows at some stops."""
    side = 16 * np.sqrt(max(size, 40))
    points = _map(size, rng, side)
    demands = np.clip(np.rint(rng.gamma(3, 6, size)), 1, 50)
    long_routes, service = rng.random() < 0.5, rng.choice([10, 10, 90])
    per_route = rng.uniform(30, 55) if long_routes else rng.uniform(8, 14)
    away = np.ceil(np.hypot(*(points[1:] - points[0]).T))
    horizon = np.ceil(2 * away.max() + per_route * (service + rng.uniform(15, 90)))
    centres = rng.uniform(away, horizon - away - service)
    widths = horizon * _log_uniform(rng, 0.005, 0.25) * rng.uniform(1 - rng.random() / 2, 1, size)
    opens = np.maximum(0, np.floor(centres - widths / 2))
    closes = np.minimum(np.ceil(centres + widths / 2), horizon - away - service)
    windows = np.column_stack([opens, closes])
    windows[rng.random(size) < rng.choice([0, 0, 0.25, 0.5, 0.75])] = 0, horizon
    capacity = max(50, np.ceil(per_route * demands.mean()))
    instance = _instance(Locations(Metric.EXACT, points, name="windows"), demands, capacity)
    instance.stops.windows[:] = np.vstack([[0, horizon], windows])
    instance.stops.service[1:] = service
    return instance


def _roads(size: int, rng: Generator) -> VRP:
    """A grocer's day in seconds: driving times, and slots of one or two hours or a whole shift."""
    if size > _LARGEST_MATRIX:
        raise InputError(f"The shape roads is a matrix: its --size is at most {_LARGEST_MATRIX}.")
    points, times = shapes.roads(size + 1, rng)
    # No stop is more than an hour and a half from the depot.
    # Every leg differs a little by direction, even where no street is one-way.
    times *= rng.uniform(0.95, 1.05, times.shape)
    farthest = max(times[0].max(), times[:, 0].max(), 1)
    times = np.ceil(times * (rng.uniform(0.6, 1.5) * _HOUR / farthest))
    demands = np.clip(np.rint(rng.gamma(2.5, rng.uniform(3, 5), size)), 1, 60)
    service = 60 * np.rint(rng.uniform(3, 7) + demands * rng.uniform(0.15, 0.4))
    hours = int(rng.choice([6, 7, 8, 13]))
    lengths = rng.choice([1, 2, hours], size, p=rng.dirichlet([3, 4, 1]))
    opens = _HOUR * (1 + rng.integers(hours - lengths + 1))
    windows = np.column_stack([opens, opens + _HOUR * lengths])
    capacity = max(60, np.ceil(rng.uniform(10, 22) * demands.mean()))
    locations = Locations(Metric.MATRIX, np.rint(10_000 * points), times, name="roads")
    instance = _instance(locations, demands, capacity)
    instance.stops.windows[:] = np.vstack([[0, (hours + 3.5) * _HOUR], windows])
    instance.stops.service[1:] = service
    return instance


def waves_day(size: int, rng: Generator) -> Day:
    """A grocer's orders in seconds, as they come in, with a wave each hour."""
    if size > _LARGEST_MATRIX:
        raise InputError(f"The shape waves is a matrix: its --size is at most {_LARGEST_MATRIX}.")
    return grocers_day(_roads(int(np.clip(size // 2, 20, 500)), rng), size, _HOUR, rng)


def _map(size: int, rng: Generator, side: float) -> Floats:
    """Whole coordinates, in towns or scattered. The depot is central, in a corner or anywhere."""
    scattered = int(size * rng.choice([0, 0.5, 1]))
    stops = np.vstack([shapes.uniform(scattered, rng), shapes.clustered(size - scattered, rng)])
    depot = [np.full(2, 0.5), np.zeros(2), rng.random(2)][rng.integers(3)]
    points = np.vstack([depot, rng.permutation(stops)])
    return np.asarray(np.rint((points - points.min(axis=0)) * side))


def _demands(points: Floats, rng: Generator) -> Floats:
    """All 1; small or large, alike or not; large in two quadrants; or many small and few large."""
    size = len(points)
    ranges = [(1, 1), (1, 10), (5, 10), (1, 100), (50, 100)]
    law = rng.integers(len(ranges) + 2)
    if law < len(ranges):
        return rng.integers(*ranges[law], size, endpoint=True).astype(float)
    if law == len(ranges):
        large, small = np.equal(*(points > np.median(points, axis=0)).T), 50
    else:
        large, small = rng.random(size) > rng.uniform(0.7, 0.95), 10
    demands = np.where(large, rng.integers(51, 101, size), rng.integers(1, small + 1, size))
    return demands.astype(float)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _instance(
    locations: Locations, demands: Floats, capacity: float, rounding: Rounding = "none"
) -> VRP:
    """There is a vehicle for each stop, so every stop can be served."""
    stops = Stops.without_rules(locations.size, 1)
    stops.deliveries[1:, 0] = demands
    fleet = (Vehicle(count=len(demands), capacity=(float(capacity),)),)
    return VRP(locations, stops, fleet, load_names=("demand",), rounding=rounding)


_SHAPES: dict[str, Callable[[int, Generator], VRP]] = {
    "uniform": _uniform,
    "clustered": _clustered,
    "windows": _windows,
    "roads": _roads,
    "waves": lambda size, rng: waves_day(size, rng).instance,
}
SHAPES = tuple(_SHAPES)


def generate(size: int, rng: Generator, shape: str = "uniform") -> VRP:
    """An instance with `size` stops besides its depot."""
    check_choice("shape", shape, SHAPES)
    if not 0 < size < MAX_STOPS:
        raise InputError(f"A fleet's --size is from 1 to {MAX_STOPS - 1:,}, not {size:,}.")
    return _SHAPES[shape](size, rng)
