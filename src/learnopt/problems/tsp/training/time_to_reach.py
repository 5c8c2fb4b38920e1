"""Comparing guides by the CPU time that the search takes to reach the same lengths."""

import math
import threading
from collections.abc import Sequence
from time import thread_time

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.search.method import search
from learnopt.problems.tsp.search.schedule import quick_iterations

EFFORTS = (1 / 16, 1 / 4, 1 / 2, 1)
"""Shares of the quick iterations, or of --instance-time-limit."""
_SAME_LENGTH = 1e-9


def curves(
    instance: TSP,
    guides: Sequence[Model],
    time_limit: float | None,
    seed: int,
    stop: threading.Event,
) -> Floats:
    """Shape (guides, efforts, 2): milliseconds and length, which is inf if there is no tour."""
    solves = []
    for share in EFFORTS:
        if time_limit:
            options = SolveOptions(time_limit=share * time_limit, seed=seed)
        else:
            options = SolveOptions(iterations=round(share * quick_iterations(instance)), seed=seed)
        solves.append([_timed(instance, guide, options, stop) for guide in guides])
    return np.array(solves).swapaxes(0, 1)


def _timed(
    instance: TSP, guide: Model, options: SolveOptions, stop: threading.Event
) -> tuple[float, float]:
    if stop.is_set():
        return math.inf, math.inf
    loading = clock.lost
    began = thread_time()
    tour = search(instance, Job(options, (guide,), Budget(options.time_limit, stop))).solution
    length = math.inf if tour is None else instance.evaluate(tour)
    milliseconds = 1000 * (thread_time() - began)
    if clock.lost != loading:
        # A kernel was loaded or compiled, which the other guide would not have paid for.
        return _timed(instance, guide, options, stop)
    return milliseconds, length


def times_to_reach(times: Floats, lengths: Floats) -> list[float]:
    """From curves of shape (models, efforts), each model's geometric mean time to the same targets.

    The targets are the lengths of every model at every effort but the least, and none is shorter
    than all have reached. So no time is extrapolated, and swapping the models swaps the times.
    """
    lengths = np.minimum.accumulate(lengths, axis=1)
    targets = np.maximum(lengths[:, 1:].ravel(), lengths[:, -1].max())
    logs = np.log(np.maximum(times, 1e-3))
    return [
        math.exp(np.mean([_first_reached(*curve, target) for target in targets]))
        for curve in zip(logs, lengths, strict=True)
    ]


def _first_reached(times: Floats, lengths: Floats, target: float) -> float:
    step = int(np.argmax(lengths <= target + _SAME_LENGTH * abs(target)))
    if step == 0:
        return float(times[0])
    return float(np.interp(target, lengths[[step, step - 1]], times[[step, step - 1]]))
