"""Summaries of measurements."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    mean: float
    error: float | None
    """The standard error of the mean, which one value does not give."""

    def __format__(self, spec: str) -> str:
        error = "" if self.error is None else f" ± {self.error:{spec}}"
        return f"{self.mean:{spec}}{error}"


def estimate(values: Sequence[float]) -> Estimate:
    error = stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
    return Estimate(fmean(values), error)


def gap_percent(objective: float, reference: float) -> float:
    """How far an objective is from the best, whichever way the problem is optimised."""
    return 100 * abs(objective - reference) / (abs(reference) or 1)
