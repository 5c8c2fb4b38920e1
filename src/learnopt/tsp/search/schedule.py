"""How effort is split into rounds of recombination. More members end on a shorter tour."""

import math

from learnopt.tsp.search.rounds import TourSearch

_STOPS_A_KICK = 64
"""Each new member is kicked once for so many stops."""
_FEWEST_MEMBERS = 4
_FIRST_MEMBERS = 10
_MOST_MEMBERS = 400
_MOST_CELLS = 10**7
"""Members times cities, at 24 bytes each."""
_MOST_CITIES = 40_000
"""A mating takes time in proportion to the cities. Past this many, kicks alone gain more."""
_GROWTH = 1.25
"""A round's time grows about as this power of its members."""


def usual_kicks(stops: int) -> int:
    members = min(48.0, 18 * (stops / 100) ** 0.43, 24 * (10_000 / stops) ** 0.5)
    return _kicks_each(stops) * max(_FIRST_MEMBERS, round(members))


def spend(tours: TourSearch, stops: int, kicks: int | None) -> None:
    """Run rounds until the kicks or the time are used up. Kicks on the best tour take what is left.

    Each round is the largest that will end in time, going by the one before. With no time limit,
    the clock decides nothing.
    """
    budget, each = tours.budget, _kicks_each(stops)
    left = math.inf if kicks is None else kicks // each
    largest = min(_MOST_MEMBERS, _MOST_CELLS // tours.size) if tours.size <= _MOST_CITIES else 0
    # Ahead of a long or timed run, a small round gives a good tour to stop with.
    brief = budget.time_limit is None and left <= _MOST_MEMBERS / 2
    most = largest if brief else min(largest, _FIRST_MEMBERS)
    # A member costs less than the preparation did, and breeding adds to that as the size grows.
    members, seconds = _FIRST_MEMBERS, budget.elapsed * (3 + tours.size / 2000)
    while True:
        affordable = members * (0.85 * budget.remaining / seconds) ** (1 / _GROWTH)
        members, began = int(min(most, left, affordable)), budget.elapsed
        if members < _FEWEST_MEMBERS:
            break
        tours.evolve(members, each)
        seconds, left = budget.elapsed - began, left - members
        most = min(largest, 10 * members)
    rest = None if kicks is None else int(left) * each + kicks % each
    if rest != 0 and not budget.exhausted:
        tours.kick(rest)


def _kicks_each(stops: int) -> int:
    return math.ceil(stops / _STOPS_A_KICK)
