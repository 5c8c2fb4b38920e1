"""Generated days in waves, each made of the customers of a generated town."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learnopt.core.arrays import Ints
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.waves.schedule import Waves

_OPENING, _CLOSING = 8 * 60, 17 * 60


class Day(NamedTuple):
    """Or several days, where the waves are daily."""

    instance: VRP
    waves: Waves


def grocers_day(town: VRP, size: int, every: float, rng: Generator) -> Day:
    """Orders come from one wave before the first window opens, to one before the last does.

    Each takes its place, window, load and service from four customers, and is one that a vehicle
    of its own could still serve. There is a vehicle for each. The town's depot is its first stop.
    """
    rules, customers = town.stops, town.clients
    opens = rules.windows[customers, 0]
    first, last = (max(0, time // every - 1) for time in (opens.min(), opens.max()))
    place, window, load, service = rng.choice(customers, (4, 20 * size))
    release = every * rng.integers(first, max(last, first + 1), len(place), endpoint=True)
    _, there = town.legs(np.array(0), place)
    _, back = town.legs(place, np.array(0))
    start = np.maximum(release + there, rules.windows[window, 0])
    is_back = start + rules.service[service] + back <= rules.windows[0, 1]
    kept = np.flatnonzero((start <= rules.windows[window, 1]) & is_back)[:size]
    kept = kept[np.argsort(release[kept], kind="stable")]
    day = _at(town, place[kept], (replace(town.fleet[0], count=len(kept)),))
    day.stops.windows[1:] = rules.windows[window[kept]]
    day.stops.deliveries[1:] = rules.deliveries[load[kept]]
    day.stops.service[1:] = rules.service[service[kept]]
    day.stops.release[1:] = release[kept]
    return Day(day, Waves(every, float(release[kept].max())))


def wholesalers_days(
    town: VRP, orders_a_day: int, days: int, vans: int, use: float, rng: Generator
) -> Day:
    """A wave each morning. An order is due on the day that it is known, or up to four days later.

    On average the orders fill the share `use` of the vans. The town's times are in seconds.
    """
    counts = rng.poisson(orders_a_day, days)
    release = np.repeat(np.arange(days), counts)
    due = np.minimum(days - 1, release + rng.integers(0, 5, len(release)))
    place = rng.choice(town.clients, len(release))
    usual = town.stops.deliveries[town.clients]
    capacity = float(max(usual.max(), np.ceil(usual.mean() * orders_a_day / vans / use)))
    fleet = tuple(
        Vehicle(
            count=vans,
            capacity=(capacity,),
            shift_start=day * MINUTES_A_DAY + _OPENING,
            shift_end=day * MINUTES_A_DAY + _CLOSING,
            day=day,
        )
        for day in range(days)
    )
    instance = replace(_at(town, place, fleet), clock=True, pace=1 / 60)
    stops = instance.stops
    stops.windows[0] = -np.inf, np.inf
    stops.windows[1:] = np.column_stack([release, due]) * MINUTES_A_DAY + [_OPENING, _CLOSING]
    stops.deliveries[1:] = town.stops.deliveries[rng.choice(town.clients, len(place))]
    stops.service[1:] = town.stops.service[place] / 60
    stops.release[1:] = release * MINUTES_A_DAY + _OPENING
    return Day(instance, Waves(MINUTES_A_DAY))


def _at(town: VRP, places: Ints, fleet: tuple[Vehicle, ...]) -> VRP:
    day = with_rows(town, np.append(0, places), fleet)
    return replace(day, locations=replace(day.locations, labels=None, name="waves"))
