"""The search's parameters, and their values for each kind of instance.

They were fitted on generated instances.
"""

from dataclasses import dataclass, replace

from learnopt.problems.vrp.engine.data import WALK
from learnopt.problems.vrp.engine.drive.neighbours import is_timed
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.model.features import Feature, features_of
from learnopt.problems.vrp.model.instance import VRP

_FEW_STOPS = 12
"""With fewer stops, the search is hot enough to try nearly every plan."""
_BRIEF = 50
"""With fewer iterations for each stop, there is no time to mend routes that break a rule."""
_LONG = 200
"""With fewer, there is no time for a second run."""
_ITERATIONS_TO_COOL = 12
"""For each stop, from the usual first temperature. A hotter start needs more."""
_MOST_FOR_FEWER_ROUTES = 600
"""Stops. Among more, one route is too small a share to be worth a second run."""
_USUAL_ROUTE = 12
"""Stops. The values below suit routes up to this long."""
_LARGE, _FEWEST_ITERATIONS = 1000, 10_000
_DEFAULT_SECONDS = 0.0025
"""For each stop."""


@dataclass(frozen=True)
class Tuning:
    """Temperatures and penalties are in usual costs of a leg. Chances are from 0 to 1.

    A field that has no text here is explained in `Settings`.
    """

    first_temperature: float = 0.8
    last_temperature: float = 0.04
    removed: float = 9
    """How many stops a ruin removes, on average."""
    longest_string: float = 7
    width: int = 8
    spread: int = 200
    recalled: int = 10
    split: float = 0.5
    blink: float = 0.08
    depot_legs: float = 0.25
    wide: float = 0.015
    tails: float = 0.3
    vehicle: float = 0.12
    trip: float = 0.15
    opening: float = 0.03
    closing: float = 0.0
    at_a_loss: float = 0.3
    force: float = 0.125
    doubt: float = 0.3
    first_penalty: float = 5.0
    least_penalty: float = 0.4
    stuck_penalty: float = 30.0
    penalty_step: float = 0.005
    violated_share: float = 0.1
    """How much of the time a route should break a rule, at first. It falls to nothing."""
    prize_factor: float = 1.0
    """Prizes count this many times at first, as a route may pay only once it is well planned."""
    true_prizes_from: float = 0.75
    """The share of the run by which they have fallen to their true values."""
    tries_fewer_routes: bool = False
    """The end of the run goes to a second, cooler one with one route fewer."""
    soft_until: float = 0.9
    """The share of the run after which no route breaks a rule."""


_TINY = Tuning(first_temperature=5, last_temperature=0.5, width=12, blink=0.5, closing=0.1)
_WINDOWS = Tuning(
    first_temperature=2.3,
    last_temperature=0.06,
    removed=7.5,
    width=12,
    depot_legs=0.11,
    wide=0.01,
    tails=0.9,
    doubt=0.5,
    least_penalty=0.25,
    soft_until=0.85,
)


def tuning_for(prepared: Prepared, iterations: float, route_size: float) -> Tuning:
    stops = len(prepared.clients)
    if stops < _FEW_STOPS:
        return _TINY
    timed, for_each = is_timed(prepared.instance), iterations / stops
    tuning = _WINDOWS if timed else Tuning()
    if has_prizes := prepared.data.stops["prize"].any():
        tuning = replace(tuning, recalled=8, at_a_loss=0.2, closing=0.01, prize_factor=1.4)
    # A route would rather break a rule than pay for lateness that is only a last resort.
    if for_each < _BRIEF or prepared.data.timings["late_fee"].any():
        tuning = replace(tuning, soft_until=0, prize_factor=1)
    elif timed and not has_prizes:
        is_worth_it = stops <= _MOST_FOR_FEWER_ROUTES and for_each >= _LONG
        tuning = replace(tuning, tries_fewer_routes=is_worth_it)
    # To reshape a long route, many legs must change at once, and that takes a hotter search.
    length = max(1.0, route_size / _USUAL_ROUTE)
    heat = min(length**0.75, max(1.0, for_each / _ITERATIONS_TO_COOL))
    # A route that is picked at random is seldom near among very many, and slow if it is long.
    near = max(0.1, min(_LARGE / stops, length**-0.75))
    return replace(
        tuning,
        first_temperature=heat * tuning.first_temperature,
        tails=min(0.9, length * tuning.tails),
        depot_legs=near * tuning.depot_legs,
        wide=near * tuning.wide,
    )


def usual_rate(instance: VRP) -> float:
    """About how many iterations a core does in a second."""
    if features_of(instance) & (WALK | Feature.COSTS_OF_DURATION):
        return 100_000
    return 340_000 if is_timed(instance) else 680_000


def default_iterations(instance: VRP) -> int:
    """Some milliseconds for each stop, whatever the rules. Past 1,000 stops it grows slowly."""
    stops, for_each = len(instance.clients), round(_DEFAULT_SECONDS * usual_rate(instance))
    return max(_FEWEST_ITERATIONS, for_each * min(stops, _LARGE + stops // 250))
