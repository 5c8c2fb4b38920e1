"""The exact method: search for a tour, then prove that none is shorter or find one that is."""

from dataclasses import replace

from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.problems.tsp.circuit import (
    MAX_STOPS,
    check_size,
    unchanged_if_tied,
)
from learnopt.problems.tsp.dynamic_program import TINY, solve_small
from learnopt.problems.tsp.exact.proof import prove
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.search.method import search
from learnopt.problems.tsp.search.schedule import default_iterations


def exact(instance: TSP, job: Job) -> Answer:
    """The optimum or, if the budget ends first, the best tour found and a lower bound."""
    return unchanged_if_tied(instance, _exact(instance, job), instance.given_order())


def _exact(instance: TSP, job: Job) -> Answer:
    if instance.size <= TINY:
        return solve_small(instance)
    check_size(instance, "exact", MAX_STOPS if instance.symmetric else MAX_STOPS // 2)
    # A shorter first tour saves far more time later than it takes.
    options = replace(job.options, iterations=default_iterations(instance))
    start = search(instance, Job(options, job.models, job.budget.part(job.budget.remaining / 3)))
    if start.proven or job.budget.stop.is_set():
        return start
    return prove(instance, start.solution, job.budget)
