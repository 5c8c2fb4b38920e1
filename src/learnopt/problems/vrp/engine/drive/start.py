"""A first plan that keeps every rule: from savings, or from a plan that may break some."""

import numpy as np

from learnopt.core.arrays import Bools, Ints
from learnopt.problems.vrp.engine.data import NOBODY, RELOADS, Records
from learnopt.problems.vrp.engine.drive.anneal import anneal
from learnopt.problems.vrp.engine.drive.grace import Grace
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.solution import Fleet, Solution, current, load
from learnopt.problems.vrp.engine.moves.savings import merge_routes
from learnopt.problems.vrp.engine.moves.settings import ALWAYS, HARD, Settings
from learnopt.problems.vrp.engine.route.nodes import UNSERVED, State, new_state

_MENDING_ROUNDS = 12
_MOST_KINDS = 1000
_MOST_INSERTED = 300
"""Stops. If more than these would lack a vehicle, routes are joined though nothing is saved."""


def savings_plan(
    prepared: Prepared, with_optional: bool, rng: np.random.Generator, grace: Grace
) -> Solution:
    """With as many vehicles of each type as it takes."""
    data, clients = prepared.data, prepared.clients
    state = new_state(data, len(clients), rng)
    unlimited = Fleet(np.full(len(data.types), len(clients)), len(clients))
    load(data, state, _route_for_each(prepared, with_optional), clients, unlimited)
    _merge(prepared, state, _legs_by_saving(prepared), grace)
    plan = current(data, state)
    while np.sort(plan.sizes)[: -prepared.fleet.most_routes].sum() > _MOST_INSERTED:
        _merge(prepared, state, _legs_between(plan), grace)
        before, plan = plan, current(data, state)
        if len(plan.sizes) > 0.9 * len(before.sizes):
            break
    return plan


def _route_for_each(prepared: Prepared, with_optional: bool) -> Solution:
    """Stop, or shipment. One that depends on another stop is left to be inserted."""
    stops = prepared.data.stops
    depends = np.zeros(len(stops), bool)
    depends[stops["delivery"][stops["is_attached"]]] = True
    is_wanted = (stops["weight"] > 0) | (with_optional & (stops["prize"] > 0))
    chosen = np.flatnonzero(is_wanted & ~depends).astype(np.uint32)
    pairs = np.column_stack([stops["pickup"][chosen], chosen])
    return Solution(
        stops=pairs[pairs != NOBODY],
        sizes=(pairs != NOBODY).sum(axis=1),
        types=np.full(len(chosen), NOBODY),
        penalties=np.full((len(chosen), 2), HARD),
    )


def _merge(prepared: Prepared, state: State, legs: Ints, grace: Grace) -> None:
    largest = prepared.data.capacities.max(axis=0)
    for first, last in grace.ranges(len(legs)):
        merge_routes(prepared.data, state, legs[first:last], largest)


def _legs_by_saving(prepared: Prepared) -> Ints:
    """Shape (legs, 2): those that save anything, from the most down."""
    near = prepared.neighbours
    ends = np.broadcast_arrays(prepared.instance.clients[:, None], near.lists[:, 1])
    savings = near.remoteness[1, ends[0]] + near.remoteness[0, ends[1]] - near.proximities[:, 1]
    worthwhile = (savings > 0) & _may_share_a_vehicle(prepared, *ends)
    legs = np.column_stack([end[worthwhile] for end in ends])
    order = np.argsort(-savings[worthwhile], kind="stable")
    return np.asarray(prepared.rank[legs[order]], np.uint32)


def _may_share_a_vehicle(prepared: Prepared, origins: Ints, destinations: Ints) -> Bools:
    """It only saves time, so with very many kinds of stop it says yes."""
    rows, allowed = prepared.types.rows, prepared.types.allowed.astype(np.float32)
    if not 1 < len(allowed) <= _MOST_KINDS:
        return np.ones(origins.shape, bool)
    return np.asarray((allowed @ allowed.T > 0)[rows[origins], rows[destinations]])


def _legs_between(plan: Solution) -> Ints:
    """From the end of every other route to the start of the next. They are near in memory."""
    ends = np.cumsum(plan.sizes)[:-1:2]
    return np.column_stack([plan.stops[ends - 1], plan.stops[ends]])


def fit_to_fleet(prepared: Prepared, plan: Solution) -> Solution:
    """If there are too few vehicles, the longest routes choose theirs first."""
    counts = prepared.fleet.counts
    if (np.bincount(plan.types, minlength=len(counts)) <= counts).all():
        return plan
    plan = plan.only(np.argsort(-plan.sizes, kind="stable"))
    return plan._replace(types=np.full(len(plan.types), NOBODY))


def mended(prepared: Prepared, state: State, plan: Solution, grace: Grace) -> Solution:
    """Take stops out of the routes that break a rule, and insert what can be. Leaves it loaded."""
    data = prepared.data
    load(data, state, plan.with_penalty(HARD), prepared.clients, prepared.fleet)
    inserting = Settings(width=data.neighbours.shape[2], wide_chance=ALWAYS, least_penalty=HARD)
    mending = inserting._replace(longest_string=3.0, most_strings=1.0, wide_chance=0)
    mending = mending._replace(trip_chance=ALWAYS // 4 if prepared.has(RELOADS) else 0)
    for _ in range(_MENDING_ROUNDS):
        if state.totals["violated"]:
            routes = state.routes[state.nodes["route"][: len(data.stops)]]
            _run(prepared, state, mending, np.flatnonzero(_is_violated(routes)), grace)
    if state.totals["violated"]:
        sound = np.flatnonzero(~_is_violated(state.routes[state.routes["size"] > 0]))
        load(data, state, current(data, state).only(sound), prepared.clients, prepared.fleet)
    _run(prepared, state, inserting, _unserved_in_order(prepared, state), grace)
    return current(data, state)


def _unserved_in_order(prepared: Prepared, state: State) -> Ints:
    """The highest priority first, and then the furthest. A pickup goes in with its delivery."""
    stops = prepared.data.stops
    is_unserved = state.nodes["route"][: len(stops)] == UNSERVED
    unserved = np.flatnonzero(is_unserved & (stops["delivery"] == NOBODY))
    rules = stops[unserved]
    remoteness = prepared.neighbours.remoteness[0, prepared.rows[unserved]]
    return unserved[np.lexsort((-remoteness, -rules["weight"], rules["level"], rules["turn"]))]


def _is_violated(routes: Records) -> Bools:
    return np.asarray((routes["overload"] > 0) | (routes["lateness"] > 0))


def _run(prepared: Prepared, state: State, settings: Settings, seeds: Ints, grace: Grace) -> None:
    seeds = seeds.astype(np.uint32)
    for first, last in grace.ranges(len(seeds)):
        anneal(prepared.data, state, settings, seeds, first, last)
