"""A mixed-integer linear program as arrays, which either back end loads without any text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnopt.backends.entry_names import EntryNames, EntryValues
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError

INFINITY = 1e20
"""Both solvers take a bound of this size for none."""


class SparseRows(NamedTuple):
    """Compressed sparse rows. SciPy takes longer to import than a small program takes to solve."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of_entries(cls, rows: Ints, columns: Ints, values: Floats, height: int) -> "SparseRows":
        """Entries at one place are added up, and zeros are left out."""
        width = int(columns.max(initial=0)) + 1
        places, owners = np.unique(rows.astype(np.int64) * width + columns, return_inverse=True)
        sums = np.bincount(owners, values, len(places))
        rows, columns = np.divmod(places[sums != 0], width)
        return cls(np.searchsorted(rows, np.arange(height + 1)), columns, sums[sums != 0])

    @property
    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, entries: Floats) -> Floats:
        """For each row, the total of a number for each entry."""
        return np.bincount(self.owners, entries, len(self.starts) - 1).astype(float)


class Row(NamedTuple):
    """`lower <= values @ x[columns] <= upper`, with no column twice."""

    columns: Ints
    values: Floats
    lower: float = -math.inf
    upper: float = math.inf
    name: str = "extra"

    def times(self, factor: float) -> "Row":
        """`factor` is positive."""
        limits = factor * self.lower, factor * self.upper
        return Row(self.columns, factor * self.values, *limits, self.name)

    def activity(self, values: Floats) -> float:
        return float(self.values @ values[self.columns])


def sign_of(maximise: bool) -> int:
    """An objective times this is to be minimised."""
    return -1 if maximise else 1


