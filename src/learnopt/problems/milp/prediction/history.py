"""Predicting each integer variable from its values on past days, found by a hash of its name.

Ridge regression on the days' costs, bounds and right-hand sides gives each past day a weight, and
the days vote. That is kernel regression with a linear kernel, so there is nothing to fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Floats, Ints
from learnopt.core.model import Model
from learnopt.problems.milp.prediction.day import FEATURES, Day, places_of
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.periods import Periods, family_of
from learnopt.problems.milp.prediction.trust import UsualRanges

FEWEST_DAYS = 3
"""A variable that was seen on fewer is left to the solver."""
LEAST_KNOWN = 0.5
"""The share of a day's integer variables that must be known, for any to be predicted."""
_MOST_PROBES = 1500
_MOST_RANGES = 100_000
_MOST_STORED_VALUES = 2 * 10**7
_EXACT = 2**24
"""A model's weights are float32, which holds whole numbers up to this."""
_ABSENT = -(2.0**100)
_RIDGES = (0.1, 0.5, 2.0, 1e6)
_MOST_SURPRISING = 0.4
_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class History:
    """NaN stands for a variable that a day did not have."""

    keys: Ints
    """Of the integer variables, sorted."""
    values: Floats
    """Shape (days, keys)."""
    probes: Ints
    """The sorted keys of a sample of all variables, whose features describe a day."""
    features: Floats
    """Shape (days, probes * FEATURES)."""
    ridge: float
    periods: Periods = field(default_factory=Periods)
    ranges: UsualRanges | None = None
    """Of every variable. Without them, those of the probes tell an unusual day."""

    @classmethod
    def of(
        cls, days: Sequence[Day], solutions: Sequence[Floats], periods: Periods | None = None
    ) -> "History":
        """Of very large programs, it keeps the first days that fit in a model file."""
        keys = _recurring([day.keys[day.integer] for day in days])
        probes = _recurring([day.keys for day in days])[:_MOST_PROBES]
        days = days[: max(FEWEST_DAYS + 1, _MOST_STORED_VALUES // max(1, len(keys)))]
        values = np.array([day.lookup(keys, x) for day, x in zip(days, solutions, strict=False)])
        values[np.abs(values) > _EXACT] = np.nan
        features = np.array([day.lookup(probes, day.features).ravel() for day in days])
        fits = [
            cls(keys, values.round(), probes, features, ridge, periods or Periods())
            for ridge in _RIDGES
        ]
        return min(fits, key=History._error_left_out)

    def with_ranges(self, days: Sequence[Day], names: Sequence[Sequence[str]]) -> "History":
        """`names` are those of each day's variables."""
        keys = _recurring([day.keys for day in days])[:_MOST_RANGES]
        past = np.array([day.lookup(keys, day.features) for day in days], np.float32)
        family_of_key: dict[int, str] = {}
        for day, own_names in zip(days, names, strict=True):
            new = np.flatnonzero(~np.isin(day.keys, list(family_of_key))).tolist()
            family_of_key |= {int(day.keys[place]): family_of(own_names[place]) for place in new}
        families = np.unique([family_of_key[key] for key in keys.tolist()], return_inverse=True)[1]
        are_the_same = all(len(day.keys) == len(family_of_key) for day in days)
        size = len(family_of_key) if are_the_same else 0
        return replace(self, ranges=UsualRanges.of(keys, past, families, size))

    @classmethod
    def in_model(cls, model: Model, prefix: str, description: dict[str, Any]) -> "History":
        days, keys, probes = (int(description[name]) for name in ("days", "variables", "probes"))
        shapes: dict[str, tuple[int, ...]] = {
            "keys": (2, keys),
            "values": (days, keys),
            "probes": (2, probes),
            "features": (days, probes * FEATURES),
        }
        if ranged := int(description.get("ranges", 0)):
            shapes |= {"range_keys": (2, ranged), "ranges": (2, ranged, FEATURES)}
        model.check_shapes({prefix + name: shape for name, shape in shapes.items()})
        if not (min(days, keys, probes) > 0 and 0 < description["ridge"] < np.inf):
            raise ValueError("its sizes must be above 0")
        stored = {name: model.weights[prefix + name].astype(float) for name in shapes}
        ranges = None
        if ranged:
            lowest, highest = stored["ranges"]
            ranges = UsualRanges(
                _joined(stored["range_keys"]), lowest, highest, int(description["size"])
            )
        return cls(
            keys=_joined(stored["keys"]),
            values=np.where(stored["values"] == _ABSENT, np.nan, stored["values"]),
            probes=_joined(stored["probes"]),
            features=np.where(stored["features"] == _ABSENT, np.nan, stored["features"]),
            ridge=description["ridge"],
            periods=Periods(bool(description.get("dates")), tuple(description.get("running", ()))),
            ranges=ranges,
        )

    def description(self) -> dict[str, Any]:
        days, variables = self.values.shape
        described = {
            "days": days,
            "variables": variables,
            "probes": len(self.probes),
            "ridge": self.ridge,
            "dates": self.periods.dates,
            "running": list(self.periods.running),
        }
        if self.ranges is not None:
            described |= {"ranges": len(self.ranges.keys), "size": self.ranges.size}
        return described

    def weights(self) -> dict[str, Floats]:
        arrays = {
            "keys": _halves(self.keys),
            "values": np.nan_to_num(self.values, nan=_ABSENT),
            "probes": _halves(self.probes),
            "features": np.nan_to_num(self.features, nan=_ABSENT),
        }
        if self.ranges is not None:
            arrays["range_keys"] = _halves(self.ranges.keys)
            arrays["ranges"] = np.stack([self.ranges.lowest, self.ranges.highest])
        return {name: array.astype(np.float32) for name, array in arrays.items()}

    def without(self, day: int) -> "History":
        """For leave-one-out cross-validation."""
        others = np.arange(len(self.values)) != day
        return replace(self, values=self.values[others], features=self.features[others])

    def guess(self, program: LinearProgram) -> Guess | None:
        """None if the names are others, or stand for other things."""
        day = Day.of(program, self.periods)
        places, known = places_of(day.keys, self.keys)
        known &= day.integer
        today = day.lookup(self.probes, day.features).ravel()
        if known.sum() <= LEAST_KNOWN * day.integer.sum() or self._is_surprising(today):
            return None
        values, doubts = self._vote(today)
        return Guess(
            values=np.where(known, values[places], 0),
            doubts=np.where(known, doubts[places], np.inf),
            unusual=(self.ranges or self._ranges_of_probes).what_is_unusual(day, program.names),
        )

    @cached_property
    def _ranges_of_probes(self) -> UsualRanges:
        past = self.features.reshape(len(self.features), -1, FEATURES)
        return UsualRanges.of(self.probes, past, families=np.zeros(len(self.probes), int))

    def _is_surprising(self, today: Floats) -> bool:
        """Whether so many variables are far outside their past that it is hardly the same plant."""
        least = np.fmin.reduce(self.features)
        most = np.fmax.reduce(self.features)
        slack = most - least + _MARGIN * np.maximum(np.abs(least), np.abs(most))
        outside = ((today < least - slack) | (today > most + slack)).reshape(-1, FEATURES)
        present = ~np.isnan(today[::FEATURES])
        return bool(outside.any(axis=1).sum() >= _MOST_SURPRISING * present.sum())

    def _vote(self, today: Floats) -> tuple[Floats, Floats]:
        """Each key's value and doubt. Only a value that never varied has no doubt at all."""
        weights = self._weights_of_days(today)
        seen = ~np.isnan(self.values)
        filled = _filled(self.values)
        values = (weights @ filled).clip(filled.min(axis=0), filled.max(axis=0)).round()
        dissent = _filled(np.where(seen, self.values != values, np.nan))
        doubts = np.maximum(weights @ dissent, 0.25 * dissent.mean(axis=0))
        return values, np.where(seen.sum(axis=0) >= FEWEST_DAYS, doubts, np.inf)

    def _weights_of_days(self, today: Floats) -> Floats:
        """They sum to 1, and some may be negative."""
        mean, spread, past = _standardised(self.features)
        query = np.nan_to_num((today - mean) / spread)
        kernel = past @ past.T + self.ridge * np.eye(len(past))
        weights = np.linalg.solve(kernel, past @ query)
        return np.asarray(weights - weights.mean() + 1 / len(past))

    def _error_left_out(self) -> float:
        """The squared error of each day's values, predicted from the other days."""
        past = _standardised(self.features)[2]
        days = len(self.values)
        kernel = past @ past.T
        hat = kernel @ np.linalg.inv(kernel + self.ridge * np.eye(days)) + 1 / days
        filled = _filled(self.values)
        errors = (filled - hat @ filled) / (1 - hat.diagonal()[:, None])
        return float(np.minimum(errors**2, 1).sum())


def _halves(keys: Ints) -> Floats:
    """Each half of a key is small enough for float32."""
    return np.stack(np.divmod(keys, _EXACT)).astype(float)


def _joined(halves: Floats) -> Ints:
    high, low = halves.clip(0, _EXACT).astype(np.int64)
    return np.asarray(high * _EXACT + low)


def _recurring(keys_by_day: Sequence[Ints]) -> Ints:
    keys, counts = np.unique(np.concatenate(keys_by_day), return_counts=True)
    return keys[counts >= FEWEST_DAYS]


def _filled(table: Floats) -> Floats:
    """With each column's mean in place of its NaNs."""
    seen = ~np.isnan(table)
    return np.where(seen, table, np.nansum(table, axis=0) / seen.sum(axis=0).clip(1))


def _standardised(features: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the spread and the result, in which a day's length is about 1."""
    filled = _filled(features)
    mean = filled.mean(axis=0)
    spread = filled.std(axis=0)
    varies = spread > 1e-6 * np.abs(mean)
    spread = np.where(varies, spread * np.sqrt(varies.sum()), np.inf)
    return mean, spread, (filled - mean) / spread
