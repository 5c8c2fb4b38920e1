import numpy as np
import pytest

import learnopt
from learnopt.backends.linear import LinearProgram
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.prediction.day import Day
from learnopt.problems.milp.prediction.fixing import FixingRule
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.learned import LearnedSolution

UNITS = 12


def _day(demand, costs=None, order=range(UNITS), maximise=False):
    """Units of 10 MW that meet a demand. The lower a unit's number, the cheaper it is."""
    order = list(order)
    costs = np.array(100.0 + 10 * np.arange(UNITS) if costs is None else costs)[order]
    program = LinearProgram.of(
        -costs if maximise else costs,
        np.full((1, len(order)), 10.0),
        row_lower=demand,
        upper=1,
        integer=True,
        names=[f"on[Secret Site,{unit}]" for unit in order],
        offset=7.0,
        maximise=maximise,
    )
    return MILP.from_linear(program, "day")


def _history(days):
    solutions = [day.values_of(learnopt.solve(day).solution) for day in days]
    return History.of([Day.of(day.linear_part) for day in days], solutions)


def _model(predictor, backend="scip", doubt=0.1, asks_relaxation=False, **fields):
    rule = FixingRule(doubt, asks_relaxation, f"{backend}-brief", gap=0.0, seconds=60)
    proof = {"backend": backend, "settings": {}}
    return LearnedSolution(predictor, rule, rule, proof, **fields).added_to(model_of([]))


@pytest.fixture(scope="session")
def day():
    return _day


@pytest.fixture(scope="session")
def history_of():
    return _history


@pytest.fixture(scope="session")
def history():
    """Three units always ran, and seven never did."""
    return _history([_day(demand) for demand in np.linspace(22, 48, 14)])


@pytest.fixture(scope="session")
def model_with():
    return _model
