"""Summing up a race of exact solvers, which differ in their time and must agree in their answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean
from typing import Any, NamedTuple

from learnopt.api.problems import spec_of
from learnopt.bench.contenders import Contender
from learnopt.bench.race import PairedResults, reference_of
from learnopt.core.result import Result, SolveStats
from learnopt.evaluation.statistics import Speedup, gap_percent, shifted_geometric_mean, speedup
from learnopt.io.text import rounded

SECONDS_SHIFT, NODES_SHIFT = 1.0, 10.0
_AGREEMENT = 1e-5


@dataclass(frozen=True)
class SpeedStanding:
    """One contender's shifted geometric means."""

    solver: str
    instances: int
    solved: int
    wins: int
    """How often it finished first or, if none finished, had the smallest integral."""
    seconds: float
    """A time-out counts as the limit."""
    nodes: float | None
    """Over the instances that every contender finished, since a slow one stops at fewer nodes."""
    strong_branching_lps: float | None
    integral: float
    """The arithmetic mean of the primal-dual integral."""
    speedup: Speedup
    """Of the first contender over this one."""
    worst: float
    """The same on the instance where it is least."""
    excess: float | None
    """The mean percent from the run's best objective. None if it ever lacked another's solution."""
    worst_excess: float | None


def stats_of(run: PairedResults) -> list[SolveStats]:
    solves = [result.effort for result in run if result and result.effort]
    assert len(solves) == len(run)
    return solves


def speed_standings(
    instances: Sequence[Any], runs: Sequence[PairedResults], contenders: Sequence[Contender]
) -> list[SpeedStanding]:
    if not runs:
        return []
    stats = [stats_of(run) for run in runs]
    common = [run for run in stats if all(solve.finished for solve in run)]
    maximises = _senses(instances)
    best = [min(map(_rank, run)) for run in stats]

    def mean_count(column: int, field: str) -> float | None:
        counts = [getattr(run[column], field) for run in common]
        return shifted_geometric_mean(counts, NODES_SHIFT) if counts else None

    table, ours = [], [run[0].counted_seconds for run in stats]
    for column, contender in enumerate(contenders):
        solves = [run[column] for run in stats]
        seconds = [solve.counted_seconds for solve in solves]
        excesses = _excesses(runs, column, maximises)
        table.append(
            SpeedStanding(
                solver=contender.name,
                instances=len(solves),
                solved=sum(solve.finished for solve in solves),
                wins=sum(_rank(e) == first for e, first in zip(solves, best, strict=True)),
                seconds=shifted_geometric_mean(seconds, SECONDS_SHIFT),
                nodes=mean_count(column, "nodes"),
                strong_branching_lps=mean_count(column, "strong_branching_lps"),
                integral=fmean(solve.integral for solve in solves),
                speedup=speedup(seconds, ours, SECONDS_SHIFT) if column else Speedup(1, 1, 1),
                worst=min(
                    theirs / (own or 1e-9) for theirs, own in zip(seconds, ours, strict=True)
                ),
                excess=fmean(excesses) if excesses else None,
                worst_excess=max(excesses, default=None),
            )
        )
    return table


def _senses(instances: Sequence[Any]) -> dict[str, bool]:
    """Whether the program of each name maximises."""
    return {each.name: spec_of(each.problem).maximises(each) for each in instances}


def _excesses(
    runs: Sequence[PairedResults], column: int, maximises: Mapping[str, bool]
) -> list[float]:
    excesses = []
    for run in runs:
        assert run[0] is not None
        maximise = maximises[run[0].name]
        if (best := reference_of(run, {}, maximise)) is not None:
            if (result := run[column]) is None or result.objective is None:
                return []
            excesses.append(gap_percent(result.objective, best, maximise))
    return excesses


def _rank(solve: SolveStats) -> tuple[bool, float]:
    return not solve.finished, solve.seconds if solve.finished else solve.integral


class _Claim(NamedTuple):
    solver: str
    status: str
    objective: float | None
    bound: float | None

    def __str__(self) -> str:
        figures = (("objective", self.objective), ("bound", self.bound))
        known = [f"{name} {rounded(value)}" for name, value in figures if value is not None]
        return f"{self.solver} ({', '.join([self.status, *known])})"

    def refutes(self, other: "_Claim", maximise: bool) -> bool:
        """Whether it has found what the other has proven not to exist."""
        if self.status == "unbounded":
            return other.status == "infeasible" or other.bound is not None
        if self.objective is None:
            return False
        if other.bound is None:
            return other.status == "infeasible"
        beyond = self.objective - other.bound if maximise else other.bound - self.objective
        return beyond > _AGREEMENT * max(1, abs(other.bound))


def disagreements(
    instances: Sequence[Any],
    runs: Sequence[PairedResults],
    contenders: Sequence[Contender],
    optima: Mapping[str, float],
) -> Iterator[str]:
    """A line for each instance on which two answers, or one and the listed optimum, conflict."""
    maximises = _senses(instances)
    for run in runs:
        results: list[Result] = [result for result in run if result]
        name = results[0].name
        claims = [
            _Claim(contender.name, result.status, result.objective, result.bound)
            for contender, result in zip(contenders, results, strict=True)
        ]
        if name in optima:
            claims.append(_Claim("optima.csv", "optimal", optima[name], optima[name]))
        for one, other in permutations(claims, 2):
            if one.refutes(other, maximises[name]):
                yield f"{name}: {one} contradicts {other}."
                break
