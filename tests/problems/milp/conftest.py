import numpy as np
import pytest
from scipy.sparse import csc_array

from learnopt.backends.scip.parameters import LEAN, parse_settings
from learnopt.problems.milp.decisions.policy import Policy, ScorerConfig, model_of
from learnopt.problems.milp.formats.rows import Rows


def _packing(seed, rows=4, columns=16):
    """A knapsack of several constraints, which takes some tens of nodes and milliseconds."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(10, 100, (rows, columns)).astype(float)
    values = weights.sum(axis=0) + rng.integers(0, 200, columns)
    return Rows(values, csc_array(weights), weights.sum(axis=1) // 2, False, maximise=True)


def _random_policy(decision, seed=0, **scorer_config):
    scorer_config, rng = ScorerConfig(**{"width": 16, **scorer_config}), np.random.default_rng(seed)
    shapes = scorer_config.shape(decision).weight_shapes()
    weights = {name: rng.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    return Policy(decision, scorer_config, weights)


@pytest.fixture(scope="session")
def packing_rows():
    return _packing


@pytest.fixture(scope="session")
def packing():
    return lambda seed, *sizes: _packing(seed, *sizes).as_instance(f"packing-{seed}")


@pytest.fixture(scope="session")
def random_policy():
    return _random_policy


@pytest.fixture(scope="session")
def wild_model():
    """Random weights for every decision."""
    others = [_random_policy("node"), _random_policy("cut")]
    return model_of([_random_policy("branch", graph_width=16), *others])


@pytest.fixture(scope="session")
def bare():
    """SCIP's LP is then the program as it was written."""
    off = {"heuristics/emphasis": "off", "presolving/emphasis": "off", "conflict/enable": False}
    return parse_settings({**LEAN, **off})
