"""How the time to a checked plan grows with the day, for hard shapes, and with idle limits.

python benchmarks/growth.py
"""

import math
import time
from dataclasses import replace

import numpy as np

import learnopt
from learnopt import VRP, Break, Vehicle

TIME_LIMIT = 0.3


def day(size, vehicles, **rules):
    rng = np.random.default_rng(size)
    demand = np.append(0, rng.integers(1, 10, size))
    given = {"demand": demand, "speed": 40, **rules}
    return VRP.from_arrays(rng.uniform(0, 30, (size + 1, 2)), vehicles=vehicles, **given)


def pairs(size, vehicles=None):
    sources = np.full(size + 1, -1)
    sources[2::2] = np.arange(1, size, 2)
    fleet = [Vehicle(count=vehicles or size // 20, capacity=(30,))]
    return day(size, fleet, picked_up_at=sources, demand=5 * (sources >= 0))


def pairs_on_two_vehicles(size):
    return pairs(size, vehicles=2)


def different_vehicles(size):
    fleet = [Vehicle(capacity=(20 + n / 100,), shift_end=400 + n / 10) for n in range(size // 20)]
    return day(size, fleet, service=[0] + [10] * size)


def own_skills(size):
    fleet = [Vehicle(capacity=(math.inf,), skills=frozenset({str(n)})) for n in range(500)]
    skills = {stop: frozenset({str(stop % 500)}) for stop in range(1, size + 1)}
    return replace(day(size, fleet), skills=skills)


def two_vehicles(size):
    return day(size, [Vehicle(count=2, capacity=(100,), shift_end=480)], service=[0] + [5] * size)


def one_route_with_a_break(size):
    return day(size, [Vehicle(capacity=(math.inf,), rest=Break(30, 200, 300))])


SHAPES = {
    pairs: 1000,
    pairs_on_two_vehicles: 1000,
    different_vehicles: 1000,
    own_skills: 1000,
    two_vehicles: 1000,
    one_route_with_a_break: 200,
}


def idle_limits():
    """The CPU time of one search, with limits that never bind over that without them."""
    plain = Vehicle(count=100, capacity=(60,))
    fleets = {"none": plain}
    fleets["max_distance"] = replace(plain, max_distance=5000)
    fleets["max_duration"] = replace(plain, max_duration=1e6)
    seconds = dict.fromkeys(fleets, math.inf)
    for name in [*fleets] * 4:
        instance, started = day(500, [fleets[name]]), time.process_time()
        learnopt.solve(instance, iterations=200_000)
        seconds[name] = min(seconds[name], time.process_time() - started)
    print(*(f"{name}: {each / seconds['none']:.2f}" for name, each in seconds.items()), sep=", ")


if __name__ == "__main__":
    idle_limits()
    for shape, size in SHAPES.items():
        learnopt.solve(shape(40), iterations=10)
        figures = []
        for stops in (size, 10 * size):
            instance, started = shape(stops), time.perf_counter()
            result = learnopt.solve(instance, time_limit=TIME_LIMIT)
            seconds = time.perf_counter() - started
            figures.append(f"{stops:,} stops {seconds:.2f} s, {len(result.unserved):,} left out")
        print(f"{shape.__name__:24}", "; ".join(figures), flush=True)
