"""Measuring the cells of one of the paper's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from learnopt.api.generate import generate
from learnopt.api.problems import PROBLEMS
from learnopt.api.solve import solve
from learnopt.bench.paper import Cell, PaperTable
from learnopt.evaluation.statistics import Estimate, estimate, gap_percent
from learnopt.io.progress import progress_bar
from learnopt.parallel import open_executor

_EXACT = {"method": "exact"}


@dataclass(frozen=True)
class Measurement:
    column: str
    policy: str
    size: int
    instances: int
    samples: int | None
    paper: float | None
    ours: Estimate
    paper_gap: float | None
    gap: Estimate | None
    """Percent, to each instance's own optimum. With few instances it says more than the mean."""
    seconds: float


class _Trial(NamedTuple):
    kind: str
    size: int
    number: int
    options: tuple[tuple[str, Any], ...]


def measure(
    table: PaperTable, cells: Sequence[Cell], count: int | None, workers: int | None
) -> Iterator[Measurement]:
    """Every cell takes the first instances of one sequence for its size."""

    def trials(cell: Cell, options: Mapping[str, Any]) -> list[_Trial]:
        settings = tuple(options.items())
        return [_Trial(table.kind, cell.size, n, settings) for n in range(count or cell.count)]

    needs = [(trials(c, c.options), trials(c, _EXACT) if table.optima else []) for c in cells]
    work = list(dict.fromkeys(trial for own, exact in needs for trial in own + exact))
    # Seconds are comparable only if nothing else runs.
    alone = workers == 1 or not table.optima
    done: dict[_Trial, tuple[float, float]] = {}
    with open_executor(0 if alone else workers) as executor, progress_bar("reproduce") as show:
        outcomes = zip(work, executor.map(_run, work), strict=True)
        for index, (cell, (own, exact)) in enumerate(zip(cells, needs, strict=True)):
            show(index / len(cells), f"{cell.column} {cell.policy} {cell.size}")
            done.update(islice(outcomes, len({*own, *exact} - done.keys())))
            yield _summary(table, cell, [done[t] for t in own], [done[t][0] for t in exact])


def _summary(
    table: PaperTable, cell: Cell, runs: list[tuple[float, float]], optima: list[float]
) -> Measurement:
    objectives, seconds = zip(*runs, strict=True)
    example = next(generate(table.kind, cell.size))
    gap_to = partial(gap_percent, maximise=PROBLEMS[table.kind].maximises(example))
    gap = estimate(list(map(gap_to, objectives, optima))) if optima else None
    paper_gap = gap_to(cell.paper, table.optima[cell.size]) if cell.paper and table.optima else None
    return Measurement(
        column=cell.column,
        policy=cell.policy,
        size=cell.size,
        instances=len(runs),
        samples=cell.options.get("samples"),
        paper=cell.paper,
        ours=estimate(objectives if optima else seconds),
        paper_gap=paper_gap,
        gap=gap,
        seconds=estimate(seconds).mean,
    )


def _run(trial: _Trial) -> tuple[float, float]:
    """The objective and the seconds."""
    instance = next(generate(trial.kind, trial.size, first=trial.number))
    options = dict(trial.options)
    if options["method"] not in _warm:
        _warm.add(options["method"])
        solve(instance, **options, time_limit=0.1)
    result = solve(instance, **options)
    if result.interrupted:
        raise KeyboardInterrupt
    assert result.objective is not None
    return result.objective, result.seconds


_warm: set[str] = set()
"""The methods that this process has run, so that one-time costs are not in their seconds."""
