"""The search, the savings and the peers, each as a method: from an instance and a job."""

from collections.abc import Callable

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.problems.vrp.check.score import check_plan, first_sound_plan
from learnopt.problems.vrp.engine.search import search_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.options import PlanOptions


def search(instance: VRP, job: Job) -> Answer:
    options, budget = PlanOptions.among(job.options), job.budget
    if options.balance == "duration" and not instance.has_times:
        raise InputError(
            f"{instance.name}: --balance duration needs travel times. Give --speed, or a "
            "--matrix of durations, or else --balance stops."
        )
    initial = None
    if job.initial is not None:
        from learnopt.problems.vrp.solutions import changes_since, starting_plan

        initial = starting_plan(instance, job.initial)
    found = search_plan(
        instance,
        budget,
        iterations=options.iterations,
        seed=job.seed,
        threads=options.threads or 1,
        initial=initial,
        start=instance.initial,
        balance=options.balance,
        fewest_vehicles=bool(options.fewest_vehicles),
    )
    plan = first_sound_plan(instance, [found.plan, *found.earlier])
    extras: dict[str, object] = {}
    if job.initial is not None:
        extras["changes"] = changes_since(instance, job.initial, plan.calls)
    if found.unbalanced is not None:
        extras["unbalanced_objective"] = check_plan(instance, found.unbalanced).objective
    # A search may end a little early, so as not to end late.
    timed = options.iterations is None and budget.time_limit and not budget.stop.is_set()
    return Answer(plan, stopped_by="time" if timed else None, extras=extras)


def savings(instance: VRP, job: Job) -> Answer:
    found = search_plan(instance, job.budget, iterations=0)
    return Answer(first_sound_plan(instance, [found.plan]))


def by_peer(solve: Callable[[VRP, Budget, int], Routes], instance: VRP, job: Job) -> Answer:
    """A peer works in scaled integers, so its plan may break a rule in the user's own numbers."""
    plan = check_plan(instance, solve(instance, job.budget, job.seed))
    if plan.violations:
        return Answer(None, reason=f"Its plan breaks a rule: {plan.violations[0]}")
    return Answer(plan)
