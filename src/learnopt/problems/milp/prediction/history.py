"""Predicting each integer variable from its values on past days, found by a hash of its name.

Ridge regression on the days' costs, bounds and right-hand sides gives each past day a weight, and
the days vote. That is kernel regression with a linear kernel, so there is nothing to fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.model import Model
from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.prediction.guess import Guess

FEATURES = 5
FEWEST_DAYS = 3
"""A variable that was seen on fewer is left to the solver."""
_WEIGHT = 3
"""The feature that sums the sizes of a variable's coefficients."""
_MOST_PROBES = 1500
_MOST_STORED_VALUES = 2 * 10**7
_EXACT = 2**24
"""A model's weights are float32, which holds whole numbers up to this."""
_LARGEST, _ABSENT = 1e20, -(2.0**100)
_PUNCTUATION = bytes.maketrans(b"[](),", b"_____")
_RIDGES = (0.1, 0.5, 2.0, 1e6)
_LEAST_KNOWN, _MOST_SURPRISING, _MARGIN = 0.5, 0.4, 0.1
_UNUSUAL_BY = 0.25
"""Of the width of a number's past range."""


class Day(NamedTuple):
    """A program's variables, as a history knows them."""

    keys: Ints
    """Hashes of their names, of 48 bits."""
    integer: Bools
    features: Floats
    """Shape (variables, FEATURES)."""

    @classmethod
    def of(cls, program: LinearProgram) -> "Day":
        """`x[1,2]` is the same as `x(1_2)`, since tools write both. Rows' names are unused."""
        names = "\n".join(writable(program.names)).encode().translate(_PUNCTUATION).split(b"\n")
        digests = b"".join([blake2b(name, digest_size=8).digest() for name in names])
        rows, sides = program.rows, np.stack([program.row_lower, program.row_upper])
        side = np.where(np.isfinite(sides), sides, 0).sum(axis=0)
        weights, limits = (
            np.bincount(rows.columns, entries, len(names))
            for entries in (np.abs(rows.values), np.sign(rows.values) * side[rows.owners])
        )
        features = np.stack([program.costs, program.lower, program.upper, weights, limits], axis=1)
        return cls(
            (np.frombuffer(digests, "<u8") % _EXACT**2).astype(np.int64),
            program.integer,
            features.clip(-_LARGEST, _LARGEST).astype(np.float32).astype(float),
        )

    def lookup(self, keys: Ints, values: Floats) -> Floats:
        """From an entry for each variable to one for each of these sorted keys, or NaN."""
        found = np.full((len(keys), *values.shape[1:]), np.nan)
        places, known = _places(self.keys, keys)
        found[places[known]] = values[known]
        return found


