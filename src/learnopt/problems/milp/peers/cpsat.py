"""OR-Tools' CP-SAT on one core, as a peer for programs whose variables are all integers."""

import math
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from learnopt.backends.feasibility import TOLERANCE
from learnopt.backends.interface import LISTEN_SECONDS, SEEDS, counted_seconds, relative_gap
from learnopt.backends.linear import LinearProgram
from learnopt.core.clock import clock
from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer, SolveStats, StoppedBy
from learnopt.parallel import Crashed
from learnopt.problems.milp.instance import MILP, Values
from learnopt.problems.milp.options import ProgramOptions

_LARGEST_DENOMINATOR = 10**6


class _GapIntegral(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
    """CP-SAT's own is of the absolute gap, over its deterministic time."""

    def __init__(self) -> None:
        super().__init__()
        self.began = perf_counter()
        self.best = self.bound = math.inf
        self.total = self.until = 0.0

    def advance(self, until: float) -> None:
        self.total += max(0, until - self.until) * relative_gap(self.best, self.bound)
        self.until = until

    def on_bound(self, bound: float) -> None:
        self.advance(perf_counter() - self.began)
        self.bound = bound

    def on_solution_callback(self) -> None:
        self.on_bound(self.best_objective_bound)
        self.best = self.objective_value


def cpsat(instance: MILP, job: Job) -> Answer:
    instance.check_linear("CP-SAT")
    program = instance.linear_part
    budget = job.budget
    gap = ProgramOptions.among(job.options).gap
    model = _model_of(program, instance.name)
    solver = cp_model.CpSolver()
    budget.started = clock.now()
    integral = _GapIntegral()
    solver.best_bound_callback = integral.on_bound
    settings = solver.parameters
    settings.num_workers = 1
    settings.catch_sigint_signal = False
    settings.max_time_in_seconds = budget.remaining
    settings.random_seed = job.seed % SEEDS
    settings.relative_gap_limit = gap or 0
    settings.absolute_gap_limit = 0
    # A lone worker would leave clauses out of its LP, and never prove a set cover.
    settings.linearization_level = 2
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solver.solve, model, integral)
        while wait([solving], LISTEN_SECONDS).not_done:
            if budget.stop.is_set():
                solver.stop_search()
    status = solving.result()
    seconds = budget.elapsed
    if status == cp_model.MODEL_INVALID:
        raise Crashed(f"CP-SAT gave up ({solver.solution_info()})")
    finished = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    integral.advance(counted := counted_seconds(budget, seconds, finished, math.inf))
    stats = SolveStats(seconds, counted, finished, solver.num_branches, 0, integral.total)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Answer(None, proven=finished, effort=stats)
    values = Values(program.by_name(np.array(solver.response_proto.solution, float)), TOLERANCE)
    bound = solver.best_objective_bound
    proven = finished and (not gap or math.isclose(solver.objective_value, bound))
    stopped_by: StoppedBy | None = "gap" if finished and not proven else None
    return Answer(values, proven, bound, effort=stats, stopped_by=stopped_by)


def _model_of(program: LinearProgram, name: str) -> Any:
    unfit = ~(program.integer & np.isfinite(program.lower) & np.isfinite(program.upper))
    if unfit.any():
        first = program.names[int(unfit.argmax())]
        raise InputError(
            f"CP-SAT takes only integers with bounds, and {first!r} in "
            f"{name} is not one. Leave cpsat out of --against."
        )
    model = cp_model.CpModel()
    total = cp_model.LinearExpr.weighted_sum
    limits = zip(map(math.ceil, program.lower), map(math.floor, program.upper), strict=True)
    variables = [model.new_int_var(low, high, "") for low, high in limits]
    for row, (start, stop) in enumerate(pairwise(program.rows.starts.tolist())):
        factors = program.rows.values[start:stop].tolist()
        ratios = [Fraction(factor).limit_denominator(_LARGEST_DENOMINATOR) for factor in factors]
        scale = math.lcm(*(ratio.denominator for ratio in ratios))
        if scale > _LARGEST_DENOMINATOR or not np.allclose(
            list(map(float, ratios)), factors, 1e-12, 0
        ):
            raise InputError(
                f"CP-SAT takes only whole coefficients, and the row {program.row_names[row]!r} in "
                f"{name} cannot be scaled to them. Leave cpsat out of --against."
            )
        members = [variables[column] for column in program.rows.columns[start:stop].tolist()]
        low = scale * program.row_lower[row]
        high = scale * program.row_upper[row]
        model.add_linear_constraint(
            total(members, [int(scale * ratio) for ratio in ratios]),
            math.ceil(low - 1e-6) if math.isfinite(low) else cp_model.INT_MIN,
            math.floor(high + 1e-6) if math.isfinite(high) else cp_model.INT_MAX,
        )
    objective = total(variables, program.costs.tolist()) + program.offset
    (model.maximize if program.maximise else model.minimize)(objective)
    return model
