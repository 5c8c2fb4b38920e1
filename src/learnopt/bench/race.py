"""Running every contender on the same instances, and summing up."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any
from uuid import UUID, uuid4

from learnopt.api.problems import PROBLEMS
from learnopt.bench.contenders import Contender, warm_up_instance
from learnopt.core.budget import stop_on_interrupt
from learnopt.core.errors import InputError
from learnopt.core.result import Result
from learnopt.evaluation.paired_runs import run_when_free
from learnopt.evaluation.statistics import Estimate, estimate, gap_percent
from learnopt.io.progress import progress_bar
from learnopt.io.text import counted
from learnopt.parallel import Crashed, open_executor, open_threads

_TIED_PERCENT = 1e-7
_WARM_STOPS = 2000


@dataclass(frozen=True)
class Standing:
    """One contender's means over the instances that it solved."""

    solver: str
    effort: float
    solved: int
    objective: float
    gap: Estimate
    """Percent, to the listed optimum or else to the best objective of the run. Less is better."""
    worst_gap: float
    at_best: int
    """How often it was as good as that, or better."""
    seconds: float


PairedResults = list[Result | None]
"""One instance's results, by contender: None where the contender cannot take such an instance."""


def race(
    instances: Sequence[Any],
    contenders: Sequence[Contender],
    threads: int | None = 1,
    cluster: str | None = None,
    on_crash: Callable[[Any, Crashed], None] | None = None,
) -> list[PairedResults]:
    """Contenders take turns on each instance, on one worker, so that their times compare.

    An instance that crashes its solver is given to `on_crash`, and left out. After Ctrl-C, the
    instances that every contender finished are returned.
    """
    packed = [contender.packed(instances[0]) for contender in contenders]
    problem, runs = instances[0].problem, {}
    in_process = cluster is None and not PROBLEMS[problem].isolated

    def skip(number: int, crash: Crashed) -> None:
        if on_crash is None:
            raise crash
        on_crash(instances[number], crash)

    with (
        stop_on_interrupt() as stop,
        progress_bar("bench") as show,
        open_threads(threads) if in_process else open_executor(threads, cluster, stop) as executor,
    ):
        benchmark = _Benchmark(packed, stop)
        if in_process:
            benchmark.warm_up(instances[0])
        waiting = enumerate(partial(benchmark.run, one) for one in instances if not stop.is_set())
        for number, run in run_when_free(executor, waiting, skip):
            if not any(result and result.interrupted for result in run):
                runs[number] = run
            show(len(runs) / len(instances), f"{len(runs)} of {len(instances)}")
    return [runs[number] for number in sorted(runs)]


@dataclass(frozen=True)
class _Benchmark:
    """What a worker needs for each paired run."""

    contenders: Sequence[Contender]
    stop: threading.Event
    key: UUID = field(default_factory=uuid4)

    def warm_up(self, instance: Any) -> None:
        """A first solve in each process fills caches and imports what a peer needs."""
        if self.key not in _warm:
            _warm.add(self.key)
            small = warm_up_instance(instance.problem)
            with _without_warnings():
                for contender in self.contenders:
                    _attempt(contender.briefly(), small, self.stop, None)
            if PROBLEMS[instance.problem].benchmark.has_stops and instance.size <= _WARM_STOPS:
                # Its rules may need other kernels. The copy keeps what a solve works out once.
                _attempt(self.contenders[0].briefly(), deepcopy(instance), self.stop, None)

    def run(self, instance: Any) -> PairedResults:
        self.warm_up(instance)
        first, *peers = self.contenders
        product = first.task(instance).run(self.stop)
        return [product, *(_attempt(peer, instance, self.stop, product.seconds) for peer in peers)]


_warm: set[UUID] = set()


@contextmanager
def _without_warnings() -> Iterator[None]:
    """That a model does not suit the warm-up instance is no news to the user."""
    logger = logging.getLogger("learnopt")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _attempt(
    contender: Contender, instance: Any, stop: threading.Event, product_seconds: float | None
) -> Result | None:
    try:
        return contender.task(instance, product_seconds).run(stop)
    except InputError:
        # An exact solver takes every instance, so the fault is in a peer's model.
        if PROBLEMS[instance.problem].benchmark.exact:
            raise
        return None


def standings(
    runs: Sequence[PairedResults],
    contenders: Sequence[Contender],
    optima: Mapping[str, float],
    maximise: bool = False,
) -> list[Standing]:
    references = [reference_of(run, optima, maximise) for run in runs]
    table = []
    for column, contender in enumerate(contenders):
        solved = [
            (objective, reference, result.seconds)
            for run, reference in zip(runs, references, strict=True)
            if (result := run[column])
            and (objective := _objective(result)) is not None
            and reference is not None
        ]
        if solved:
            objectives, _, seconds = zip(*solved, strict=True)
            gaps = [gap_percent(found, reference, maximise) for found, reference, _ in solved]
            at_best = sum(gap < _TIED_PERCENT for gap in gaps)
            table.append(
                Standing(
                    contender.name,
                    contender.effort,
                    len(solved),
                    fmean(objectives),
                    estimate(gaps),
                    max(gaps),
                    at_best,
                    fmean(seconds),
                )
            )
    return table


def shortfalls(runs: Sequence[PairedResults], contenders: Sequence[Contender]) -> Iterator[str]:
    """A line for each result that is left out of its contender's means."""
    for column, contender in enumerate(contenders):
        for result in (run[column] for run in runs):
            if result is not None and _objective(result) is None:
                left_out = "Its solution leaves out something that is required."
                if unserved := result.extras.get("unserved"):
                    left_out = f"Its solution leaves out {counted(len(unserved), 'stop')}."
                cause = left_out if result.status == "partial" else result.reason or result.status
                yield f"{contender.name} is not counted on {result.name}. {cause}"


def _objective(result: Result | None) -> float | None:
    """A partial solution leaves work undone, so its objective does not compare."""
    return None if result is None or result.status == "partial" else result.objective


def reference_of(run: PairedResults, optima: Mapping[str, float], maximise: bool) -> float | None:
    """The listed optimum, or else the best objective of the run."""
    product = run[0]
    assert product is not None
    found = [objective for objective in map(_objective, run) if objective is not None]
    best = max if maximise else min
    return optima.get(product.name, best(found, default=None))
