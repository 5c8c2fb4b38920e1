"""What steers the kernel from one slice of iterations to the next."""

from typing import NamedTuple

HARD = 1e30
"""A penalty that nothing outweighs."""
ALWAYS = 1024


class Settings(NamedTuple):
    """Chances are out of 1,024. With the defaults, an iteration only inserts its unserved seed."""

    temperature: float = 0.0
    longest_string: float = 0.0
    most_strings: float = 0.0
    most_recalled: int = 0
    """How many unserved stops near the seed are tried again."""
    width: int = 0
    """How many of a stop's neighbours it may be inserted beside."""
    spread: int = 1
    """A seed is drawn from this many in the list, from where the search has got to."""
    split_chance: int = 0
    """That a string keeps some stops in its middle."""
    blink_chance: int = 0
    """That an insertion overlooks one of the likeliest positions."""
    depot_legs_chance: int = 0
    """That insertion also looks at the first and last legs of other routes."""
    wide_chance: int = 0
    """That insertion also looks at routes that are neither ruined nor near."""
    tails_chance: int = 0
    """That a move begins with 2-opt* or 2-opt."""
    vehicle_chance: int = 0
    """That a move begins by changing a route's vehicle, in a mixed fleet."""
    trip_chance: int = 0
    """That a move begins by changing a trip or a reload."""
    opening_chance: int = 0
    """That an unserved seed begins a whole route, which may pay only when it is full."""
    closing_chance: int = 0
    """That all of the seed's route is removed."""
    route_size: float = 0.0
    """How many stops a usual route has."""
    loss_chance: int = 0
    """That optional stops are inserted at a loss, as the first of a cluster must be."""
    force_chance: int = 0
    """That stops are inserted at any cost: where some legs cannot be used, a route may keep the
    rules only once a later stop is in it."""
    penalty_rise: float = 1.0
    """A route's penalty is multiplied by this whenever a move leaves it violated."""
    penalty_fall: float = 1.0
    least_penalty: float = 0.0
    stuck_penalty: float = HARD
    """A route that is overloaded in spite of this penalty is ruined with routes anywhere."""
    doubt: float = 1.0
    """A detour of more than this share of the way to the last neighbour gets a wider look."""
