"""The names of arrays' entries, such as `x[2,0]`. Making them all can take as long as a solve."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from learnopt.core.arrays import Bools, Floats


class EntryNames(Sequence[str]):
    """Array after array, with the first index running fastest. They are made when asked for."""

    def __init__(self, arrays: Sequence[tuple[str, tuple[int, ...]]]) -> None:
        """Each array's name and shape."""
        self._arrays = arrays
        self._sizes = [math.prod(shape) for _, shape in arrays]
        self._length = sum(self._sizes)

    @property
    def are_distinct(self) -> bool:
        """False also where only comparing them all could tell."""
        names = {name for name, _ in self._arrays}
        stems = {name.rpartition("[")[0] for name, shape in self._arrays if not shape}
        return len(names) == len(self._arrays) and not names & stems

    def where(self, chosen: Bools) -> list[str]:
        names = list[str]()
        start = 0
        for (name, shape), size in zip(self._arrays, self._sizes, strict=True):
            if shape:
                places = chosen[start : start + size].nonzero()[0]
                names += _entries(name, np.unravel_index(places, shape, order="F"))
            elif chosen[start]:
                names.append(name)
            start += size
        return names

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    @cached_property
    def _all(self) -> list[str]:
        return self.where(np.ones(len(self), bool))


class EntryValues(Mapping[str, float]):
    """The values that are not zero, by names that are made when they are asked for."""

    def __init__(self, names: EntryNames, array: Floats) -> None:
        self.names = names
        self.array = array

    def __len__(self) -> int:
        return int(np.count_nonzero(self.array))

    def __getitem__(self, name: str) -> float:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __repr__(self) -> str:
        return repr(self._all)

    @cached_property
    def _all(self) -> dict[str, float]:
        kept = self.array != 0
        return dict(zip(self.names.where(kept), self.array[kept].tolist(), strict=True))


def _entries(name: str, indices: Sequence[Any]) -> list[str]:
    *firsts, last = (axis.tolist() for axis in indices)
    if not firsts:
        return [f"{name}[{index}]" for index in last]
    starts = [f"{name}["] * len(last)
    for axis in firsts:
        starts = [f"{start}{index}," for start, index in zip(starts, axis, strict=True)]
    return [f"{start}{index}]" for start, index in zip(starts, last, strict=True)]
