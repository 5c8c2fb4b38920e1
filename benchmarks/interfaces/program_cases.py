"""Integer programs from modelling tools, and predicted solutions."""

from functools import cache, partial
from pathlib import Path

import inputs
import numpy as np
import peers
from case import SEED, Case

import learnopt

GROUP = 10
GAP = 0.001
PAST_DAYS = 16


def easy_program(size):
    """Costs, and a row for each ten integers. Presolving solves it, so handing over is the work."""
    from scipy import sparse

    costs = np.random.default_rng(SEED).uniform(-1, 1, size)
    return costs, sparse.csr_array(sparse.kron(sparse.eye(size // GROUP), np.ones((1, GROUP))))


def from_scipy(size):
    from scipy import optimize

    costs, rows = easy_program(size)
    limits = optimize.LinearConstraint(rows, ub=5 * GROUP)

    def solve(milp, **keywords):
        return float(milp(costs, integrality=1, bounds=(0, 5), constraints=limits, **keywords).fun)

    return partial(solve, learnopt.milp, method="highs"), partial(solve, optimize.milp)


def from_highspy(size):
    import highspy

    costs, rows = easy_program(size)
    count, columns = rows.shape[0], np.arange(size, dtype=np.int32)

    def build():
        model = highspy.Highs()
        model.silent()
        model.addVars(size, np.zeros(size), np.full(size, 5.0))
        model.changeColsCost(size, columns, costs)
        model.changeColsIntegrality(size, columns, np.ones(size, np.uint8))
        limits = np.full(count, -np.inf), np.full(count, 5.0 * GROUP)
        model.addRows(count, *limits, rows.nnz, rows.indptr, rows.indices, rows.data)
        return model

    def theirs():
        model = build()
        model.run()
        return model.getObjectiveValue()

    return lambda: float(learnopt.solve(build(), method="highs").objective), theirs


def from_linopy(size):
    import linopy
    import xarray as xr

    shape = {"group": np.arange(size // GROUP), "member": np.arange(GROUP)}
    costs = xr.DataArray(easy_program(size)[0].reshape(-1, GROUP), shape)
    plan = linopy.Model()
    x = plan.add_variables(0, 5, costs.coords, name="x", integer=True)
    plan.add_constraints(x.sum("member") <= 5 * GROUP, name="rows")
    plan.add_objective((costs * x).sum())

    def theirs():
        plan.solve("highs", io_api="direct", output_flag=False)
        return float(plan.objective.value)

    return lambda: float(learnopt.solve(plan, method="highs").objective), theirs


@cache
def trained(size):
    """A model, and the file of a day that it has not seen."""
    *past, today = inputs.instances("lotsizing", size, PAST_DAYS + 1)
    limits = {"gap": GAP, "time_limit": 20 + size}
    learnopt.train(past, output=(model := Path(f"days-{size}.safetensors")), **limits)
    return model, inputs.saved(today, f"today-{size}.mps")


def predicting(size):
    model, path = trained(size)

    def ours():
        return float(learnopt.solve(path, model=model, method="predict", gap=GAP).objective)

    return ours, partial(peers.highs, path, GAP)


CASES = [
    Case("solve from scipy", 10_000, "SciPy", from_scipy),
    Case("solve from highspy", 10_000, "HiGHS", from_highspy),
    Case("solve from linopy", 10_000, "linopy", from_linopy),
    Case("method program predict", 50, "HiGHS", predicting, warms_up=False),
]
