"""The default method: a plan by savings, improved by ruin and recreate."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.vrp.check.reasons import unservable
from learnopt.problems.vrp.guide.scores import guided
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Routes
from learnopt.problems.vrp.search.balance import balanced
from learnopt.problems.vrp.search.epochs import Limits
from learnopt.problems.vrp.search.neighbours import find_neighbours
from learnopt.problems.vrp.search.prepare import Prepared, prepare
from learnopt.problems.vrp.search.run import Annealer
from learnopt.problems.vrp.search.schedule import schedule_for
from learnopt.problems.vrp.search.solution import Solution
from learnopt.problems.vrp.search.start import fit_to_fleet, savings_plan
from learnopt.problems.vrp.search.tuning import TINY, default_iterations

_GUIDES_SHARE = 0.25
"""Of a time limit. After it, the search goes on without the guide."""
_MOVING_COST = 1.0
"""For a stop that leaves its vehicle of --initial, in usual costs of a leg."""


class Found(NamedTuple):
    plan: Routes
    unbalanced_cost: float | None = None
    """With balance, the objective of the plan that was found without it."""
    guided: bool = False


def savings(instance: VRP) -> Routes:
    return search_plan(instance, Budget(), iterations=0).plan


def search_plan(
    instance: VRP,
    budget: Budget,
    *,
    iterations: int | None = None,
    seed: int = 0,
    threads: int = 1,
    guide: Model | None = None,
    initial: Routes | None = None,
    balance: str | None = None,
) -> Found:
    """A plan that keeps every rule. It leaves out the stops for which it finds no place."""
    if not len(instance.clients):
        return Found({})
    if iterations is None and budget.time_limit is None:
        iterations = default_iterations(instance)
    neighbours = find_neighbours(instance)
    if guide is not None and len(instance.clients) >= TINY:
        neighbours = guided(
            instance, neighbours, guide, budget.part(_GUIDES_SHARE * budget.remaining)
        )
    kept = {
        vehicle: _servable(instance, vehicle, stops) for vehicle, stops in (initial or {}).items()
    }
    homes = {stop: vehicle for vehicle, stops in kept.items() for stop in stops}
    prepared = prepare(instance, neighbours, homes, balance is not None)
    with closing(ThreadPool(threads)) as pool:
        annealer = Annealer(prepared, pool, np.random.default_rng(seed))
        given = prepared.solution_of(kept) if homes else savings_plan(prepared, annealer.rng)
        start = annealer.mended(fit_to_fleet(prepared, given))
        hopeless = _hopeless(prepared, start.plan if homes else given)
        limits = Limits(iterations, budget)
        schedule = schedule_for(prepared, annealer.state(), iterations, budget.remaining)
        if homes:
            schedule = schedule.cooler()
            moving = _MOVING_COST * schedule.leg * prepared.types.moved
            annealer.prepared = _with_surcharges(prepared, moving)
            start = annealer.mended(start.plan)
        best = start
        if iterations != 0:
            best = annealer.improve(start, hopeless, schedule, limits.share(0.4 if balance else 1))
        plan = prepared.plan_of(best.plan)
        if balance is None:
            return Found(plan, guided=neighbours.guided)
        even = balanced(annealer, best, balance, schedule, limits.share(1))
    return Found(prepared.plan_of(even.plan), instance.evaluate(plan), neighbours.guided)


def _servable(instance: VRP, vehicle: int, stops: Sequence[int]) -> list[int]:
    """Those that the vehicle may serve, each after the stop where it is picked up."""
    kept = {NO_STOP: None}
    for stop in stops:
        if instance.may_serve(vehicle, stop) and instance.stops.picked_up_at[stop] in kept:
            kept[stop] = None
    return list(kept)[1:]


def _with_surcharges(prepared: Prepared, more: Floats) -> Prepared:
    surcharges = np.ascontiguousarray(prepared.data.surcharges + more)
    return replace(prepared, data=prepared.data._replace(surcharges=surcharges))


def _hopeless(prepared: Prepared, plan: Solution) -> Ints:
    """Those of a plan's missing stops that are proven to have no place in any plan."""
    missing = prepared.data.stops["weight"] > 0
    missing[plan.stops] = False
    return prepared.rank[unservable(prepared.instance, prepared.order[missing].tolist())]
