"""Whether a candidate beats the present model by more than the noise."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from learnopt.evaluation.split import LEAST_TO_COMPARE
from learnopt.evaluation.statistics import Speedup, speedup
from learnopt.io.text import counted

LEAST_GAIN = 1.03
"""A smaller gain is not worth a part, however sure it is."""


class Verdict(NamedTuple):
    """How many times less a candidate costs on the validation instances, with a 95% interval."""

    ratio: float
    low: float
    high: float
    instances: int
    failures: int = 0
    """Instances on which it was far worse than the present model."""
    enough: float = math.inf
    """A ratio above this wins, whatever its interval."""

    @property
    def wins(self) -> bool:
        is_tested = self.instances >= LEAST_TO_COMPARE and not self.failures
        is_clear = self.low > 1 and self.ratio > LEAST_GAIN
        return is_tested and (is_clear or self.ratio > self.enough)

    @property
    def ran_out(self) -> bool:
        """Whether there was too little time to tell."""
        return not self.failures and self.instances < LEAST_TO_COMPARE

    @property
    def is_settled(self) -> bool:
        """Whether more instances would be a waste. The margin pays for having looked after each."""
        clear = self.low > 1.2 or self.high < 1
        return self.failures > 0 or (clear and self.instances >= 2 * LEAST_TO_COMPARE)

    def __str__(self) -> str:
        if self.failures:
            return "not kept: it did not finish a validation instance nearly as soon as without it"
        if self.ran_out:
            return f"not kept: time ran out after {counted(self.instances, 'validation instance')}"
        return (
            f"{'kept' if self.wins else 'not kept'}: {Speedup(*self[:3])} on {self.instances} "
            "validation instances"
        )


def verdict_on(
    present: Sequence[float], candidate: Sequence[float], shift: float, failures: int = 0
) -> Verdict:
    if not present:
        return Verdict(1.0, 0.0, math.inf, 0)
    return Verdict(*speedup(present, candidate, shift), len(present), failures)
