"""Running every contender on the same instances, and summing up."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from learnopt.api.generate import generate
from learnopt.api.problems import PROBLEMS
from learnopt.bench.contenders import Contender
from learnopt.core.budget import stop_on_interrupt
from learnopt.core.errors import InputError
from learnopt.core.executor import run_all
from learnopt.core.progress import progress_bar
from learnopt.core.result import Result
from learnopt.core.statistics import Estimate, estimate, gap_percent

_TIED_PERCENT = 1e-7


@dataclass(frozen=True)
class Standing:
    """One contender's means over the instances that it solved."""

    solver: str
    effort: float
    solved: int
    objective: float
    gap: Estimate
    """Percent, to the listed optimum or else to the best objective of the run."""
    worst_gap: float
    at_best: int
    seconds: float


Heat = list[Result | None]
"""One instance's results, by contender: None where the contender cannot take such an instance."""


def race(instances: Sequence[Any], contenders: Sequence[Contender], threads: int = 1) -> list[Heat]:
    """Contenders take turns on each instance, so a slow spell of the machine falls on all alike.

    After Ctrl-C, the instances that every contender finished are returned.
    """
    for contender in contenders:
        contender.task(instances[0])
    heats = []
    with stop_on_interrupt() as stop, progress_bar("bench") as show:
        # A first solve fills caches and imports what a peer needs. It does not count.
        small = next(generate(instances[0].problem, size=30))
        for contender in contenders:
            _attempt(contender.briefly(), small, stop, None)
        for heat in run_all(lambda instance: _heat(instance, contenders, stop), instances, threads):
            if not any(result and result.interrupted for result in heat):
                heats.append(heat)
            show(len(heats) / len(instances), f"{len(heats)} of {len(instances)}")
    return heats


def _heat(instance: Any, contenders: Sequence[Contender], stop: threading.Event) -> Heat:
    product = contenders[0].task(instance).run(stop)
    return [product, *(_attempt(peer, instance, stop, product.seconds) for peer in contenders[1:])]


def _attempt(
    contender: Contender, instance: Any, stop: threading.Event, product_seconds: float | None
) -> Result | None:
    try:
        return contender.task(instance, product_seconds).run(stop)
    except InputError:
        return None


def standings(
    heats: Sequence[Heat], contenders: Sequence[Contender], optima: Mapping[str, float]
) -> list[Standing]:
    references = [_reference(heat, optima) for heat in heats]
    table = []
    for column, contender in enumerate(contenders):
        runs = [
            (result.objective, reference, result.seconds)
            for heat, reference in zip(heats, references, strict=True)
            if (result := heat[column]) and result.objective is not None and reference is not None
        ]
        if runs:
            objectives, _, seconds = zip(*runs, strict=True)
            gaps = [gap_percent(objective, reference) for objective, reference, _ in runs]
            at_best = sum(gap < _TIED_PERCENT for gap in gaps)
            table.append(
                Standing(
                    contender.name,
                    contender.effort,
                    len(runs),
                    fmean(objectives),
                    estimate(gaps),
                    max(gaps),
                    at_best,
                    fmean(seconds),
                )
            )
    return table


def _reference(heat: Heat, optima: Mapping[str, float]) -> float | None:
    product = heat[0]
    assert product is not None
    found = [result.objective for result in heat if result and result.objective is not None]
    best = max if PROBLEMS[product.problem].maximises else min
    return optima.get(product.name, best(found, default=None))
