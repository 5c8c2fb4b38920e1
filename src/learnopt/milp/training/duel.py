"""Timing several models on one instance, one after another, on one worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.core.result import Effort
from learnopt.milp.method import scip
from learnopt.milp.training.corpus import Entry, opened


@dataclass(frozen=True)
class Duel:
    entry: Entry
    models: Sequence[Model | None]
    """None is plain SCIP."""
    rule: Mapping[str, Any]
    """The user's own settings and stopping rule, which hold for all."""
    seconds: float
    """The time limit of each solve."""
    seed: int = 0
    stop: Event | None = None


class Solve(NamedTuple):
    effort: Effort
    status: str
    bound: float | None


def run_duel(duel: Duel) -> list[Solve]:
    instance, solves = opened(duel.entry), []
    options = SolveOptions(set={"randomization/randomseedshift": duel.seed, **duel.rule})
    for model in duel.models:
        budget = Budget(duel.seconds, duel.stop or Event())
        answer = scip(instance, Job(options, () if model is None else (model,), budget))
        assert answer.effort is not None
        solves.append(Solve(answer.effort, answer.status, answer.bound))
    return solves
