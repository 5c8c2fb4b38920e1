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
    members = min(48.0, 22 * (stops / 100) ** 0.35, 24 * (10_000 / stops) ** 0.5)
    return _kicks_each(stops) * max(_FIRST_MEMBERS, round(members))


def spend_kicks(tours: TourSearch, stops: int, kicks: int) -> None:
    """Share the kicks among members of as few rounds as can hold them. No clock is read."""
    each, budget = _kicks_each(stops), tours.budget
    members = kicks // each if tours.size <= _MOST_CITIES and kicks >= _FEWEST_MEMBERS * each else 0
    rounds = math.ceil(members / _largest_round(tours))
    for _ in range(rounds):
        if budget.exhausted:
            return
        tours.evolve(members // rounds + 1, each)
    if left := kicks - (members // rounds * rounds * each if rounds else 0):
        tours.kick(left)


def spend_time(tours: TourSearch, stops: int) -> None:
    """Time a small round, run the largest that will end in time, and so on. Kicks use the rest."""
    budget, each = tours.budget, _kicks_each(stops)
    # A member costs less than the preparation did, and breeding adds to that as the size grows.
    members, seconds = _FIRST_MEMBERS, budget.elapsed * (3 + tours.size / 2000)
    most = _FIRST_MEMBERS if tours.size <= _MOST_CITIES else 0
    while (
        count := int(min(most, members * (0.85 * budget.remaining / seconds) ** (1 / _GROWTH)))
    ) >= _FEWEST_MEMBERS:
        began = budget.elapsed
        tours.evolve(count, each)
        members, seconds = count, budget.elapsed - began
        most = min(_largest_round(tours), 10 * count)
    if not budget.exhausted:
        tours.kick(None)


def _kicks_each(stops: int) -> int:
    return math.ceil(stops / _STOPS_A_KICK)


def _largest_round(tours: TourSearch) -> int:
    return min(_MOST_MEMBERS, _MOST_CELLS // min(tours.size, _MOST_CITIES))
