"""A program as one day of a plant: its variables under hashes of their names, with features."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import compress
from typing import NamedTuple

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.milp.formats.mps_writer import writable
from learnopt.problems.milp.prediction.periods import Periods

FEATURES = 5
"""A variable's cost and two bounds, and the sums of its coefficients and of its rows' limits."""
KEY_BITS = 48
_WEIGHT = 3
"""The feature that sums the sizes of a variable's coefficients."""
_ALIKE = 0.1
_LARGEST = 1e20
_PUNCTUATION = bytes.maketrans(b"[](),", b"_____")


class Day(NamedTuple):
    keys: Ints
    """Hashes of the variables' names."""
    integer: Bools
    features: Floats
    """Shape (variables, FEATURES)."""

    @classmethod
    def of(cls, program: LinearProgram, periods: Periods | None = None) -> "Day":
        """`x[1,2]` is the same as `x(1_2)`, since tools write both. Rows' names are unused."""
        names = (periods or Periods()).counted(writable(program.names))
        plain = "\n".join(names).encode().translate(_PUNCTUATION).split(b"\n")
        digests = b"".join([blake2b(name, digest_size=8).digest() for name in plain])
        keys = np.frombuffer(digests, "<u8") % 2**KEY_BITS
        rows = program.rows
        sides = np.stack([program.row_lower, program.row_upper])
        side = np.where(np.isfinite(sides), sides, 0).sum(axis=0)
        weights = np.bincount(rows.columns, np.abs(rows.values), len(names))
        limits = np.bincount(rows.columns, np.sign(rows.values) * side[rows.owners], len(names))
        features = np.stack([program.costs, program.lower, program.upper, weights, limits], axis=1)
        # A model file holds them as float32.
        features = features.clip(-_LARGEST, _LARGEST).astype(np.float32).astype(float)
        return cls(keys.astype(np.int64), program.integer, features)

    def lookup(self, keys: Ints, values: Floats) -> Floats:
        """From an entry for each variable to one for each of these sorted keys, or NaN."""
        found = np.full((len(keys), *values.shape[1:]), np.nan)
        places, known = places_of(self.keys, keys)
        found[places[known]] = values[known]
        return found


def periods_in(programs: Sequence[LinearProgram]) -> Periods:
    return Periods.found_in([writable(program.names) for program in programs])


def in_overlap(program: LinearProgram, periods: Periods, listed: Floats) -> Floats:
    """An earlier horizon's values for today's variables, with NaN beyond its last period.

    `listed` has NaN where that solution names no such variable. Solutions list no zeros.
    """
    moments = periods.moments(writable(program.names))
    last = max(compress(moments, ~np.isnan(listed)), default=())
    overlaps = [() < moment <= last for moment in moments]
    return np.where(overlaps, np.nan_to_num(listed), np.nan)


def recurring(first: Day, second: Day) -> int:
    """How many integer variables of one day are in the other, with like coefficients."""
    keys = np.unique(first.keys[first.integer])
    before, after = (day.lookup(keys, day.features[:, _WEIGHT]) for day in (first, second))
    return int(np.count_nonzero(np.abs(after - before) <= _ALIKE * before))


def places_of(keys: Ints, among: Ints) -> tuple[Ints, Bools]:
    """Where each key is among sorted ones, and whether it is there at all."""
    if not len(among):
        return np.zeros(len(keys), int), np.zeros(len(keys), bool)
    places = np.searchsorted(among, keys).clip(max=len(among) - 1)
    return places, among[places] == keys
