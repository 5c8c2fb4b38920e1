"""Solving with a model's learned solution: as the start of a full solve, or as the answer."""

import math
from dataclasses import replace

from learnopt.backends.interface import Request
from learnopt.backends.settings import gap_in
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.options import Job
from learnopt.core.result import Answer, SolveStats, StoppedBy
from learnopt.problems.milp.instance import MILP, Values
from learnopt.problems.milp.learned.settings import backend_of, with_settings
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.prediction.fixing import Prediction, complete, fixed_by_reduced_costs
from learnopt.problems.milp.prediction.guess import Guess
from learnopt.problems.milp.prediction.learned import LearnedSolution
from learnopt.problems.milp.prediction.trust import USUAL_GAP
from learnopt.problems.milp.solve import method

_START_SHARE = 0.5
"""The most of a time limit that predicting may take."""
_LEAST_ALLOWANCE = 1e-6


def solve_from_prediction(instance: MILP, job: Job) -> Answer:
    """The answer has a proof: the solver's own, or the relaxation's where that is enough."""
    learned = _begin(instance, job)
    if learned.proof is None:
        return method.solve(instance, job)
    share = _share_of(job)
    guess = learned.guess(instance, min(learned.for_start.seconds, share.remaining), job.initial)
    start = guess and complete(instance, guess, learned.for_start, share)
    return _solve_in_full(instance, job, learned, start)


def answer_by_prediction(instance: MILP, job: Job) -> Answer:
    """Stop at the predicted solution, unless there is a reason to doubt it."""
    learned = _begin(instance, job)
    share = _share_of(job)
    guess = learned.guess(instance, share.remaining, job.initial)
    found = None
    if guess is not None:
        rule = learned.for_start if guess.unusual else learned.for_predict
        found = complete(instance, guess, rule, share)
    doubt = _reason_to_doubt(learned, guess, found, _asked_gap(job) or 0.0)
    interrupted = job.budget.stop.is_set()
    if found is None or (doubt and not interrupted):
        instance.warn(f"{doubt}, so the whole program is solved.")
        return _solve_in_full(instance, job, learned, found)
    return _answer_of(found, instance, job, "interrupt" if interrupted else "limit")


def _answer_of(found: Prediction, instance: MILP, job: Job, stopped_by: StoppedBy) -> Answer:
    seconds = job.budget.elapsed
    return Answer(
        Values(instance.linear_part.by_name(found.values), found.tolerance),
        bound=found.bound,
        effort=SolveStats(seconds, seconds, True, found.nodes, 0, found.integral),
        stopped_by=stopped_by,
    )


def _reason_to_doubt(
    learned: LearnedSolution, guess: Guess | None, found: Prediction | None, allowed_gap: float
) -> str | None:
    if guess is None or found is None:
        return "the model has no prediction for such a day"
    if found.bound is None:
        return "no bound shows how good the prediction is"
    if found.is_within(allowed_gap) or found.gap == 0:
        return None
    if learned.usual_gap == 0:
        return "training did not show that this model's predictions are good enough"
    if guess.unusual:
        return guess.unusual
    if found.gap > learned.usual_gap:
        return (
            f"the prediction is {found.gap:.2%} from the bound, and on the days that were learned "
            f"from it was within {learned.usual_gap:.2%}"
        )
    return None


def _solve_in_full(
    instance: MILP, job: Job, learned: LearnedSolution, start: Prediction | None
) -> Answer:
    if start is None:
        return method.solve(instance, job, restarts_clock=False)
    if learned.proof is None:
        # In training, solves gained nothing from such a start, and a poor one can slow them.
        return _no_worse_than(start, instance, method.solve(instance, job, restarts_clock=False))
    model = job.models[0]
    default = learned.default_backend or backend_of(model)
    settings = learned.proof["settings"]
    if start.gap > learned.start_gap:
        # The start may be poor, and settings that were tuned for a good one find no better.
        settings = {name: value for name, value in settings.items() if "heuristic" not in name}
    model = with_settings(model, learned.proof["backend"], settings)
    is_default = learned.proof == {"backend": default, "settings": {}}
    fallback = None if is_default else default
    return solve_from(
        start, instance, replace(job, models=(model,)), fallback, learned.usual_seconds
    )


