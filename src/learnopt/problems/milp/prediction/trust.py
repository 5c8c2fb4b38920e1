"""When a prediction may be the answer: on a day like the past ones, by a predictor that passed."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.milp.prediction.day import FEATURES, Day

USUAL_GAP = 1e-3
"""What a prediction aims for where the user gives no gap."""
MOST_EXCESS = 0.01
FEWEST_VALIDATED = 4
_MEAN_EXCESS_IN_GAPS = 1.5
"""Training aims at less than one gap, and a mean over a few days is noisy."""
_LEAST_MARGIN, _MOST_MARGIN = 0.5, 3.0
"""In widths of a number's past range."""
_NOISE = 1e-5
_CHANGES = (
    "the cost of {name} is {value}",
    "the lower bound of {name} is {value}",
    "the upper bound of {name} is {value}",
    "a coefficient of {name} has changed",
    "the limit of a row with {name} has changed",
)
"""For each feature of a variable."""


def passes_validation(excesses: Sequence[float], gap: float) -> bool:
    """Each excess is that of a day's prediction over its solution by a solve that finished."""
    return (
        len(excesses) >= FEWEST_VALIDATED
        and fmean(excesses) <= _MEAN_EXCESS_IN_GAPS * gap
        and max(excesses) <= max(MOST_EXCESS, 2 * gap)
    )


class UsualRanges(NamedTuple):
    """The interval in which each feature of each variable lies on an ordinary day."""

    keys: Ints
    """Sorted."""
    lowest: Floats
    """Shape (keys, FEATURES), as is `highest`."""
    highest: Floats
    size: int
    """The number of variables, if every past day had the same ones, or else 0."""

    @classmethod
    def of(cls, keys: Ints, past: Floats, families: Ints, size: int = 0) -> "UsualRanges":
        """`past` has the shape (days, keys, FEATURES), with NaN where a day lacked the variable.

        Each range is widened by as much as the past days of that variable's family call for.
        """
        lowest = np.fmin.reduce(past)
        highest = np.fmax.reduce(past)
        margins = _NOISE * np.maximum(np.abs(lowest), np.abs(highest)) + _NOISE**2
        for feature in range(FEATURES):
            margins[:, feature] += _margins(past[..., feature], families, margins[:, feature])
        return cls(keys, lowest - margins, highest + margins, size)

    def what_is_unusual(self, day: Day, names: Sequence[str]) -> str | None:
        """In words. `names` are those of the day's variables."""
        today = day.lookup(self.keys, day.features)
        if self.size and (len(day.keys) != self.size or np.isnan(today).any()):
            return "its variables are not those that every past day had"
        outside = np.argwhere((today < self.lowest) | (today > self.highest))
        if not len(outside):
            return None
        place, feature = outside[outside[:, 1].argmin()]
        name = names[int(np.argmax(day.keys == self.keys[place]))]
        change = _CHANGES[feature].format(name=name, value=f"{today[place, feature]:.6g}")
        return f"{change}, unlike on the days that were learned from"


def _margins(past: Floats, families: Ints, noise: Floats) -> Floats:
    """By leave-one-out: how far the most extreme day lay outside the range of the other days."""
    ordered = np.sort(past, axis=0)
    seen = np.count_nonzero(~np.isnan(past), axis=0)
    every = np.arange(len(seen))
    lowest = ordered[0]
    next_lowest = ordered[np.minimum(1, seen - 1), every]
    highest = ordered[seen - 1, every]
    next_highest = ordered[np.maximum(0, seen - 2), every]
    width = highest - lowest
    width_of_others = np.minimum(next_highest - lowest, highest - next_lowest)
    varies = width_of_others > noise

    excursions = np.where(varies, width / np.maximum(width_of_others, noise) - 1, 0)
    in_widths = (1.5 * _most_in_family(excursions, families)).clip(_LEAST_MARGIN, _MOST_MARGIN)

    # Where numbers that are the same on most days have differed on several occasions, as when now
    # one person is on leave and now another, any number of their family may differ as much.
    differences = np.nan_to_num(np.abs(past - ordered[seen // 2, every]))
    is_steady = ~varies | (2 * np.count_nonzero(differences > noise, axis=0) < seen)
    has_differed = is_steady & (width > noise)
    occasions = np.unique(np.stack([families, differences.argmax(axis=0)])[:, has_differed], axis=1)
    is_habit = np.bincount(occasions[0], minlength=families.max() + 1) >= 2
    habitual = is_habit[families] * _most_in_family(width * has_differed, families)
    return np.asarray(np.maximum(varies * in_widths * width, habitual))


def _most_in_family(values: Floats, families: Ints) -> Floats:
    most = np.zeros(families.max() + 1)
    np.maximum.at(most, families, values)
    return np.asarray(most[families])