@dataclass(frozen=True, eq=False, repr=False)
class LinearProgram:
    """Optimise `costs @ x + offset`, where `row_lower <= matrix @ x <= row_upper`.

    Make one with `of`. Its arrays are shared, and never changed.
    """

    names: Sequence[str]
    """No two are the same."""
    costs: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    rows: SparseRows
    row_lower: Floats
    row_upper: Floats
    row_names: Sequence[str]
    offset: float = 0.0
    maximise: bool = False

    @classmethod
    def of(
        cls,
        costs: ArrayLike,
        matrix: Any,
        *,
        row_lower: ArrayLike = -math.inf,
        row_upper: ArrayLike = math.inf,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = math.inf,
        integer: ArrayLike = False,
        names: Sequence[str] | None = None,
        row_names: Sequence[str] | None = None,
        offset: float = 0.0,
        maximise: bool = False,
    ) -> "LinearProgram":
        """`matrix` is SparseRows with no entry twice, or a dense or SciPy matrix.

        A single number stands for all. A name that comes again becomes `name#2`.
        """
        costs = np.array(costs, float)
        rows = matrix if isinstance(matrix, SparseRows) else _sparse_rows(matrix)
        width = len(costs)
        height = len(rows.starts) - 1
        program = cls(
            distinct([f"x{i + 1}" for i in range(width)] if names is None else names),
            costs,
            _limits(lower, width),
            _limits(upper, width),
            np.broadcast_to(np.asarray(integer, bool), width).copy(),
            SparseRows(*map(np.array, rows, (np.int32, np.int32, float))),
            _limits(row_lower, height),
            _limits(row_upper, height),
            distinct([f"r{i + 1}" for i in range(height)] if row_names is None else row_names),
            float(offset),
            bool(maximise),
        )
        program._check_numbers()
        return program

    @cached_property
    def places(self) -> dict[str, int]:
        """The column of each name."""
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def matrix(self) -> Any:
        """A SciPy `csr_array`."""
        from scipy.sparse import csr_array

        return csr_array(self.rows[::-1], shape=(len(self.row_names), len(self.names)))

    @property
    def sign(self) -> int:
        """An objective times this is to be minimised."""
        return sign_of(self.maximise)

    def row(self, place: int) -> Row:
        entries = slice(*self.rows.starts[place : place + 2])
        return Row(
            columns=self.rows.columns[entries],
            values=self.rows.values[entries],
            lower=float(self.row_lower[place]),
            upper=float(self.row_upper[place]),
            name=self.row_names[place],
        )

    def bounds_fixing_integers(self, values: Floats) -> tuple[Floats, Floats]:
        """The lower and upper bounds, with each integer variable held at its value."""
        lower = np.where(self.integer, values, self.lower)
        upper = np.where(self.integer, values, self.upper)
        return lower, upper

    def with_only(self, rows: Ints) -> "LinearProgram":
        """With only these rows, which are in ascending order."""
        entries = np.isin(self.rows.owners, rows)
        starts = np.append(0, np.cumsum(np.diff(self.rows.starts)[rows])).astype(np.int32)
        return replace(
            self,
            rows=SparseRows(starts, self.rows.columns[entries], self.rows.values[entries]),
            row_lower=self.row_lower[rows],
            row_upper=self.row_upper[rows],
            row_names=[self.row_names[row] for row in rows.tolist()],
        )

    def objective(self, values: Floats) -> float:
        return math.fsum((self.costs * values)[values != 0].data) + self.offset

    def activities(self, values: Floats) -> Floats:
        return self.rows.sums(self.rows.values * values[self.rows.columns])

    def by_name(self, values: Floats) -> Mapping[str, float]:
        """The values that are not zero."""
        if isinstance(self.names, EntryNames):
            return EntryValues(self.names, values)
        names = compress(self.names, (values != 0).tolist())
        return dict(zip(names, values[values != 0].tolist(), strict=True))

    def restricted(
        self, lower: Floats | None = None, upper: Floats | None = None, rows: Sequence[Row] = ()
    ) -> "LinearProgram":
        """With other bounds, and more rows."""
        bounded = replace(
            self,
            lower=self.lower if lower is None else lower,
            upper=self.upper if upper is None else upper,
        )
        if not rows:
            return bounded
        columns, values, lows, highs, names = zip(*rows, strict=True)
        ends = self.rows.starts[-1] + np.cumsum(list(map(len, columns)))
        return replace(
            bounded,
            rows=SparseRows(
                np.concatenate([self.rows.starts, ends]).astype(np.int32),
                np.concatenate([self.rows.columns, *columns]).astype(np.int32),
                np.concatenate([self.rows.values, *values]),
            ),
            row_lower=np.concatenate([self.row_lower, lows]),
            row_upper=np.concatenate([self.row_upper, highs]),
            row_names=distinct([*self.row_names, *names]),
        )

    def _check_numbers(self) -> None:
        entries = self.rows.sums(np.where(np.abs(self.rows.values) < INFINITY, 0.0, 1.0))
        for what, names, wrong in (
            ("The cost of", self.names, ~(np.abs(self.costs) < INFINITY)),
            ("A bound of", self.names, ~((self.lower < math.inf) & (self.upper > -math.inf))),
            ("A coefficient in", self.row_names, entries > 0),
            (
                "A limit of",
                self.row_names,
                ~((self.row_lower < math.inf) & (self.row_upper > -math.inf)),
            ),
        ):
            if wrong.any():
                name = names[int(wrong.argmax())]
                raise InputError(f"{what} {name!r} is not a number, or is 1e20 or more in size.")
        if not math.isfinite(self.offset):
            raise InputError(f"The objective's constant is {self.offset}. It must be finite.")


def distinct(names: Iterable[str]) -> Sequence[str]:
    """The first of each name is kept, and the others are numbered from `#2`."""
    if isinstance(names, EntryNames) and names.are_distinct:
        return names
    listed = list(names)
    taken = set(listed)
    if len(taken) < len(listed):
        counts: dict[str, int] = {}
        for place, name in enumerate(listed):
            counts[name] = counts.get(name, 0) + 1
            if counts[name] > 1:
                while f"{name}#{counts[name]}" in taken:
                    counts[name] += 1
                listed[place] = f"{name}#{counts[name]}"
    return listed


def _limits(given: ArrayLike, count: int) -> Floats:
    limits = np.broadcast_to(np.asarray(given, float), count)
    return np.where(np.abs(limits) >= INFINITY, np.copysign(math.inf, limits), limits)


def _sparse_rows(matrix: Any) -> SparseRows:
    from scipy.sparse import csr_array

    matrix = csr_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return SparseRows(matrix.indptr, matrix.indices, matrix.data)
