"""What an environment shows of a state: the built-in tables, or what a user's function makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from learnopt.decode.scorer import Observation
from learnopt.nn.bipartite import list_edges
from learnopt.problems.milp.decisions.branch_graph import COLUMN_FEATURES, ROW_FEATURES
from learnopt.problems.milp.decisions.policy import DECISIONS
from learnopt.problems.milp.decisions.protocol import Decision

Arrays = dict[str, Any]


@dataclass(frozen=True)
class Tables:
    """The features that the built-in networks see."""

    decision: str

    @property
    def needs_graph(self) -> bool:
        return self.decision == "branch"

    def space(self) -> spaces.Dict:
        rows = {
            name: spaces.Box(0, 2**31, (width,), kind)
            if kind is np.int64
            else spaces.Box(-1.001, 1.001, (width,), kind)
            for name, (width, kind) in self._tables().items()
        }
        tables = {name: spaces.Sequence(row, stack=True) for name, row in rows.items()}
        return spaces.Dict({**tables, "action_mask": _mask_space()})

    def observe(self, _: Decision, state: Observation) -> Arrays:
        features, graph = state
        actions = np.arange(len(features if graph is None else graph.columns))
        arrays = {"candidates": features, "action_mask": (actions < len(features)).astype(np.int8)}
        if graph is None:
            return arrays
        values = np.empty_like(graph.matrix.values)
        ends = np.empty((len(values), 2), np.int64)
        count = list_edges(graph, ends, values)
        vertices = {"columns": graph.column_features, "rows": graph.row_features}
        return {**arrays, **vertices, "edges": ends[:count], "coefficients": values[:count, None]}

    def placeholder(self) -> Arrays:
        """For when there is nothing to decide."""
        zeros = {name: np.zeros((1, width), kind) for name, (width, kind) in self._tables().items()}
        return {**zeros, "action_mask": np.ones(1, np.int8)}

    def _tables(self) -> dict[str, tuple[int, Any]]:
        """The width and the type of each table."""
        features = DECISIONS[self.decision].FEATURES
        tables: dict[str, tuple[int, Any]] = {"candidates": (features, np.float32)}
        if self.needs_graph:
            tables |= {"columns": (COLUMN_FEATURES, np.float32), "rows": (ROW_FEATURES, np.float32)}
            tables |= {"edges": (2, np.int64), "coefficients": (1, np.float32)}
        return tables


@dataclass(frozen=True)
class OwnObservation:
    """The function runs inside SCIP's callback, the only place where the LP may be read."""

    function: Callable[[Any, list[Any]], Any]
    needs_graph = False

    def space(self) -> spaces.Dict:
        return spaces.Dict({"own": _Anything(), "action_mask": _mask_space()})

    def observe(self, asking: Decision, state: Observation) -> Arrays:
        own = self.function(asking.scip, asking.candidates())
        return {"own": own, "action_mask": np.ones(len(state.features), np.int8)}

    def placeholder(self) -> Arrays:
        return {"own": None, "action_mask": np.ones(1, np.int8)}


Observer = Tables | OwnObservation


class _Anything(spaces.Space[Any]):
    def contains(self, x: Any) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Anything)


def _mask_space() -> spaces.Sequence:
    return spaces.Sequence(spaces.Discrete(2, dtype=np.int8), stack=True)
