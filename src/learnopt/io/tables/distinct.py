"""A column as its different texts, so that one that comes many times is read once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from learnopt.core.arrays import Ints


class Distinct(NamedTuple):
    texts: list[str]
    """In the order that they first appear."""
    codes: Ints
    """Each row's position among the texts."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Distinct":
        positions: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(positions.__getitem__, cells), np.int64)
        return cls(list(positions), codes)

    def changed(self, change: Callable[[str], str]) -> "Distinct":
        """With each text changed. Those that become equal become one."""
        texts, codes = Distinct.of(map(change, self.texts))
        return Distinct(texts, codes[self.codes])

    def by_row(self, values: Sequence[object], dtype: DTypeLike) -> NDArray[Any]:
        """From a value for each text."""
        return np.fromiter(values, dtype, len(self.texts))[self.codes]

    def rows_where(self, test: Callable[[str], object]) -> list[int]:
        found = self.by_row([bool(test(text)) for text in self.texts], bool)
        rows: list[int] = np.flatnonzero(found).tolist()
        return rows

    def first_rows(self) -> Ints:
        """The row in which each text first stands."""
        return np.searchsorted(np.maximum.accumulate(self.codes), np.arange(len(self.texts)))
