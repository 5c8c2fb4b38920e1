"""How one kind of vehicle gets from stop to stop."""

from typing import NamedTuple

from learnopt.core.arrays import Floats


class Profile(NamedTuple):
    """Both have the shape (origins, destinations). A leg that cannot be used is infinite."""

    distances: Floats
    """The durations again, if the instance has no distances."""
    durations: Floats
