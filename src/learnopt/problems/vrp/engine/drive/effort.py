"""How much work a search, or a phase of it, may do."""

from typing import NamedTuple

from learnopt.core.budget import Budget


class Effort(NamedTuple):
    """Of a whole run, which ends with whichever runs out first."""

    iterations: int | None
    budget: Budget

    def share(self, fraction: float) -> "Effort":
        """Beginning now, this fraction of the time that is left. The iterations stay."""
        return Effort(self.iterations, self.budget.part(self.budget.remaining * fraction))

    def part(self, fraction: float) -> "Effort":
        """As `share`, with that fraction of the iterations too."""
        return self.share(fraction).rest(fraction)

    def rest(self, fraction: float) -> "Effort":
        """All the time that is left, and this fraction of the iterations."""
        iterations = self.iterations and max(1, round(self.iterations * fraction))
        return Effort(iterations, self.share(1).budget)
