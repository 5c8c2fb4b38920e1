"""Combinatorial problems solved by learned heuristics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from learnopt.core.errors import naming_extras
from learnopt.solvers.registration import register_with_pyomo

if TYPE_CHECKING:
    from learnopt.api.check import check as check
    from learnopt.api.progress import Progress as Progress
    from learnopt.api.read import read as read
    from learnopt.api.read import read_all as read_all
    from learnopt.api.solve import solve as solve
    from learnopt.api.solve import solve_many as solve_many
    from learnopt.api.train import train as train
    from learnopt.core.errors import InputError as InputError
    from learnopt.core.model import Model as Model
    from learnopt.core.model import load_model as load_model
    from learnopt.core.result import Result as Result
    from learnopt.decode.check import check_problem as check_problem
    from learnopt.decode.data_set import DataSet as DataSet
    from learnopt.decode.problem import Case as Case
    from learnopt.decode.problem import Problem as Problem
    from learnopt.learn.policy.probabilities import log_probabilities as log_probabilities
    from learnopt.problems.knapsack.instance import Knapsack as Knapsack
    from learnopt.problems.milp.instance import MILP as MILP
    from learnopt.problems.milp.training.decisions.rewards import Counters as Counters
    from learnopt.problems.milp.training.decisions.rewards import Reward as Reward
    from learnopt.problems.milp.training.environments.env import BranchingEnv as BranchingEnv
    from learnopt.problems.milp.training.environments.env import CutSelectionEnv as CutSelectionEnv
    from learnopt.problems.milp.training.environments.env import (
        NodeSelectionEnv as NodeSelectionEnv,
    )
    from learnopt.problems.tsp.instance import TSP as TSP
    from learnopt.problems.vrp.instance import VRP as VRP
    from learnopt.problems.vrp.model.fleet import Break as Break
    from learnopt.problems.vrp.model.fleet import Vehicle as Vehicle
    from learnopt.problems.vrp.waves.env import WavesEnv as WavesEnv
    from learnopt.solvers.cvxpy import CvxpySolver as CvxpySolver
    from learnopt.solvers.pulp import PulpSolver as PulpSolver
    from learnopt.solvers.pyomo import PyomoSolver as PyomoSolver
    from learnopt.solvers.scipy import milp as milp

__version__ = "0.3.0"

# Each name loads on first use, so that `import learnopt` costs nothing.
_HOMES = {
    "Break": "problems.vrp.model.fleet",
    "BranchingEnv": "problems.milp.training.environments.env",
    "Case": "decode.problem",
    "Counters": "problems.milp.training.decisions.rewards",
    "CutSelectionEnv": "problems.milp.training.environments.env",
    "CvxpySolver": "solvers.cvxpy",
    "DataSet": "decode.data_set",
    "InputError": "core.errors",
    "Knapsack": "problems.knapsack.instance",
    "MILP": "problems.milp.instance",
    "Model": "core.model",
    "NodeSelectionEnv": "problems.milp.training.environments.env",
    "Problem": "decode.problem",
    "Progress": "api.progress",
    "PulpSolver": "solvers.pulp",
    "PyomoSolver": "solvers.pyomo",
    "Result": "core.result",
    "Reward": "problems.milp.training.decisions.rewards",
    "TSP": "problems.tsp.instance",
    "VRP": "problems.vrp.instance",
    "Vehicle": "problems.vrp.model.fleet",
    "WavesEnv": "problems.vrp.waves.env",
    "check": "api.check",
    "check_problem": "decode.check",
    "load_model": "core.model",
    "log_probabilities": "learn.policy.probabilities",
    "milp": "solvers.scipy",
    "read": "api.read",
    "read_all": "api.read",
    "solve": "api.solve",
    "solve_many": "api.solve",
    "train": "api.train",
}
# These need other packages, which `from learnopt import *` should not.
__all__ = [name for name in _HOMES if not name.endswith(("Env", "Solver", "log_probabilities"))]

register_with_pyomo()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'learnopt' has no attribute {name!r}")
    with naming_extras():
        home = import_module(f"learnopt.{_HOMES[name]}")
    globals()[name] = value = getattr(home, name)
    return value


def __dir__() -> list[str]:
    return list(_HOMES)
