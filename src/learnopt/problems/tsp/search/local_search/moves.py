"""The Lin-Kernighan move: a chain of 3-opt steps that goes on while it has cut more than it joined.

Cutting the edge t1-t2 leaves a path from the anchor t1 to the head t2. A step joins the head to t3,
cuts t3-t4, joins t4 to t5 and cuts t5-t6, which makes t6 the head. If joining a head to the anchor
gives a shorter tour, the move is found. Otherwise the step that gained most is taken.

    t4 after t3:     t1 .. t3 t4 .. t2      is a path again, so only one t6 keeps it so
    t4 before t3:    t1 .. t4 t3 .. t2      closes t3 .. t2 into a loop, so t5 must be on it

Of the second kind, the step in which two stretches change places reverses nothing. Asymmetric
costs rely on it.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import NOBODY, Costs, cost, holds
from learnopt.problems.tsp.search.local_search.candidates import Candidates
from learnopt.problems.tsp.search.local_search.links import (
    UNCUTTABLE,
    Links,
    neighbour,
    new_links,
    set_gain,
    side_of,
)
from learnopt.problems.tsp.search.local_search.pending_flips import (
    MOST_FLIPS,
    Path,
    PendingFlips,
    add_flip,
    locate,
    new_pending_flips,
    open_path,
)
from learnopt.problems.tsp.search.local_search.tour import Tour, following, new_tour, widen

MOST_STEPS = MOST_FLIPS // 3


class SearchState(NamedTuple):
    """All that a move looks at."""

    costs: Costs
    candidates: Candidates
    tour: Tour
    links: Links
    pending: PendingFlips
    cuts: Ints
    """A row for each edge that the chain has cut: its two cities, and its cost."""


class Step(NamedTuple):
    """A step that ends at t4 has NOBODY for t5 and t6."""

    gain: int
    """Of the whole chain, and with `closes`, of the whole tour."""
    closes: bool
    t3: int
    t4: int
    t5: int
    t6: int


def new_state(costs: Costs, candidates: Candidates, fixed: Ints) -> SearchState:
    cuts = np.empty((2 * MOST_STEPS + 1, 3), np.int64)
    return SearchState(
        costs, candidates, new_tour(len(fixed)), new_links(fixed), new_pending_flips(), cuts
    )


@inlined
def find_move(state: SearchState, t1: int, t2: int, depth: int) -> tuple[int, int]:
    """Try up to `depth` steps. Return a move's gain and its pending flips, or zeros."""
    gain = state.links.gain[t1, side_of(state.links, t1, t2)]
    path, head, found = open_path(state.tour, t1, t2), t2, (0, 0)
    cuts = _cut(state, 0, t1, t2)
    for taken in range(1, depth + 1):
        step = _best_step(state, path, head, gain)
        if step.t3 == NOBODY or (taken == depth and not step.closes):
            break
        path = _take_step(state, path, head, step)
        if step.closes:
            found = (step.gain, path.flips)
            break
        cuts = _cut(state, _cut(state, cuts, step.t3, step.t4), step.t5, step.t6)
        head, gain = step.t6, step.gain
    for row in range(cuts):
        set_gain(state.links, state.cuts[row, 0], state.cuts[row, 1], state.cuts[row, 2])
    return found


@inlined
def _cut(state: SearchState, row: int, a: int, b: int) -> int:
    """Bar a second cut here. That also protects the edge that the chain joins in its place."""
    state.cuts[row, 0], state.cuts[row, 1] = a, b
    state.cuts[row, 2] = state.links.gain[a, side_of(state.links, a, b)]
    set_gain(state.links, a, b, UNCUTTABLE)
    return row + 1


@inlined
def _onward(state: SearchState, path: Path, city: int) -> tuple[int, int]:
    """The city's rank on the path, and the side of its links that leads towards the head."""
    rank, backward = locate(state.tour, state.pending, path, city)
    return rank, side_of(state.links, city, following(state.tour, city)) ^ backward


@inlined
def _is_barred(state: SearchState, path: Path, city: int, slot: int, gain: int) -> bool:
    """Whether the candidate is in the tour, or too unlikely for the gain that it leaves."""
    too_unlikely = (path.flips > 0) & (gain <= state.candidates.penalty[city, slot])
    return bool(holds(state.links.city, city, state.candidates.city[city, slot]) | too_unlikely)


@inlined
def _best_step(state: SearchState, path: Path, t2: int, gain: int) -> Step:
    """The first step that closes with a gain, or else the one that gains most."""
    candidates, links = state.candidates, state.links
    best = Step(0, False, NOBODY, NOBODY, NOBODY, NOBODY)
    for slot in range(candidates.number[t2]):
        t3, joined = widen(candidates.city[t2, slot]), gain - candidates.cost[t2, slot]
        if joined <= 0:
            break
        if _is_barred(state, path, t2, slot, joined):
            continue
        rank, onward = _onward(state, path, t3)
        for loops in range(2):
            side = onward ^ loops
            t4, cut = neighbour(links, t3, side), joined + links.gain[t3, side]
            if cut <= 0:
                continue
            closed = 0 if loops else cut - cost(state.costs, t4, path.anchor)
            if closed > 0:
                return Step(closed, True, t3, t4, NOBODY, NOBODY)
            best = _best_second_half(state, path, t3, t4, rank, loops, cut, best)
            if best.closes:
                return best
    return best


@inlined
def _best_second_half(
    state: SearchState,
    path: Path,
    t3: int,
    t4: int,
    t3_rank: int,
    loops: int,
    gain: int,
    best: Step,
) -> Step:
    candidates, links = state.candidates, state.links
    for slot in range(candidates.number[t4]):
        t5, joined = widen(candidates.city[t4, slot]), gain - candidates.cost[t4, slot]
        if joined <= 0:
            break
        if _is_barred(state, path, t4, slot, joined):
            continue
        rank, onward = _onward(state, path, t5)
        beyond = int(rank > t3_rank)
        for turn in range(2 * beyond if loops else 1):
            side = onward ^ beyond ^ turn
            t6, cut = neighbour(links, t5, side), joined + links.gain[t5, side]
            closed = cut - cost(state.costs, t6, path.anchor)
            if closed > 0:
                return Step(closed, True, t3, t4, t5, t6)
            if cut > best.gain:
                best = Step(cut, False, t3, t4, t5, t6)
    return best


@inlined
def _take_step(state: SearchState, path: Path, t2: int, step: Step) -> Path:
    tour, pending, t1 = state.tour, state.pending, path.anchor
    _, _, t3, t4, t5, t6 = step
    if _comes_first(state, path, t3, t4):
        path = add_flip(tour, pending, path, t3, t4, t2, t1)
        return path if t5 == NOBODY else add_flip(tour, pending, path, t5, t6, t4, t1)
    if _comes_first(state, path, t5, t6):
        # t4 [t3 .. t5] [t6 .. t2]: each stretch turns round where it is.
        path = add_flip(tour, pending, path, t4, t3, t5, t6)
        return add_flip(tour, pending, path, t3, t6, t2, t1)
    # t4 [t3 .. t6] [t5 .. t2]: the two stretches change places.
    path = add_flip(tour, pending, path, t4, t3, t2, t1)
    path = add_flip(tour, pending, path, t4, t2, t5, t6)
    return add_flip(tour, pending, path, t2, t6, t3, t1)


@inlined
def _comes_first(state: SearchState, path: Path, a: int, b: int) -> bool:
    return (
        locate(state.tour, state.pending, path, a)[0]
        < locate(state.tour, state.pending, path, b)[0]
    )
