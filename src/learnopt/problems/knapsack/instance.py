"""Items to choose from, and the limits that the chosen ones may not exceed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.selection import roles_by_name
from learnopt.io.tables.table import Table
from learnopt.problems.knapsack.arguments import limits_from, numbers_from, quantities_from
from learnopt.problems.knapsack.decimals import Decimals, coarsest_needed
from learnopt.problems.knapsack.limit import Limit

MAX_ITEMS = 1_000_000
MAX_COPIES = 10_000_000
"""In a solution, which lists each one."""


class WholeNumbers(NamedTuple):
    """The values and one limit in 64-bit integers, exact unless they span more than 18 digits.

    Only sums of weights up to twice the capacity are sure not to overflow.
    """

    weights: Ints
    """Rounded up, so whatever fits here does fit. At most `capacity + 1`."""
    capacity: int
    values: Ints
    """Rounded up, and 0 for an item with no `useful_copies`. Any sum of those copies is safe."""
    light_weights: Ints
    """Rounded down, so whatever does fit fits here."""
    value_unit: tuple[int, int]
    """What 1 in `values` is worth, as a numerator and a denominator."""


class Columns(NamedTuple):
    """Which of a table's columns, from 0, were read as what."""

    limits: list[int]
    value: int
    quantity: int | None
    label: int | None


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Knapsack:
    """Choose the most valuable items whose weights add up to at most the capacity.

    For several limits, `weights` and `capacity` are mappings with the same names, or lists with an
    entry for each limit. `quantities` says how many of each item may be taken; the default is one.
    A number means the decimal that it prints as, so weights of 0.1 and 0.2 fit in 0.3.
    """

    problem: ClassVar[str] = "knapsack"

    limits: tuple[Limit, ...]
    values: Floats
    quantities: Floats | None
    labels: Sequence[str] | None
    name: str
    unit: str | None
    """The unit of the values, if it is known."""
    source: Table | None
    """The table that the items were read from, a row for each."""
    source_columns: Columns | None

    def __init__(
        self,
        *,
        weights: ArrayLike | Mapping[str, ArrayLike],
        values: ArrayLike,
        capacity: float | Sequence[float] | Mapping[str, float],
        quantities: ArrayLike | None = None,
        labels: Sequence[object] | None = None,
        name: str = "knapsack",
        unit: str | None = None,
        source: Table | None = None,
        source_columns: Columns | None = None,
    ) -> None:
        vars(self).update(
            limits=limits_from(weights, capacity),
            values=numbers_from("values", values, dimensions=1),
            quantities=None if quantities is None else quantities_from(quantities),
            labels=None if labels is None else tuple(map(str, labels)),
            name=name,
            unit=unit,
            source=source,
            source_columns=source_columns,
        )
        self._check()

    def __repr__(self) -> str:
        limits = ", ".join(f"{limit.name} up to {limit.capacity:.10g}" for limit in self.limits)
        return f"Knapsack({self.name!r}, {self.size:,} items, {limits})"

    def _check(self) -> None:
        columns = [
            ("values", self.values),
            ("quantities", self.quantities),
            ("labels", self.labels),
        ]
        columns += [(f"of {limit.name}", limit.weights) for limit in self.limits]
        for what, column in columns:
            if column is not None and len(column) != self.size:
                raise InputError(
                    f"There are {self.size} weights but {len(column)} {what}. "
                    "Give one of each for every item."
                )
        if self.size > MAX_ITEMS:
            raise InputError(f"{self.size:,} items are too many: the limit is {MAX_ITEMS:,}.")
        for limit in self.limits:
            if limit.capacity < 0:
                raise InputError(
                    f"The capacity {limit.capacity:g} is negative. It must be 0 or more."
                )
            for item in np.flatnonzero(limit.weights < 0)[:1].tolist():
                raise InputError(
                    f"Item {self.labels_of([item])[0]} has the negative {limit.name} "
                    f"{limit.weights[item]:g}. It must be 0 or more."
                )
        count = self.size if self.quantities is None else self._check_copies()
        if math.isinf(float(np.abs(self.values).max(initial=0)) * count):
            raise InputError("The values are too large to add up. Give them in a larger unit.")

    def _check_copies(self) -> int:
        copies = self.useful_copies
        if min(limit.most_copies(copies) for limit in self.limits) > MAX_COPIES:
            raise InputError(
                f"{self.name}: more than the limit of {MAX_COPIES:,} copies could be taken, most "
                f"of item {self.labels_of([int(copies.argmax())])[0]}. Give it a smaller "
                "quantity, or count it in packs."
            )
        return int(copies.sum())

    @property
    def weights(self) -> Floats:
        """Those of the first limit."""
        return self.limits[0].weights

    @property
    def capacity(self) -> float:
        """That of the first limit."""
        return self.limits[0].capacity

    @property
    def size(self) -> int:
        return len(self.weights)

    def require_plain(self, subject: str) -> None:
        """Refuse quantities and several limits, which `subject` cannot take."""
        if len(self.limits) > 1:
            extra = "several limits"
        elif self.quantities is not None and (self.quantities != 1).any():
            extra = "quantities"
        else:
            return
        raise InputError(
            f"{self.name} has {extra}, and {subject} takes only one limit and one of each item. "
            "Solve it with the default method, exact."
        )

    @cached_property
    def columns(self) -> dict[str, dict[str, str]]:
        """Under `items`, the role of each column of the source."""
        if self.source is None or (read := self.source_columns) is None:
            return {}
        roles = {read.label: "label", read.quantity: "quantity", read.value: "value"}
        roles |= dict.fromkeys(read.limits, "weight")
        return {
            "items": roles_by_name(self.source, {c: r for c, r in roles.items() if c is not None})
        }

    @cached_property
    def useful_copies(self) -> Ints:
        """How many of each item are on offer and fit alone. None, of one that is worth nothing."""
        useful = self.values > 0
        for limit in self.limits:
            useful &= limit.weights <= limit.capacity
        if self.quantities is None:
            return useful.astype(np.int64)
        copies = useful * np.minimum(self.quantities, MAX_COPIES + 1).astype(np.int64)
        for limit in self.limits:
            heavy = limit.weights > 0
            fitting = limit.exact_capacity // limit.exact_weights[heavy]
            copies[heavy] = np.minimum(copies[heavy], fitting)
        return np.asarray(copies)

    @cached_property
    def whole(self) -> WholeNumbers:
        """The form in which methods decide what fits the first limit."""
        return self.whole_for(self.limits[0])

    def whole_for(self, limit: Limit) -> WholeNumbers:
        capacity = limit.exact_capacity
        copies = self.useful_copies
        step = coarsest_needed(capacity)
        weights = np.minimum(limit.exact_weights, capacity + step)
        values = np.where(copies, self._exact_values.whole, 0)
        offered = values if self.quantities is None else values.astype(object) * copies
        value_step = coarsest_needed(sum(offered.tolist()))
        return WholeNumbers(
            weights=np.minimum(-(-weights // step), capacity // step + 1).astype(np.int64),
            capacity=capacity // step,
            values=(-(-values // value_step)).astype(np.int64),
            light_weights=(weights // step).astype(np.int64),
            value_unit=(value_step, 10**self._exact_values.places),
        )

    @cached_property
    def _exact_values(self) -> Decimals:
        return Decimals.of(self.values)

    def fits(self, solution: Ints) -> bool:
        """Whether these items keep every limit, with no rounding at all."""
        return all(limit.holds(solution) for limit in self.limits)

    def over_quantity(self, solution: Ints) -> Ints:
        """The items that are taken more often than they are on offer."""
        offered = 1 if self.quantities is None else self.quantities
        return np.flatnonzero(np.bincount(solution, minlength=self.size) > offered)

    def value_of(self, solution: Ints) -> float:
        return float(self._exact_values.total(solution) / 10**self._exact_values.places)

    def evaluate(self, solution: Ints) -> float:
        """The value of the items at these positions, one for each copy. They must fit."""
        chosen = np.asarray(solution, dtype=np.int64)
        if not ((chosen >= 0) & (chosen < self.size)).all() or len(self.over_quantity(chosen)):
            raise AssertionError("An item is chosen too often, or does not exist.")
        if not self.fits(chosen):
            raise AssertionError("The chosen items weigh more than the capacity.")
        return self.value_of(chosen)

    def labels_of(self, solution: Sequence[int]) -> list[str]:
        if self.labels is None:
            return list(map(str, solution))
        return [self.labels[item] for item in solution]
