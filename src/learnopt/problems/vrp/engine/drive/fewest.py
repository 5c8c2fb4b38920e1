"""Doing with fewer routes, as in SISR's fleet minimisation.

One route is emptied, and its stops are left out. Each iteration adds to the weight of every stop
that is still absent, so the hard ones go in at last, and push easier ones out.
"""

from dataclasses import replace

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.engine.data import RELOADS, SHIPMENTS, Data
from learnopt.problems.vrp.engine.drive.anneal import anneal
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.epochs import Epoch
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.run import Annealer, Scored, better
from learnopt.problems.vrp.engine.drive.schedule import Schedule
from learnopt.problems.vrp.engine.drive.solution import Solution, current, load
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.route.nodes import UNSERVED, State, happens

_ANYWHERE = 512
"""The chance that an iteration begins at any stop, to make room, and not at an absent one."""
_SECOND_RUN_SHARE = 0.3
_FREEING_SHARE = 0.15
"""Of the second run."""


def annealed(
    annealer: Annealer, start: Scored, hopeless: Ints, schedule: Schedule, effort: Effort
) -> Scored:
    """A run often ends with one route too many. So a second may free one, and wins if cheaper."""
    if not schedule.tuning.tries_fewer_routes:
        return annealer.improve(start, hopeless, schedule, effort)
    prepared = annealer.prepared
    best = again = annealer.improve(start, hopeless, schedule, effort.part(1 - _SECOND_RUN_SHARE))
    if effort.budget.exhausted:
        return best
    rest = effort.rest(_SECOND_RUN_SHARE)
    if not any(best.missing):
        wanted = len(best.plan.sizes) - 1
        again = with_fewer_routes(annealer, best, wanted, schedule, rest.part(_FREEING_SHARE))
    cooler = schedule.cooler(_SECOND_RUN_SHARE)
    again = annealer.improve(again, hopeless, cooler, rest.rest(1 - _FREEING_SHARE))
    annealer.prepared = prepared
    return better(best, again)


def with_fewer_routes(
    annealer: Annealer, start: Scored, wanted: int, schedule: Schedule, effort: Effort
) -> Scored:
    """A plan for the same required stops, with as near to `wanted` routes as is found.

    The annealer is left unable to use more routes than that plan has.
    """
    prepared, state = annealer.prepared, annealer.state()
    stops = prepared.data.stops.copy()
    left_out = np.setdiff1d(np.flatnonzero(stops["weight"]), start.plan.stops)
    clients = prepared.without(prepared.with_partners(left_out))
    is_required = np.isin(np.arange(len(stops)), clients) & (stops["weight"] > 0)
    stops["level"] = 0
    stops["weight"] = is_required
    data = prepared.data._replace(stops=stops)
    settings = schedule.at(0, soft=False)
    steps = Epoch(schedule, 0, 1, soft=False).steps(effort)
    absent = np.zeros(len(stops), np.uint32)
    plan = start.plan
    while len(plan.sizes) > max(wanted, _fewest_by_load(prepared, is_required)):
        fewer = _without_easiest_route(plan, stops["weight"])
        load(data, state, fewer, clients, prepared.fleet._replace(most_routes=len(fewer.sizes)))
        missing = np.flatnonzero(is_required & (state.nodes["route"][: len(stops)] == UNSERVED))
        count = len(missing)
        absent[:count] = missing
        while count and (step := next(steps, None)):
            _, first, last = step
            count = _serve(data, state, settings, clients, absent, count, last - first)
            effort.budget.report(None)
        if count:
            break
        plan = current(data, state)
    fleet = prepared.fleet._replace(most_routes=len(plan.sizes))
    annealer.prepared = replace(prepared, fleet=fleet)
    return annealer.mended(plan)


def _fewest_by_load(prepared: Prepared, is_required: Bools) -> int:
    """No plan has fewer routes."""
    data = prepared.data
    if prepared.has(SHIPMENTS | RELOADS):
        return int(is_required.any())
    goods = np.maximum(data.deliveries[is_required].sum(0), data.pickups[is_required].sum(0))
    return int(max(is_required.any(), np.ceil(goods / data.capacities.max(axis=0) - 1e-9).max()))


def _without_easiest_route(plan: Solution, weights: Floats) -> Solution:
    """That whose stops have been absent least."""
    by_route = np.add.reduceat(weights[plan.stops], np.cumsum(plan.sizes) - plan.sizes)
    return plan.only(np.delete(np.arange(len(by_route)), by_route.argmin()))


@kernel
def _serve(
    data: Data,
    state: State,
    settings: Settings,
    clients: Ints,
    absent: Ints,
    count: int,
    iterations: int,
) -> int:
    """The first `count` of `absent` are the required stops left out. Returns their new number."""
    for _ in range(iterations):
        if count == 0:
            break
        if happens(state, _ANYWHERE):
            first = random_below(state.random, len(clients))
            anneal(data, state, settings, clients, first, first + 1)
        else:
            first = random_below(state.random, count)
            anneal(data, state, settings, absent[:count], first, first + 1)
        state.totals.stamp += 1
        candidates, count = count, 0
        for slot in range(candidates + state.totals.removed):
            stop = absent[slot] if slot < candidates else state.removed[slot - candidates]
            is_absent = state.nodes[stop].route == UNSERVED and data.stops[stop].weight > 0
            if is_absent and state.stamps[stop] != state.totals.stamp:
                state.stamps[stop] = state.totals.stamp
                data.stops[stop].weight += 1
                absent[count] = stop
                count += 1
    return count
