"""How effort is split into rounds of recombination. More members end on a shorter tour."""

import math

from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.search.rounds import TourSearch

_STOPS_AN_ITERATION = 100
"""A new member counts as one iteration for so many stops. A kick counts as one."""
_FEWEST_MEMBERS = 3
_FIRST_MEMBERS = 10
_MOST_MEMBERS = 400
_MOST_CELLS = 7 * 10**6
"""Members times cities, at 16 bytes each."""
_DEFAULT_CELLS = 300_000
_DESCENTS_A_MEMBER = 3
"""Making a member and breeding it take about as long as so many descents of the greedy tour."""
_GROWTH = 1.2
"""A round's time grows about as this power of its members."""


def default_iterations(instance: TSP) -> int:
    """What a person would wait for: up to half a second, until `quick_iterations` takes longer."""
    stops = instance.size
    members = min(8 * stops, 2 * _MOST_MEMBERS, _DEFAULT_CELLS // stops)
    return max(quick_iterations(instance), _iterations_each(stops) * members)


def quick_iterations(instance: TSP) -> int:
    """Where more effort starts to gain little. Here tours still differ, so guides are compared."""
    stops = instance.size
    members = min(72.0, 25 * (stops / 100) ** 0.45, 72 * (10_000 / stops) ** 0.7)
    return _iterations_each(stops) * round(max(15, members))


def spend(tours: TourSearch, stops: int, iterations: int | None) -> None:
    """Run rounds until the iterations or the time are used up. Kicks take what is left.

    Each round is the largest that will end in time, going by the one before. With no time limit,
    the clock decides nothing.
    """
    budget, each = tours.budget, _iterations_each(stops)
    left = math.inf if iterations is None else iterations // each
    largest, rounds = min(_MOST_MEMBERS, _MOST_CELLS // tours.size), 0
    members = _FIRST_MEMBERS
    seconds = members * _DESCENTS_A_MEMBER * tours.descent_seconds / tours.pool.size
    while True:
        affordable = members * (0.95 * budget.remaining / max(seconds, 1e-6)) ** (1 / _GROWTH)
        members, began = int(min(largest, left, affordable)), budget.elapsed
        if members < _FEWEST_MEMBERS:
            break
        # Ahead of a long run, a small round gives a good tour to stop with, and times the next.
        if not rounds and members > (200 if budget.time_limit is None else 100):
            members = _FIRST_MEMBERS
        tours.evolve(members)
        seconds, left, rounds = budget.elapsed - began, left - members, rounds + 1
    rest = None if iterations is None else int(left) * each + iterations % each
    if rest != 0 and not budget.exhausted:
        if not rounds:
            tours.descend(tours.best.copy(), thorough=True)
        tours.kick(rest)


def _iterations_each(stops: int) -> int:
    return math.ceil(stops / _STOPS_AN_ITERATION)
