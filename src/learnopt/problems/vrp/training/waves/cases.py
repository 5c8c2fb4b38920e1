"""The days to learn from: generated ones of many kinds, or a user's own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learnopt.core.errors import InputError
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.generator import generate
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.problems.vrp.model.wording import has_several_dates
from learnopt.problems.vrp.waves.days import Day, grocers_day, wholesalers_days
from learnopt.problems.vrp.waves.history import History
from learnopt.problems.vrp.waves.replay import Replay
from learnopt.problems.vrp.waves.schedule import Waves
from learnopt.problems.vrp.waves.wave import known_from, orders_of

_HOUR = 3600
_PAST_DAYS = 6
_KINDS = {"grocer": 0.7, "grocer with few vans": 0.1, "wholesaler": 0.2}


class Case(NamedTuple):
    day: Day
    history: History | None


def generated_case(seed: int, size: int, single_trips: bool = False) -> Case:
    """Most have a history. With `single_trips`, no vehicle has to go out twice."""
    rng = np.random.default_rng([seed, 1])
    kind = rng.choice(list(_KINDS), p=list(_KINDS.values()))
    share = rng.uniform(0.1, 0.5) if rng.random() < 0.2 else rng.uniform(0.6, 1.3)
    orders = max(10, round(size * share))
    town = generate(max(20, round(size * rng.uniform(0.4, 1))), rng, "roads")
    # Some towns are larger, and in some the way between neighbours is long beside the way out.
    legs = np.asarray(town.locations.costs)
    legs[:] = legs.max() * rng.uniform(0.8, 1.5) * (legs / legs.max()) ** rng.uniform(0.65, 1)
    make = _wholesaler(town, orders, rng) if kind == "wholesaler" else _grocer(town, orders, rng)
    day = make()
    if kind == "grocer with few vans" and not single_trips:
        day = _with_few_vans(day, rng)
    has_history = rng.random() < 0.6
    past = [make().instance for _ in range(_PAST_DAYS if has_history else 0)]
    return Case(day, History.of(past, rng) if past else None)


def _grocer(town: VRP, orders: int, rng: Generator) -> Callable[[], Day]:
    """Slots are as the town has them, or of several lengths that begin at any half hour.

    Or there are none, and each order is promised within some hours.
    """
    every = _HOUR * rng.choice([0.5, 1, 2], p=[0.1, 0.75, 0.15])
    windows, count = town.stops.windows, len(town.clients)
    if rng.random() < 0.6:
        lengths = _HOUR * rng.choice([1, 2, 3, 4, 6], count, p=rng.dirichlet([1, 3, 1, 1, 1]))
        first, last = rng.uniform(1, 2.5), rng.uniform(6, 9)
        opens = _HOUR / 2 * np.rint(2 * rng.uniform(first, last, count))
        windows[1:] = np.column_stack([opens, opens + lengths])
        windows[0, 1] = _HOUR * (last + rng.uniform(3, 5))
    has_last_wave = rng.random() < 0.7
    promise = _HOUR * rng.uniform(3, 6) if rng.random() < 0.12 else None

    def make() -> Day:
        day = grocers_day(town, orders, every, rng)
        if promise is not None:
            stops = day.instance.stops
            stops.windows[1:] = stops.release[1:, None] + [0, promise]
        return day if has_last_wave else day._replace(waves=Waves(every))

    return make


def _with_few_vans(day: Day, rng: Generator) -> Day:
    [van] = day.instance.fleet
    loads = day.instance.stops.deliveries.sum() / van.capacity[0]
    fleet = (replace(van, count=max(2, round(loads * rng.uniform(1.2, 2.5)))),)
    return day._replace(instance=replace(day.instance, fleet=fleet))


def _wholesaler(town: VRP, orders: int, rng: Generator) -> Callable[[], Day]:
    days, use = int(rng.integers(6, 11)), rng.uniform(0.4, 0.9)
    orders_a_day = max(2, orders // days)
    vans = max(1, round(orders_a_day / use / rng.uniform(7, 20)))
    return lambda: wholesalers_days(town, orders_a_day, days, vans, use, rng)


def past_days(instances: Sequence[VRP], every: object, until: object) -> list[VRP]:
    """A sheet of many dates is cut into its days or, where waves are daily, into its weeks."""
    days = []
    for instance in instances:
        check_instance(instance)
        waves = Waves.of(instance, every, until)
        if instance.now is not None:
            raise InputError("--now does not apply to training: past days are replayed whole.")
        if not instance.stops.release.any():
            raise InputError(
                f"{instance.name}: its orders have no release. Training needs a column `release`, "
                "with the time at which each order became known."
            )
        parts = _cut(instance, waves) if has_several_dates(instance) else [instance]
        several = [part for part in parts if len(np.unique(Replay(part, waves).known_at)) > 1]
        if not several:
            raise InputError(
                f"{instance.name}: all its orders are known at one wave, so there is nothing to "
                "learn from. Training needs releases over several waves, or a shorter --every."
            )
        days += several
    return days


def _cut(instance: VRP, waves: Waves) -> Iterator[VRP]:
    span = MINUTES_A_DAY if waves.every < MINUTES_A_DAY else 7 * waves.every
    orders = orders_of(instance)
    periods = known_from(instance)[orders] // span
    for period in np.unique(periods):
        own = orders[periods == period]
        sources = instance.stops.picked_up_at[own]
        rows = [np.flatnonzero(instance.is_depot), own, sources[sources >= 0]]
        yield with_rows(instance, np.unique(np.concatenate(rows)))
