"""Splitting a run's time or iterations into steps, each at one temperature."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.schedule import Schedule

_STEPS, _LONGEST_STEP = 150, 4000
"""The temperature falls in this many steps, or in more if they would have more iterations."""
_SHORTEST_SECONDS = 2e-3


class Epoch(NamedTuple):
    """A part of a run, between two shares of it."""

    schedule: Schedule
    first: float
    last: float
    soft: bool
    """Routes may break rules, at a penalty."""

    def steps(self, effort: Effort) -> Iterator[tuple[float, int, int]]:
        """The share of the run that is done, and the next iterations. The budget is the epoch's."""
        (iterations, budget), length = effort, self.last - self.first
        count = math.inf if iterations is None else round(iterations * length)
        done, step = 0, 20 if iterations is None else max(100, iterations // _STEPS)
        while done < count and not budget.exhausted:
            before, step = budget.elapsed, int(min(step, _LONGEST_STEP, count - done))
            spent = before / budget.time_limit if budget.time_limit else 0.0
            yield self.first + length * max(done / count, spent), done, done + step
            done += step
            if budget.time_limit:
                seconds = max(_SHORTEST_SECONDS, budget.time_limit / (_STEPS * length))
                rate = step / max(budget.elapsed - before, 1e-9)
                step = max(1, int(rate * min(seconds, budget.remaining)))
