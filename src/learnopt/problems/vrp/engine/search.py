"""The default method: a plan by savings, improved by ruin and recreate."""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.vrp.check.reasons import unservable
from learnopt.problems.vrp.engine.data import LOSSES
from learnopt.problems.vrp.engine.drive.balance import balanced
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.fewest import with_fewer_routes
from learnopt.problems.vrp.engine.drive.grace import Grace
from learnopt.problems.vrp.engine.drive.prepare import Prepared, prepare
from learnopt.problems.vrp.engine.drive.run import Annealer, Scored, better
from learnopt.problems.vrp.engine.drive.schedule import Schedule, schedule_for
from learnopt.problems.vrp.engine.drive.solution import Solution
from learnopt.problems.vrp.engine.drive.start import fit_to_fleet, savings_plan
from learnopt.problems.vrp.engine.drive.tuning import default_iterations
from learnopt.problems.vrp.engine.drive.vehicle_types import surcharges_of
from learnopt.problems.vrp.engine.population.evolve import evolve
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes

_MOVING_COST = 1.0
"""For a stop that leaves its vehicle of --initial, in usual costs of a leg."""
_TRIAL_SHARE = 0.15
"""Of the effort, to find out whether something can be done, such as serving every stop on time."""
_FREEING_SHARE = 0.7
_UNBALANCED_SHARE = 0.4


class Found(NamedTuple):
    plan: Routes
    earlier: tuple[Routes, ...] = ()
    """Plans that it went through, the latest first."""
    unbalanced: Routes | None = None
    """With balance, the plan that was found without it."""


class _Request(NamedTuple):
    seed: int
    threads: int
    initial: Routes | None
    balance: str | None
    fewest_vehicles: bool
    grace: Grace


def search_plan(
    instance: VRP,
    budget: Budget,
    *,
    iterations: int | None = None,
    seed: int = 0,
    threads: int = 1,
    initial: Routes | None = None,
    start: Routes | None = None,
    balance: str | None = None,
    fewest_vehicles: bool = False,
) -> Found:
    """A plan that keeps every rule. It leaves out the stops for which it finds no place.

    It begins from `start`, or from `initial`, whose stops keep their vehicle but for a real saving.
    """
    if not len(instance.clients):
        return Found({})
    if iterations is None and budget.time_limit is None:
        iterations = default_iterations(instance)
    effort = Effort(iterations, budget)
    request = _Request(
        seed, threads, initial, balance, fewest_vehicles, Grace(budget, instance.size)
    )
    start = initial or start
    if (on_time := _without_unpriced_lateness(instance)) is not instance:
        # Such lateness is a last resort, and a search that may use it is slower. So try without.
        plain = request._replace(balance=None, fewest_vehicles=False)
        start = _search(on_time, start, plain, effort.part(_TRIAL_SHARE)).plan
        served = [stop for calls in start.values() for stop in calls]
        if np.isin(np.flatnonzero(instance.is_required), served).all():
            instance = on_time
    return _search(instance, start, request, effort)


def _without_unpriced_lateness(instance: VRP) -> VRP:
    stops = instance.stops
    max_late = np.where(stops.late_cost > 0, stops.max_late, 0.0)
    if (max_late == stops.max_late).all():
        return instance
    return replace(instance, stops=stops._replace(max_late=max_late))


def _search(instance: VRP, given: Routes | None, request: _Request, effort: Effort) -> Found:
    homes = _homes(instance, request.initial or {})
    prepared = prepare(instance, homes, request.balance is not None)
    with closing(ThreadPool(request.threads)) as pool:
        annealer = Annealer(prepared, pool, np.random.default_rng(request.seed), request.grace)
        first, hopeless = _first_plan(annealer, given, effort)
        schedule = schedule_for(prepared, annealer.state(), effort, pool.size)
        best = first
        if homes:
            schedule = schedule.cooler().without_second_run()
            surcharges = surcharges_of(prepared.types, _MOVING_COST * schedule.leg)
            data = prepared.data._replace(surcharges=surcharges)
            annealer.prepared = replace(prepared, data=data)
            best = annealer.mended(best.plan)
        if effort.iterations == 0 or effort.budget.exhausted:
            return Found(prepared.plan_of(best.plan))
        share = 1 if request.balance is None else _UNBALANCED_SHARE
        if request.fewest_vehicles:
            best = _with_fewest_vehicles(annealer, best, hopeless, schedule, effort.share(share))
        else:
            best = evolve(annealer, best, hopeless, schedule, effort.share(share))
        plan, earlier = prepared.plan_of(best.plan), (prepared.plan_of(first.plan),)
        if request.balance is None:
            return Found(plan, earlier)
        even = balanced(annealer, best, request.balance, schedule, effort.share(1))
    return Found(prepared.plan_of(even.plan), (plan, *earlier), unbalanced=plan)


def _with_fewest_vehicles(
    annealer: Annealer, best: Scored, hopeless: Ints, schedule: Schedule, effort: Effort
) -> Scored:
    if any(best.missing):
        best = annealer.improve(best, hopeless, schedule, effort.part(_TRIAL_SHARE))
    best = with_fewer_routes(annealer, best, 0, schedule, effort.part(_FREEING_SHARE))
    return evolve(annealer, best, hopeless, schedule.without_second_run(), effort.share(1))


def _homes(instance: VRP, initial: Routes) -> dict[int, int]:
    """The vehicle that each stop has, if it may keep it."""
    is_placed = ~(instance.is_depot | instance.is_only_source)
    return {
        stop: vehicle
        for vehicle, calls in reversed(list(initial.items()))
        for stop in calls
        if is_placed[stop] and instance.may_serve(vehicle, stop)
    }


def _first_plan(annealer: Annealer, given: Routes | None, effort: Effort) -> tuple[Scored, Ints]:
    """With those of its missing stops that are proven to have no place in any plan."""
    prepared = annealer.prepared
    if given:
        plan = prepared.solution_of(given)
    else:
        # A search drops a route that does not pay more easily than it finds one that does.
        will_search = effort.iterations != 0
        plan = savings_plan(prepared, will_search, annealer.rng, annealer.grace)
    first = annealer.mended(fit_to_fleet(prepared, plan))
    if any(first.missing) and prepared.has(LOSSES) and not given:
        # Savings know no priorities, and insertion takes the highest first.
        first = better(first, annealer.mended(Solution.of([], [])))
        first = annealer.mended(first.plan)  # The schedule is made from the plan that is loaded.
    return first, _hopeless(prepared, plan, first.plan)


def _hopeless(prepared: Prepared, *plans: Solution) -> Ints:
    is_missing = prepared.data.stops["weight"] > 0
    for plan in plans:
        is_missing[plan.stops] = False
    rows = prepared.rows[is_missing].tolist()
    proven = unservable(prepared.instance, rows) if rows else []
    return prepared.with_partners(prepared.rank[proven])
