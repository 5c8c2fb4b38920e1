"""Predicting integer variables by the graph network, for programs whose names carry nothing over.

The network sees the root's relaxation, and scores whether each variable ends at its rounded value.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from learnopt.backends.highs.relaxation import Relaxation
from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Floats
from learnopt.core.model import Model
from learnopt.decode.scorer import Observation, Scorer, ScorerShape
from learnopt.nn.bipartite import Graph, Matrix
from learnopt.problems.milp.prediction.guess import Guess

SHAPE = ScorerShape(features=10, width=32, graph_width=16, column_features=10, row_features=6)
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class GraphPredictor:
    network: dict[str, Floats]

    @classmethod
    def in_model(cls, model: Model, prefix: str) -> "GraphPredictor":
        shapes = SHAPE.weight_shapes()
        model.check_shapes({prefix + name: shape for name, shape in shapes.items()})
        return cls({name: model.weights[prefix + name] for name in shapes})

    def description(self) -> dict[str, Any]:
        return {}

    def weights(self) -> dict[str, Floats]:
        return self.network

    def guess(self, program: LinearProgram, relaxation: Relaxation) -> Guess:
        scores = Scorer(SHAPE, self.network)(observe(program, relaxation))
        logits = (scores + self.network["last.bias"]).clip(-30, 30)
        doubts = np.full(len(program.costs), np.inf)
        doubts[program.integer] = 1 / (1 + np.exp(logits))
        return Guess(relaxation.values.round(), doubts, relaxation)


def observe(program: LinearProgram, relaxation: Relaxation) -> Observation:
    """The integer variables are the candidates. Rows get length 1, and costs are minimised."""
    rows = program.rows
    width = len(program.costs)
    values = relaxation.values
    owners = rows.owners
    sign = program.sign
    norms = np.sqrt(rows.sums(rows.values**2)).clip(1e-12)
    turned = np.where(np.isfinite(program.row_upper), 1, -1) / norms
    costs = sign * program.costs
    reduced = sign * relaxation.reduced_costs
    fraction = np.abs(values - values.round()) * program.integer
    degrees = np.bincount(rows.columns, minlength=width)
    unit = _typical(costs[np.abs(values) > _TOLERANCE])
    of_columns = [
        _squashed(costs, _typical(costs)),
        _squashed(reduced, unit),
        _squashed(reduced, unit / 10),
        program.integer,
        2 * fraction,
        fraction > _TOLERANCE,
        _squashed(values - program.lower, 0.5),
        _squashed(program.upper - values, 0.5),
        values > values.round(),
        _squashed(degrees.astype(float), float(degrees.mean()) or 1),
    ]
    activities = program.activities(values)
    duals = sign * relaxation.duals / turned
    slack = np.minimum(activities - program.row_lower, program.row_upper - activities) / norms
    of_rows = [
        _squashed(duals, _typical(duals)),
        _squashed(slack, 0.1),
        slack < _TOLERANCE,
        program.row_lower == program.row_upper,
        _squashed(np.diff(rows.starts), 8),
        _squashed(rows.sums(fraction[rows.columns]), 0.5),
    ]
    by_column = np.argsort(rows.columns, kind="stable")
    matrix = Matrix(
        np.concatenate([[0], np.cumsum(degrees)]).astype(np.int32),
        owners[by_column].astype(np.int32),
        (rows.values * turned[owners])[by_column].astype(np.float32),
    )
    columns = np.argsort(~program.integer, kind="stable").astype(np.int32)
    features = np.stack(of_columns, axis=1).astype(np.float32)[columns]
    places = np.arange(len(norms), dtype=np.int32)
    graph = Graph(matrix, columns, places, features, np.stack(of_rows, axis=1).astype(np.float32))
    return Observation(features[: program.integer.sum()], graph)


def _typical(values: Floats) -> float:
    return float(np.abs(values[values != 0]).mean()) if values.any() else 1.0


def _squashed(values: Floats, unit: float) -> Floats:
    return np.asarray(np.arctan(values / unit) / (np.pi / 2))
