"""The little time past its limit in which a search may still make its plan whole."""

from collections.abc import Iterator

from learnopt.core.budget import Budget

_SECONDS, _SECONDS_A_STOP = 0.45, 1e-5


class Grace:
    """Making a first plan, or mending one, is worth a moment more. Then stops are left out."""

    def __init__(self, budget: Budget, stops: int) -> None:
        self._budget = budget
        self._seconds = _SECONDS + _SECONDS_A_STOP * stops
        self._began: float | None = None

    @property
    def is_over(self) -> bool:
        if self._began is None and self._budget.exhausted:
            self._began = self._budget.elapsed
        return self._began is not None and self._budget.elapsed > self._began + self._seconds

    def ranges(self, size: int) -> Iterator[tuple[int, int]]:
        """Cover `range(size)` in short slices, while there is time."""
        for first, last in Budget().ranges(size, first=64):
            if self.is_over:
                return
            yield first, last
