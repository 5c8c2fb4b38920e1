"""Building a batch of solutions, one choice at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from learnopt.compiled.choice import draw_rows
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.decode.problem import NO_CHOICE, Problem


@dataclass(frozen=True)
class Plan:
    """Which solutions to build. Rows come in groups of `count`, a group for each instance."""

    count: int = 1
    temperature: float = 0.0
    """At 0, always the likeliest choice."""
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    forced: Ints | None = None
    """Shape (rows, steps): the first choices, with -1 where the policy is free."""
    record: bool = False
    """Whether to keep what the policy saw, for a gradient."""
    abandon: Callable[[], bool] = lambda: False
    """Asked now and then. Once it says so, decoding raises `Abandoned`."""


class Abandoned(Exception):
    """Time ran out before the solutions were complete."""


class Rollouts(NamedTuple):
    solutions: Ints
    """Shape (rows, steps), padded with -1."""
    costs: Floats
    trace: Any
    """If it was recorded, what the policy's torch twin needs to score the choices."""

    def solution(self, row: int) -> Ints:
        return self.solutions[row, self.solutions[row] != NO_CHOICE]


Decoder = Callable[[Sequence[Any], Plan], Rollouts]
"""A policy with fixed weights: builds solutions for instances that have equally many items."""

Scorer = Callable[[Any, Bools, Ints | None], Floats]
"""Float32 logits (rows, items), from the state, what it allows, and the choices that led to it."""


def roll_out(problem: Problem, instances: Sequence[Any], plan: Plan, scorer: Scorer) -> Rollouts:
    """The trace is what was allowed, of shape (rows, steps, items)."""
    state = problem.start([instance for instance in instances for _ in range(plan.count)])
    rows = len(instances) * plan.count
    steps: list[Ints] = []
    masks = []
    while not (finished := np.asarray(problem.finished(state), dtype=bool)).all():
        if plan.abandon():
            raise Abandoned
        allowed = np.ascontiguousarray(problem.allowed(state) & ~finished[:, None])
        logits = scorer(state, allowed, steps[-1] if steps else None)
        choices = np.empty(rows, np.int64)
        draw_rows(logits, allowed, float(plan.temperature), plan.rng.random(rows), choices)
        if ((choices == NO_CHOICE) != finished).any():
            raise InputError(
                f"{problem.name}: after {len(steps)} choices a solution is not finished, but "
                "nothing is allowed. Run learnopt.check_problem."
            )
        if plan.forced is not None and len(steps) < plan.forced.shape[1]:
            forced = plan.forced[:, len(steps)]
            choices = np.where(forced == NO_CHOICE, choices, forced)
            if not (allowed[np.arange(rows), choices] | (choices == NO_CHOICE)).all():
                raise InputError(f"{problem.name}: the expert made a choice that is not allowed.")
        steps.append(choices)
        if plan.record:
            masks.append(allowed)
        state = problem.step(state, choices)
    solutions = np.stack(steps, axis=1) if steps else np.empty((rows, 0), np.int64)
    costs = np.asarray(problem.cost(state), dtype=float)
    return Rollouts(solutions, costs, np.stack(masks, axis=1) if masks else None)


def padded(solutions: Sequence[Any]) -> Ints:
    """Solutions of any lengths as one array, for `Plan.forced`."""
    rows = np.full((len(solutions), max(map(len, solutions))), NO_CHOICE)
    for row, solution in zip(rows, solutions, strict=True):
        row[: len(solution)] = solution
    return rows
