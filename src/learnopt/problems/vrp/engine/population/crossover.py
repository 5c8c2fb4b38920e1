"""A child of two plans: the parent, with some neighbouring routes of a donor in place of its own.

This is Nagata and Kobayashi's selective route exchange, SREX. The two sets of routes seldom serve
just the same stops. Those that both would serve stay on one route, and the others are left out.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY, SHIPMENTS, Data, Index, has
from learnopt.problems.vrp.engine.population.members import Member
from learnopt.problems.vrp.engine.route.nodes import State, fraction, happens

_MOST_ROUTES = 12
_TRIED = 2**16
_SECOND_TRY = 128
"""The chance, out of 1,024, that an exchange which needs repair is made though it has been."""


class Child(NamedTuple):
    """Its routes, as a `Solution` has them, and room to choose them in."""

    calls: Ints
    sizes: Ints
    types: Ints
    is_given: Bools
    """By route of the donor."""
    fit: Floats
    """By route of the donor: how much of it lies on routes of the parent that are partly lost."""
    lost: Ints
    """By route of the parent: how many of its stops the given routes serve."""
    is_dropped: Bools
    tried: Ints
    """A hash table of the exchanges that have been made."""


def new_child(state: State) -> Child:
    routes = len(state.routes)
    return Child(
        calls=np.zeros(2 * len(state.nodes), np.uint32),
        sizes=np.zeros(2 * routes, np.int64),
        types=np.zeros(2 * routes, np.uint32),
        is_given=np.zeros(routes, bool),
        fit=np.zeros(routes),
        lost=np.zeros(routes, np.int64),
        is_dropped=np.zeros(routes, bool),
        tried=np.zeros(_TRIED, np.int64),
    )


@subroutine
def cross(
    data: Data,
    state: State,
    parent: Member,
    donor: Member,
    seed: Index,
    tolerance: float,
    child: Child,
) -> int:
    """Write a child that has the donor's route of `seed`, and return how many routes it has.

    It has none if the routes differ by more stops than the tolerance, or it has been tried.
    """
    mismatch = _choose_routes(state, parent, donor, seed, tolerance, child)
    if mismatch > tolerance:
        return 0
    keeps_own_whole = mismatch > 0 and happens(state, 512)
    key = int(keeps_own_whole)
    for index in range(len(parent.routes)):
        route = parent.routes[index]
        child.is_dropped[index] = child.lost[index] > route.size * (0.4 + 0.2 * fraction(state))
        key -= route.key if child.lost[index] else 0
    for index in range(len(donor.routes)):
        key += donor.routes[index].key if child.is_given[index] else 0
    if child.tried[key % _TRIED] == key and not (mismatch and happens(state, _SECOND_TRY)):
        return 0
    child.tried[key % _TRIED] = key
    return _write(data, parent, donor, keeps_own_whole, child)


@inlined
def _choose_routes(
    state: State, parent: Member, donor: Member, seed: Index, tolerance: float, child: Child
) -> int:
    """Add the donor's routes one by one, until they nearly cover some of the parent's.

    Returns the mismatch: how many stops they serve too many or too few for that.
    """
    for index in range(max(len(parent.routes), len(donor.routes))):
        child.lost[index], child.is_given[index] = 0, False
    fewest = fraction(state) * (_MOST_ROUTES - 2)
    given, mismatch = int(donor.stops[seed].route), 0
    for count in range(1, _MOST_ROUTES + 1):
        child.is_given[given] = True
        route = donor.routes[given]
        for stop in donor.calls[route.first : route.end]:
            own = parent.stops[stop].route
            if own != NOBODY:
                child.lost[own] += 1
        mismatch = 0
        for index in range(len(parent.routes)):
            mismatch += min(child.lost[index], parent.routes[index].size - child.lost[index])
        if mismatch == 0 or (count >= fewest and mismatch <= tolerance):
            break
        given = _best_fitting(state, parent, donor, child)
        if given < 0:
            break
    return mismatch


@inlined
def _best_fitting(state: State, parent: Member, donor: Member, child: Child) -> int:
    """The donor's route that best serves the rest of the parent's partly lost routes, or -1."""
    for index in range(len(donor.routes)):
        child.fit[index] = 0
    for index in range(len(parent.routes)):
        route = parent.routes[index]
        if 0 < child.lost[index] < route.size:
            for stop in parent.calls[route.first : route.end]:
                other = donor.stops[stop].route
                if other != NOBODY:
                    child.fit[other] += child.lost[index] / route.size
    chosen, best = -1, 0.0
    for index in range(len(donor.routes)):
        if child.fit[index] > 0 and not child.is_given[index]:
            fit = child.fit[index] / donor.routes[index].size * (2 + fraction(state))
            if fit > best:
                chosen, best = index, fit
    return chosen


@inlined
def _write(data: Data, parent: Member, donor: Member, keeps_own_whole: bool, child: Child) -> int:
    """The donor's routes come first, so that they get their vehicles."""
    count = size = 0
    for slot in range(len(donor.routes) + len(parent.routes)):
        is_own = slot >= len(donor.routes)
        plan, index = (parent, slot - len(donor.routes)) if is_own else (donor, slot)
        if child.is_dropped[index] if is_own else not child.is_given[index]:
            continue
        route, first, follows_reload = plan.routes[index], size, False
        for stop in plan.calls[route.first : route.end]:
            yields = is_own != keeps_own_whole and _is_twice(data, parent, donor, child, stop)
            is_reload = plan.stops[stop].route == NOBODY
            if not (yields or (is_reload and follows_reload)):
                child.calls[size], follows_reload = stop, is_reload
                size += 1
        child.sizes[count], child.types[count] = size - first, route.type
        count += size > first
    return count


@inlined
def _is_twice(data: Data, parent: Member, donor: Member, child: Child, stop: Index) -> bool:
    """Whether routes of both plans would serve the stop, or one that its goods come from."""
    while stop != NOBODY:
        own, other = parent.stops[stop].route, donor.stops[stop].route
        is_kept = own != NOBODY and not child.is_dropped[own]
        if is_kept and other != NOBODY and child.is_given[other]:
            return True
        rules = data.stops[stop]
        source = rules.place if rules.is_attached else rules.pickup
        stop = source if has(data, SHIPMENTS) else NOBODY
    return False
