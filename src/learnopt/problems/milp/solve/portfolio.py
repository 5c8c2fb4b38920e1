"""Two configurations on one program at once. They share solutions, and the first proof wins."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial

from learnopt.backends.interface import (
    LISTEN_SECONDS,
    SEEDS,
    Incumbent,
    Request,
    counted_seconds,
)
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.checked import Solved, parse_settings, solve_once

_SCIP_PROVING = {"heuristics/emphasis": "off", "separating/emphasis": "fast"}
"""For a solve whose solutions come from another."""
_SEED_NAMES = {"scip": "randomization/randomseedshift", "highs": "random_seed"}


def prover_beside(first: Request) -> Request:
    """The same back end with another seed, working on the bound."""
    # A solve by SCIP alone need not load HiGHS.
    from learnopt.backends.highs.parameters import NO_HEURISTICS

    proving = NO_HEURISTICS if first.backend == "highs" else _SCIP_PROVING
    settings = parse_settings(first.backend, proving) | dict(first.settings)
    seed = first.seed or first.settings.get(_SEED_NAMES[first.backend], 0)
    return replace(first, settings=settings, seed=(seed + 1) % SEEDS)


def solve_together(instance: MILP, requests: Sequence[Request], budget: Budget) -> Solved:
    """Each on a thread. The first request's log is shown, and its progress is called for all."""
    first = requests[0]
    sign = instance.linear_part.sign
    incumbent = Incumbent(instance.scaled.program.maximise)
    stop = threading.Event()
    bounds = [-math.inf] * len(requests)
    if first.restarts_clock:
        budget.started = clock.now()
    limit = None if budget.time_limit is None else budget.remaining

    def note(side: int, _: float | None, bound: float | None) -> None:
        bounds[side] = bounds[side] if bound is None else sign * bound

    def solve(side: int) -> Solved:
        own = replace(requests[side], incumbent=incumbent, progress=partial(note, side))
        own = replace(own, log=own.log and not side, restarts_clock=False)
        return solve_once(instance, own, Budget(limit, stop))

    pool = ThreadPoolExecutor(len(requests))
    ended: list[Solved] = []
    crashes = []
    try:
        running = {pool.submit(solve, side) for side in range(len(requests))}
        while running and not any(map(_is_final, ended)):
            done, running = wait(running, LISTEN_SECONDS, FIRST_COMPLETED)
            for future in done:
                try:
                    ended.append(future.result())
                except Crashed as crash:
                    crashes.append(crash)
            if budget.stop.is_set():
                stop.set()
            first.report(budget, incumbent.objective, sign * max(bounds))
    finally:
        # The other ends by itself, and the answer need not wait for it.
        stop.set()
        pool.shutdown(wait=False)
    if not ended:
        raise crashes[0]
    solved = next(filter(_is_final, ended), None) or best_among(ended, sign)
    seconds = budget.elapsed
    counted = counted_seconds(budget, seconds, solved.stats.finished, math.inf)
    return replace(solved, stats=solved.stats._replace(seconds=seconds, counted_seconds=counted))


def _is_final(solved: Solved) -> bool:
    return solved.stats.finished and not solved.inexact


def best_among(ended: Sequence[Solved], sign: int) -> Solved:
    """The best solution, with the best bound."""
    best = min(ended, key=lambda one: math.inf if one.objective is None else sign * one.objective)
    bounds = [sign * one.bound for one in ended if one.bound is not None]
    return replace(best, bound=sign * max(bounds)) if bounds else best
