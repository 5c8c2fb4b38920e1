"""Solving with all that a model has learned: the full solve from a start, and `predict`."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.errors import InputError, load_function
from learnopt.core.model import Model
from learnopt.core.options import Job
from learnopt.core.result import Answer, SolveStats
from learnopt.io.text import printable
from learnopt.problems.milp.instance import MILP, Values
from learnopt.problems.milp.learned.profile import UNLIKE, is_like
from learnopt.problems.milp.learned.settings import with_settings
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.solve import method
from learnopt.problems.milp.solve.watchdog import OWN_LIMITS

if TYPE_CHECKING:
    from learnopt.problems.milp.prediction.fixing import Prediction
    from learnopt.problems.milp.prediction.learned import LearnedSolution

_START_SHARE = 0.5
"""The most of a time limit that predicting may take."""
_PATIENCE = 1.5
"""The usual solves' time for which the settings for a start are tried."""
_LEAST_ALLOWANCE = 1e-6
USUAL_GAP = 1e-3
"""What a prediction aims for where the user gives no gap."""


def solve(instance: MILP, job: Job) -> Answer:
    """The answer and its proof are the solver's own. A prediction is only its start."""
    job = _with_fitting_model(instance, job)
    if not job.models or "solution" not in job.models[0].architecture:
        return method.solve(instance, job)
    learned = _begin(instance, job)
    if learned.proof is None:
        return method.solve(instance, job)
    start = learned.predict(instance, learned.for_start, _share_of(job))
    if start is None:
        return method.solve(instance, job, restarts_clock=False)
    model = with_settings(job.models[0], learned.proof["backend"], learned.proof["settings"])
    proving, patience = replace(job, models=(model,)), _PATIENCE * learned.usual_seconds
    if job.budget.remaining <= 2 * patience or _given(job) & OWN_LIMITS:
        return solve_from(start, instance, proving)
    return _with_second_try(start, instance, proving, job, patience)


def _with_second_try(
    start: "Prediction", instance: MILP, first: Job, second: Job, patience: float
) -> Answer:
    """Settings for a proof from a good start can be far slower than plain ones on an odd day."""
    budget = first.budget
    brief = Budget(
        budget.elapsed + patience,
        budget.stop,
        lambda _, best, bound=None: budget.report(best, None, bound),
        budget.started,
    )
    answer = solve_from(start, instance, replace(first, budget=brief))
    if answer.stopped_by != "time" or answer.solution is None or (spent := answer.effort) is None:
        return answer
    values = instance.values_of(answer.solution.by_name)
    start = start._replace(
        values=values,
        objective=instance.linear_part.objective(values),
        tolerance=answer.solution.tolerance,
        bound=answer.bound,
        integral=spent.integral,
    )
    answer = solve_from(start, instance, second)
    effort = answer.effort and answer.effort._replace(nodes=answer.effort.nodes + spent.nodes)
    return replace(answer, effort=effort)


def solve_from(start: "Prediction", instance: MILP, job: Job) -> Answer:
    """The full solve. It never ends with less than the start, or than a user's better one."""
    program = instance.linear_part
    sign, given = -1 if program.maximise else 1, job.initial
    if given is not None and instance.holds(given):
        own = start._replace(values=given, objective=program.objective(given))
        start = min(own, start, key=lambda one: sign * one.objective)
    cutoff = _cutoff(instance, job, start.objective)
    known = {"start": start.values, "cutoff": cutoff, "known_gap": start.gap}
    # The solve counts the time before it as if the start had been there throughout.
    earlier = start.integral - job.budget.elapsed * start.gap
    answer = method.solve(instance, job, **known, restarts_clock=False)
    if (effort := answer.effort) is not None:
        answer = replace(answer, effort=effort._replace(integral=max(0, effort.integral + earlier)))
    if answer.unbounded:
        return answer
    if start.bound is not None and not answer.proven:
        bounds = (bound for bound in (answer.bound, start.bound) if bound is not None)
        answer = replace(answer, bound=max(bounds, key=lambda bound: sign * bound))
    if answer.solution is not None:
        objective = program.objective(instance.values_of(answer.solution.by_name))
        if answer.proven or sign * objective <= sign * start.objective:
            return answer
    elif answer.proven and cutoff is not None:
        answer = replace(answer, bound=cutoff, stopped_by="gap")
    solution = Values(program.by_name(start.values), start.tolerance)
    return replace(answer, solution=solution, proven=False, reason=None)


def _cutoff(instance: MILP, job: Job, objective: float) -> float | None:
    """The bound that puts the start within the user's gap.

    SCIP prunes by its best solution whatever the gap, and far more by this. HiGHS uses the gap.
    """
    if method.backend_for(instance, job.options, job.models[0]) != "scip":
        return None
    gap = method.settings_of(job.options).get("limits/gap", 0.0)
    allowed = abs(objective) * gap / (1 + gap)
    if allowed < _LEAST_ALLOWANCE * max(1, abs(objective)):
        return None
    return float(objective + (allowed if instance.linear_part.maximise else -allowed))


def predict(instance: MILP, job: Job) -> Answer:
    """Stop at the predicted solution. Without one, the whole program is solved instead."""
    if not job.models or "solution" not in job.models[0].architecture:
        has = f"The model {job.models[0].name} has none" if job.models else "Give a --model"
        raise InputError(
            f"--method predict needs a learned solution. {has}: `learnopt train FOLDER` learns "
            "one from past instances."
        )
    learned, budget = _begin(instance, job), job.budget
    job = _with_fitting_model(instance, job)
    rule = learned.for_predict
    found = learned.predict(instance, rule, _share_of(job), as_answer=True) if job.models else None
    if found is None:
        _warn(
            instance, "the model has no prediction for such a day, so the whole program is solved."
        )
        return method.solve(instance, _with_a_gap(job), restarts_clock=False)
    seconds = budget.elapsed
    return Answer(
        Values(instance.linear_part.by_name(found.values), found.tolerance),
        bound=found.bound,
        effort=SolveStats(seconds, seconds, True, found.nodes, 0, found.integral),
        stopped_by="interrupt" if budget.stop.is_set() else "limit",
    )


def _given(job: Job) -> set[str]:
    """The names of the user's own settings."""
    return set(method.settings_of(job.options, method.named_backend(job.options) or "scip"))


def _with_a_gap(job: Job) -> Job:
    if _given(job) & {"limits/gap", "mip_rel_gap"}:
        return job
    return replace(job, options=replace(ProgramOptions.among(job.options), gap=USUAL_GAP))


def _with_fitting_model(instance: MILP, job: Job) -> Job:
    if not job.models or is_like(job.models[0], instance.linear_part):
        return job
    _warn(instance, UNLIKE.format(job.models[0].name))
    return replace(job, models=())


def _begin(instance: MILP, job: Job) -> "LearnedSolution":
    """Reading and importing are no part of the solve."""
    model: Model = job.models[0]
    learned = load_function("learnopt.problems.milp.prediction.learned:LearnedSolution")
    found: LearnedSolution = learned.in_model(model)
    _ = instance.scaled
    job.budget.started = clock.now()
    return found


def _share_of(job: Job) -> Budget:
    return job.budget.part(_START_SHARE * job.budget.remaining)


def _warn(instance: MILP, message: str) -> None:
    logging.getLogger("learnopt").warning(printable(f"{instance.name}: {message}"))