def solve_from(
    start: Prediction,
    instance: MILP,
    job: Job,
    fallback: str | None = None,
    usual_seconds: float = math.inf,
) -> Answer:
    """The full solve. It never ends with less than the start, or than a user's better one.

    If it stalls, the defaults of the back end `fallback` take over. They take `usual_seconds`.
    """
    sign = instance.linear_part.sign
    if job.initial is not None and instance.holds(job.initial):
        own = start._replace(values=job.initial, objective=instance.objective(job.initial))
        start = min(own, start, key=lambda one: sign * one.objective)
    request = method.request_for(instance, job)
    gap = gap_in(request.settings) or 0.0
    if start.is_within(gap):
        return replace(_answer_of(start, instance, job, "gap"), method=request.backend)
    cutoff = _cutoff(start, gap, sign)
    after_stall = None
    if fallback is not None:
        plain = method.request_for(instance, replace(job, models=()), usual_backend=fallback)
        after_stall = _from_start(plain, start, cutoff)
    rest = fixed_by_reduced_costs(instance, start, start.objective if cutoff is None else cutoff)
    # The solve counts the time before it as if the start had been there throughout.
    earlier = start.integral - job.budget.elapsed * start.gap
    request = _from_start(request, start, cutoff)
    answer = method.answer_to(rest, job, request, after_stall, usual_seconds)
    if (effort := answer.effort) is not None:
        answer = replace(answer, effort=effort._replace(integral=max(0, effort.integral + earlier)))
    if cutoff is not None and answer.bound is not None and sign * answer.bound >= sign * cutoff:
        # A solution between the cutoff and the start may have been fixed away.
        answer = replace(answer, bound=cutoff, proven=False, stopped_by="gap")
    return _no_worse_than(start, instance, answer)


def _cutoff(start: Prediction, gap: float, sign: int) -> float | None:
    """The bound that would put the start within the user's gap. A proof need look no further."""
    allowed = abs(start.objective) * gap / (1 + gap)
    is_worthwhile = allowed >= _LEAST_ALLOWANCE * max(1, abs(start.objective))
    return start.objective - sign * allowed if is_worthwhile else None


def _from_start(request: Request, start: Prediction, cutoff: float | None) -> Request:
    """SCIP prunes by its best solution whatever the gap, and far more by a cutoff.

    HiGHS prunes by the gap, and gains nothing from one.
    """
    return replace(
        request,
        start=start.values,
        cutoff=cutoff if request.backend == "scip" else None,
        known_gap=start.gap,
        restarts_clock=False,
    )


def _no_worse_than(start: Prediction, instance: MILP, answer: Answer) -> Answer:
    sign = instance.linear_part.sign
    if answer.unbounded or (answer.proven and answer.solution is not None):
        return answer
    if answer.proven:
        # Nothing beats the cutoff, which is then the bound.
        answer = replace(answer, stopped_by="gap")
    bounds = [bound for bound in (answer.bound, start.bound) if bound is not None]
    answer = replace(answer, bound=max(bounds, key=lambda bound: sign * bound, default=None))
    if answer.solution is not None:
        objective = instance.objective(instance.values_of(answer.solution.by_name))
        if sign * objective <= sign * start.objective:
            return answer
    solution = Values(instance.linear_part.by_name(start.values), start.tolerance)
    return replace(answer, solution=solution, proven=False, reason=None)


def with_a_gap(job: Job) -> Job:
    """Whoever asks for a prediction does not want to wait for the last digit of a proof."""
    if _asked_gap(job) is not None:
        return job
    return replace(job, options=replace(ProgramOptions.among(job.options), gap=USUAL_GAP))


def _asked_gap(job: Job) -> float | None:
    settings = method.settings_of(job.options, method.named_backend(job.options) or "scip")
    return gap_in(settings)


def _begin(instance: MILP, job: Job) -> LearnedSolution:
    """Reading and importing are no part of the solve."""
    learned = LearnedSolution.in_model(job.models[0])
    instance.scaled  # noqa: B018
    job.budget.started = clock.now()
    return learned


def _share_of(job: Job) -> Budget:
    return job.budget.part(_START_SHARE * job.budget.remaining)
