"""One solve by SCIP, plain or with a learned model."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from learnopt.backends.interface import SEEDS, Request, Run, counted_seconds
from learnopt.backends.scip import solutions
from learnopt.backends.scip.integral import Integral
from learnopt.backends.scip.library import strong_branching_lps
from learnopt.backends.scip.session import Session
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.result import SolveStats
from learnopt.problems.milp.decisions.own_rule import install_rule
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.attach import install
from learnopt.problems.milp.solve.unbounded import optimize


@contextmanager
def run(instance: MILP, request: Request, budget: Budget) -> Iterator[Run]:
    """Its solutions are read when they are asked for, inside the block."""
    seed = None if request.seed is None else request.seed % SEEDS
    asked = {"limits/gap": request.gap, "randomization/randomseedshift": seed}
    settings = {"display/verblevel": 4} if request.log else {}
    settings |= {**request.settings, **{name: v for name, v in asked.items() if v is not None}}
    with instance.opened(budget, settings) as session:
        model = session.model
        if request.restarts_clock:
            budget.started = clock.now()
        if request.model is not None:
            install(request.model, model, session.guard)
            model.setParams(settings)
        if request.branching is not None:
            install_rule(request.branching, model, session.guard)
        if request.cutoff is not None:
            model.setObjlimit(request.cutoff * session.objective_scale)
        if request.start is not None:
            _start_from(instance, session, request.start)
        if request.incumbent is not None:
            solutions.share(session, request.incumbent)
        integral = Integral(session, request.known_gap)
        ending = optimize(instance, session, partial(request.report, budget))
        yield Run(
            ending,
            "optimality" if ending == "unbounded" else session.stopped_by,
            session.best,
            session.bound,
            solutions.found(session),
            float(model.getParam("numerics/feastol")),
            _stats(session, integral, session.plain(settings.get("limits/time", math.inf))),
        )


def _start_from(instance: MILP, session: Session, start: Floats) -> None:
    """As in HiGHS, a whole start that does not hold is completed from its integers."""
    program = instance.linear_part
    start = np.where((start >= program.lower) & (start <= program.upper), start, np.nan)
    if not np.isnan(start).any() and not instance.holds(start):
        start = np.where(program.integer, start, np.nan)
    if not np.isnan(start).all():
        solutions.start_from(session, start)


def _stats(session: Session, integral: Integral, own_limit: float) -> SolveStats:
    seconds = session.budget.elapsed
    finished = session.finished
    counted = counted_seconds(session.budget, seconds, finished, own_limit)
    return SolveStats(
        seconds=seconds,
        counted_seconds=counted,
        finished=finished,
        nodes=session.model.getNTotalNodes(),
        strong_branching_lps=strong_branching_lps(session.model),
        integral=integral.until(seconds, counted),
    )