def names_carry_over(first: Day, second: Day) -> bool:
    """Whether most integer variables of one day are in the other, with like coefficients."""
    keys = np.unique(first.keys[first.integer])
    before, after = (day.lookup(keys, day.features[:, _WEIGHT]) for day in (first, second))
    alike = np.abs(after - before) <= _MARGIN * before
    return bool(len(keys) and alike.mean() > _LEAST_KNOWN)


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

    @classmethod
    def of(cls, days: Sequence[Day], solutions: Sequence[Floats]) -> "History":
        """Of very large programs, it keeps the first days that fit in a model file."""
        keys = _recurring([day.keys[day.integer] for day in days])
        probes = _recurring([day.keys for day in days])[:_MOST_PROBES]
        days = days[: max(FEWEST_DAYS + 1, _MOST_STORED_VALUES // max(1, len(keys)))]
        values = np.array([day.lookup(keys, x) for day, x in zip(days, solutions, strict=False)])
        values[np.abs(values) > _EXACT] = np.nan
        features = np.array([day.lookup(probes, day.features).ravel() for day in days])
        fits = [cls(keys, values.round(), probes, features, ridge) for ridge in _RIDGES]
        return min(fits, key=History._error_left_out)

    @classmethod
    def in_model(cls, model: Model, prefix: str, description: dict[str, float]) -> "History":
        days, keys, probes = (int(description[name]) for name in ("days", "variables", "probes"))
        shapes = {
            "keys": (2, keys),
            "values": (days, keys),
            "probes": (2, probes),
            "features": (days, probes * FEATURES),
        }
        model.check_shapes({prefix + name: shape for name, shape in shapes.items()})
        if not (min(days, keys, probes) > 0 and 0 < description["ridge"] < np.inf):
            raise ValueError("its sizes must be above 0")
        stored = {name: model.weights[prefix + name] for name in shapes}
        hashes = (stored[name].clip(0, _EXACT).astype(np.int64) for name in ("keys", "probes"))
        whole = [high * _EXACT + low for high, low in hashes]
        values, features = (
            np.where(stored[name] == _ABSENT, np.nan, stored[name].astype(float))
            for name in ("values", "features")
        )
        return cls(whole[0], values, whole[1], features, description["ridge"])

    def description(self) -> dict[str, float]:
        days, variables = self.values.shape
        return dict(days=days, variables=variables, probes=len(self.probes), ridge=self.ridge)  # noqa: C408

    def weights(self) -> dict[str, Floats]:
        arrays = {
            "keys": np.stack(np.divmod(self.keys, _EXACT)),
            "values": np.nan_to_num(self.values, nan=_ABSENT),
            "probes": np.stack(np.divmod(self.probes, _EXACT)),
            "features": np.nan_to_num(self.features, nan=_ABSENT),
        }
        return {name: array.astype(np.float32) for name, array in arrays.items()}

    def without(self, day: int) -> "History":
        """For leave-one-out cross-validation."""
        others = np.arange(len(self.values)) != day
        return replace(self, values=self.values[others], features=self.features[others])

    def guess(self, program: LinearProgram, as_answer: bool = False) -> Guess | None:
        """None if the names are others, or stand for other things.

        A day outside what the history has seen is good for a start, but gets no answer.
        """
        day = Day.of(program)
        places, known = _places(day.keys, self.keys)
        known &= day.integer
        today = day.lookup(self.probes, day.features).ravel()
        if known.sum() <= _LEAST_KNOWN * day.integer.sum() or self._is_surprising(today):
            return None
        if as_answer and self._is_unusual(today):
            return None
        values, doubts = self._vote(today)
        values, doubts = np.where(known, values[places], 0), np.where(known, doubts[places], np.inf)
        return Guess(values, doubts)

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        """Each feature's least and greatest value on the past days."""
        return np.fmin.reduce(self.features), np.fmax.reduce(self.features)

    def _is_unusual(self, today: Floats) -> bool:
        """Whether many of the numbers that vary from day to day are well outside their range."""
        least, most = self._range
        varies = (most > least) & ~np.isnan(today)
        outside = np.maximum(least - today, today - most) > _UNUSUAL_BY * (most - least)
        return bool((outside & varies).sum() > _MOST_SURPRISING * varies.sum())

    def _is_surprising(self, today: Floats) -> bool:
        least, most = self._range
        slack = most - least + _MARGIN * np.maximum(np.abs(least), np.abs(most))
        outside = ((today < least - slack) | (today > most + slack)).reshape(-1, FEATURES)
        present = ~np.isnan(today[::FEATURES])
        return bool(outside.any(axis=1).sum() >= _MOST_SURPRISING * present.sum())

    def _vote(self, today: Floats) -> tuple[Floats, Floats]:
        """Each key's value and doubt. Only a value that never varied has no doubt at all."""
        weights, seen = self._weights_of_days(today), ~np.isnan(self.values)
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
        past, days = _standardised(self.features)[2], len(self.values)
        kernel = past @ past.T
        hat = kernel @ np.linalg.inv(kernel + self.ridge * np.eye(days)) + 1 / days
        filled = _filled(self.values)
        errors = (filled - hat @ filled) / (1 - hat.diagonal()[:, None])
        return float(np.minimum(errors**2, 1).sum())


def _places(keys: Ints, among: Ints) -> tuple[Ints, Bools]:
    """Where each key is among sorted ones, and whether it is there at all."""
    if not len(among):
        return np.zeros(len(keys), int), np.zeros(len(keys), bool)
    places = np.searchsorted(among, keys).clip(max=len(among) - 1)
    return places, among[places] == keys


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
    mean, spread = filled.mean(axis=0), filled.std(axis=0)
    varies = spread > 1e-6 * np.abs(mean)
    spread = np.where(varies, spread * np.sqrt(varies.sum()), np.inf)
    return mean, spread, (filled - mean) / spread
