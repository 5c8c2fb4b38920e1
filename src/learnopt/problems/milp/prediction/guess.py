"""What a predictor says of a program's variables."""

from typing import NamedTuple

from learnopt.backends.highs.relaxation import Relaxation
from learnopt.core.arrays import Floats


class Guess(NamedTuple):
    """Each array has an entry for every variable."""

    values: Floats
    doubts: Floats
    """About the chance that the value is wrong. Infinite where nothing is predicted."""
    relaxation: Relaxation | None = None
    """Of the scaled program, if it has been solved."""
    unusual: str | None = None
    """In words, a way in which this day is unlike those that the predictor learned from."""
    earlier: Floats | None = None
    """The values for the same periods in an earlier horizon's solution, and NaN beyond it."""
