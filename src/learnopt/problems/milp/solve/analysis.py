"""The options that go with any method: `--initial`, `--duals`, `--explain` and `--record`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.core.spec import Solver
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.settings import has_periods
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.output import listed, why_stopped
from learnopt.problems.milp.recording import record
from learnopt.problems.milp.solve.checked import GIVEN_UP
from learnopt.problems.milp.solve.warm_start import start_for

if TYPE_CHECKING:
    from learnopt.backends.highs.duals import Duals

EXTRA_SECONDS = 60.0
"""For a conflict, after a solve with no time limit. A limit applies to it anew."""


def with_analysis(method: Solver[MILP], instance: MILP, job: Job) -> Answer:
    """The method gets `job.initial` as an array, with NaN for a value that it is to find."""
    options = ProgramOptions.among(job.options)
    if options.duals and not instance.is_linear:
        raise InputError(f"--duals needs a linear program, and {instance.name} is not one.")
    if job.initial is not None:
        rolls = any(map(has_periods, job.models))
        job = replace(job, initial=start_for(instance, job.initial, rolls))
    answer = method(instance, job)
    why = why_stopped(answer.stopped_by)
    if answer.status == "unknown" and why and answer.reason != GIVEN_UP:
        answer = replace(answer, reason=f"{answer.reason or ''} {why}".lstrip())
    if options.duals:
        answer = _with_duals(instance, answer)
    if options.explain:
        budget = Budget(options.time_limit or EXTRA_SECONDS, job.budget.stop)
        answer = _with_conflict(instance, answer, budget)
    if options.record is not None:
        record(
            Path(options.record),
            instance,
            answer,
            is_predicted=options.method == "predict" and answer.method is None,
        )
    return answer


def duals_of(instance: MILP, values: Floats) -> "Duals | None":
    from learnopt.backends.highs.duals import duals_at

    if (duals := duals_at(instance.linear_part, values, float("inf"))) is None:
        instance.warn("there are no duals: HiGHS could not solve it with the integers fixed.")
    return duals


def _with_duals(instance: MILP, answer: Answer) -> Answer:
    program = instance.linear_part
    by_row = by_column = None
    # An LP that was stopped early has no prices of its own.
    has_prices = answer.solution is not None and (answer.proven or program.integer.any())
    if has_prices and (duals := duals_of(instance, instance.values_of(answer.solution.by_name))):
        by_row = dict(zip(program.row_names, duals.rows.tolist(), strict=True))
        by_column = dict(zip(program.names, duals.columns.tolist(), strict=True))
    return replace(answer, extras={**answer.extras, "duals": by_row, "reduced_costs": by_column})


def _with_conflict(instance: MILP, answer: Answer, budget: Budget) -> Answer:
    from learnopt.problems.milp.solve.conflict import find_conflict

    names = None
    reason = answer.reason
    if answer.status == "infeasible":
        names, irreducible = find_conflict(instance, budget)
        reason = f"These cannot all hold: {listed(names, 30)}."
        if not irreducible:
            reason += " The search was cut short, so fewer of them may be enough."
    return replace(answer, reason=reason, extras={**answer.extras, "conflict": names})
