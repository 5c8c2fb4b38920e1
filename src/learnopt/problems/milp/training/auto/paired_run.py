"""Timing several models on one instance, one after another, on one worker."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from time import monotonic, process_time
from typing import Any, NamedTuple

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.core.result import Answer, SolveStats
from learnopt.problems.milp.dispatch import predict, solve
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.prediction.fixing import Prediction
from learnopt.problems.milp.prediction.method import solve_from
from learnopt.problems.milp.training.corpus import Entry, opened

_GRACE_SECONDS = 0.1
_CPU_CLOCK_STEP = 0.016
"""On Windows, where it is coarsest."""


class CpuShare:
    """The share of the time since it was made in which this process had a core.

    Seconds times this do not depend on what else the machine was doing.
    """

    def __init__(self) -> None:
        self._wall = monotonic()
        self._cpu = process_time()

    def __call__(self) -> float:
        cpu = process_time() - self._cpu
        wall = monotonic() - self._wall
        return cpu / wall if _CPU_CLOCK_STEP < cpu < wall else 1.0


class Solve(NamedTuple):
    stats: SolveStats
    values: Floats | None
    is_prediction: bool = False


@dataclass(frozen=True)
class PairedRun:
    entry: Entry
    models: Sequence[Model | None]
    """None is plain SCIP."""
    rule: Mapping[str, Any]
    """The user's own settings and stopping rule, which hold for all."""
    seconds: float
    """The time limit of each solve."""
    total_seconds: float = math.inf
    patience: float = math.inf
    """A solve is cut off at this many times the fastest so far."""
    seed: int = 0
    stop: Event | None = None
    start: Prediction | None = None
    """Every model gets it, and is not timed for finding it."""
    predicts: bool = False
    """The last model solves by `--method predict`."""

    def __call__(self) -> list[SolveStats]:
        return [one.stats for one in self.solves()]

    def solves(self) -> list[Solve]:
        """The models that time or Ctrl-C left no fair turn are missing from the end."""
        began = monotonic()
        instance = opened(self.entry)
        stop = self.stop or Event()
        options = ProgramOptions(set={"randomization/randomseedshift": self.seed, **self.rule})
        solves: list[Solve] = []
        limit = self.seconds
        for model in self.models:
            left = self.total_seconds - (monotonic() - began)
            if left <= 0:
                break
            budget = Budget(min(limit, left), stop)
            job = Job(options, () if model is None else (model,), budget)
            cpu_share = CpuShare()
            answer = self._answer(instance, job, is_last=len(solves) == len(self.models) - 1)
            stats = answer.effort
            found = answer.solution
            assert stats is not None
            if not stats.finished and (left < limit or stop.is_set()):
                break
            solves.append(
                Solve(
                    _in_cpu_seconds(stats, cpu_share()),
                    found and instance.values_of(found.by_name),
                    is_prediction=answer.method is None,
                )
            )
            if stats.finished:
                limit = min(limit, self.patience * stats.seconds + _GRACE_SECONDS)
        return solves

    def whole(self) -> list[Solve] | None:
        solves = self.solves()
        return solves if len(solves) == len(self.models) else None

    def _answer(self, instance: MILP, job: Job, is_last: bool) -> Answer:
        if self.start is not None:
            _ = instance.scaled
            job.budget.started = clock.now()
            return solve_from(self.start._replace(integral=0.0), instance, job)
        return (predict if self.predicts and is_last else solve)(instance, job)


def _in_cpu_seconds(stats: SolveStats, share: float) -> SolveStats:
    counted = share * stats.counted_seconds
    return stats._replace(seconds=share * stats.seconds, counted_seconds=counted)


def costs_of(solves: Sequence[SolveStats], penalty: float = 1.0) -> list[float]:
    """Seconds, where a solve that did not finish counts as its limit.

    If another model finished, that is multiplied by `penalty`. If none did, the instance is too
    hard, and the limit is scaled by the primal-dual integral against the first model's.
    """
    if any(stats.finished for stats in solves):
        return [e.counted_seconds * (1 if e.finished else penalty) for e in solves]
    first = solves[0]
    return [first.counted_seconds * (e.integral + 1e-9) / (first.integral + 1e-9) for e in solves]
