"""Where the methods `scip`, `highs` and `predict` begin: with or without what a model learned."""

from dataclasses import replace

from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.profile import UNLIKE, is_like
from learnopt.problems.milp.solve import method


def solve(instance: MILP, job: Job) -> Answer:
    job = _with_fitting_model(instance, job)
    if not _has_learned_solution(job):
        return method.solve(instance, job)
    from learnopt.problems.milp.prediction.method import solve_from_prediction

    return solve_from_prediction(instance, job)


def predict(instance: MILP, job: Job) -> Answer:
    from learnopt.problems.milp.prediction.method import answer_by_prediction, with_a_gap

    if not _has_learned_solution(job):
        has = f"The model {job.models[0].name} has none" if job.models else "Give a --model"
        raise InputError(
            f"--method predict needs a learned solution. {has}: `learnopt train FOLDER` learns "
            "one from past instances, or says in its report why it kept none."
        )
    job = with_a_gap(_with_fitting_model(instance, job))
    return answer_by_prediction(instance, job) if job.models else method.solve(instance, job)


def _has_learned_solution(job: Job) -> bool:
    return bool(job.models) and "solution" in job.models[0].architecture


def _with_fitting_model(instance: MILP, job: Job) -> Job:
    if not job.models or is_like(job.models[0], instance.linear_part):
        return job
    instance.warn(UNLIKE.format(job.models[0].name))
    return replace(job, models=())
