"""The population's inner loop: make a child, repair it, and keep it if it is better and unlike."""

import math
from typing import NamedTuple

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.engine.data import NOBODY, Data, Index
from learnopt.problems.vrp.engine.drive.anneal import anneal
from learnopt.problems.vrp.engine.drive.solution import Fleet, load_routes
from learnopt.problems.vrp.engine.moves.settings import Settings
from learnopt.problems.vrp.engine.population.crossover import Child, cross
from learnopt.problems.vrp.engine.population.members import (
    Member,
    Members,
    as_neighbour,
    comes_from,
    leads_to,
    legs_apart,
    member_in,
    store_best,
)
from learnopt.problems.vrp.engine.route.log import save_if_best
from learnopt.problems.vrp.engine.route.nodes import (
    UNSERVED,
    State,
    fraction,
    happens,
    is_violated,
)

_SEED_TRIES = 20
_VIOLATED_SEEDS = 400
"""The chance, out of 1,024, that the repair ruins around a stop of a route that breaks a rule."""
_CROSSING_WORK, _STOPS_LOADED = 4, 20
"""Choosing routes takes as long as so many iterations, and loading so many stops as one."""


class Breeding(NamedTuple):
    stops: Ints
    """Those to serve."""
    fleet: Fleet
    most_mismatch: float
    """By how many stops the routes that are exchanged may differ."""
    load_penalty: float
    time_penalty: float
    inserting: Settings
    """For an iteration that only inserts a stop which was left out."""
    stages: tuple[Settings, ...]
    """Of a repair, each cooler than the last."""
    margins: Floats
    """By stage: a child that costs this much more than its parent is given up before it."""
    iterations: float
    """Of a stage, for each of its seeds."""
    least_gain: float


@kernel
def breed(
    data: Data,
    state: State,
    members: Members,
    rows: Ints,
    breeding: Breeding,
    child: Child,
    seeds: Ints,
    spacing: float,
    iterations: int,
) -> int:
    """Work on these rows for at least so many iterations, and return how many it took.

    The last of the rows is spare, and changes places with that of a member which is replaced.
    """
    done, count = 0, len(rows) - 1
    while done < iterations:
        done += _CROSSING_WORK
        first = random_below(state.random, count)
        second = (first + 1 + random_below(state.random, count - 1)) % count
        parent, donor = member_in(members, rows[first]), member_in(members, rows[second])
        seed = _differing_stop(data, state, parent, donor, breeding.stops)
        tolerance = fraction(state) * breeding.most_mismatch
        if seed == NOBODY:
            continue
        routes = cross(data, state, parent, donor, seed, tolerance, child)
        if not routes:
            continue
        for index in range(len(state.routes)):
            state.routes[index].load_penalty = breeding.load_penalty
            state.routes[index].time_penalty = breeding.time_penalty
        sizes = child.sizes[:routes]
        load_routes(data, state, child.calls, sizes, child.types, breeding.stops, breeding.fleet)
        cost = members.costs[rows[first]]
        done += len(breeding.stops) // _STOPS_LOADED
        done += _repair(data, state, parent, donor, breeding, seeds, cost)
        if state.totals.best_cost < cost - breeding.least_gain:
            store_best(data, state, members, rows[count])
            _admit(data, members, rows, first, spacing, breeding.least_gain)
    return done


@inlined
def _differing_stop(data: Data, state: State, parent: Member, donor: Member, stops: Ints) -> Index:
    """One that the donor serves, and leaves by a leg that the parent lacks. Or else NOBODY."""
    for _ in range(_SEED_TRIES):
        stop = stops[random_below(state.random, len(stops))]
        following = donor.stops[stop].next
        if following != NOBODY and not leads_to(data, parent, stop, following):
            return stop
    return NOBODY


@inlined
def _repair(
    data: Data,
    state: State,
    parent: Member,
    donor: Member,
    breeding: Breeding,
    seeds: Ints,
    cost: float,
) -> int:
    """Insert the stops that were left out, and anneal briefly around what neither parent has.

    Returns the iterations. The state then has a best plan only if that serves all required stops.
    """
    done, is_whole = 0, True
    for slot in range(_find_seeds(data, state, parent, donor, breeding.stops, seeds)):
        stop = seeds[slot]
        if state.nodes[stop].route == UNSERVED:
            anneal(data, state, breeding.inserting, seeds[slot : slot + 1], 0, 1)
            done += 1
            is_whole &= state.nodes[stop].route != UNSERVED or data.stops[stop].weight == 0
    state.totals.best_cost = math.inf
    if not is_whole:
        return done
    save_if_best(data, state)
    for stage in range(len(breeding.stages)):
        if state.totals.cost > cost + breeding.margins[stage]:
            break
        count = _find_seeds(data, state, parent, donor, breeding.stops, seeds)
        if not count:
            break
        iterations = math.ceil(breeding.iterations * count)
        anneal(data, state, breeding.stages[stage], seeds[:count], 0, iterations)
        done += iterations
    return done


@subroutine
def _find_seeds(
    data: Data, state: State, parent: Member, donor: Member, stops: Ints, seeds: Ints
) -> int:
    """List the stops that are served as in neither plan, and some on routes that break a rule."""
    count = 0
    for stop in stops:
        node, previous, following = state.nodes[stop], NOBODY, NOBODY
        if node.route != UNSERVED:
            previous, following = as_neighbour(data, node.previous), as_neighbour(data, node.next)
        arrives = comes_from(data, parent, stop, previous) | comes_from(data, donor, stop, previous)
        leaves = leads_to(data, parent, stop, following) | leads_to(data, donor, stop, following)
        breaks_rule = is_violated(state.routes[node.route]) and happens(state, _VIOLATED_SEEDS)
        seeds[count] = stop
        count += breaks_rule or not (arrives and leaves)
    return count


@inlined
def _admit(
    data: Data, members: Members, rows: Ints, parent: int, spacing: float, least_gain: float
) -> None:
    """The child, in the spare row, must beat every member within `spacing` legs of it.

    It replaces the nearest of those or, if there is none, its parent.
    """
    spare = len(rows) - 1
    child, replaced, nearest = member_in(members, rows[spare]), parent, math.inf
    for slot in range(spare):
        apart = legs_apart(data, child, member_in(members, rows[slot]))
        if apart <= spacing:
            if members.costs[rows[spare]] > members.costs[rows[slot]] - least_gain:
                return
            if apart < nearest:
                replaced, nearest = slot, apart
    rows[replaced], rows[spare] = rows[spare], rows[replaced]


@kernel
def mean_legs_apart(data: Data, members: Members, count: int) -> float:
    """Of each of the first `count` rows from the next."""
    total = 0
    for row in range(count):
        total += legs_apart(data, member_in(members, row), member_in(members, (row + 1) % count))
    return total / count
