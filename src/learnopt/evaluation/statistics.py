"""Summaries of measurements."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats

_RESAMPLES = 2000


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


def gap_percent(objective: float, reference: float, maximise: bool) -> float:
    """How much worse an objective is than the reference. It is negative if it is better."""
    loss = reference - objective if maximise else objective - reference
    return 100 * loss / (abs(reference) or 1)


class Speedup(NamedTuple):
    """How many times faster, with a 95% confidence interval."""

    ratio: float
    low: float
    high: float

    def __str__(self) -> str:
        verdict = ", so no clear gain" if self.low <= 1 <= self.high else ""
        return f"{self.ratio:.2f}x (95% interval {self.low:.2f} to {self.high:.2f}{verdict})"


def shifted_geometric_mean(values: Sequence[float], shift: float) -> float:
    """The shift keeps the smallest values from counting for too much."""
    return shift * math.expm1(fmean(math.log1p(value / shift) for value in values))


def speedup(
    baseline_seconds: Sequence[float], our_seconds: Sequence[float], shift: float = 1.0
) -> Speedup:
    """The ratio of shifted geometric means. The interval is a seeded bootstrap over the pairs.

    One pair says nothing of the spread, so its interval is from 0 to infinity.
    """
    from scipy.special import ndtr, stdtrit

    logs = np.log1p(np.array(list(zip(baseline_seconds, our_seconds, strict=True))) / shift)
    count = len(logs)

    def ratios(samples: Floats) -> Floats:
        theirs, ours = np.maximum(np.expm1(samples.mean(axis=-2)), 1e-12).T
        return np.asarray(theirs / ours)

    if count == 1:
        return Speedup(float(ratios(logs)), 0.0, math.inf)
    resampled = ratios(logs[np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))])
    # Plain percentiles are too narrow for few pairs. These are widened as Student's t would be.
    tail = ndtr(stdtrit(count - 1, 0.025) * math.sqrt(count / (count - 1)))
    return Speedup(float(ratios(logs)), *np.quantile(resampled, [tail, 1 - tail]).tolist())
