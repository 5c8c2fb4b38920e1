"""Which open node to work on next: a child, a sibling, the best estimate or the best bound."""

from typing import Any, ClassVar

import numpy as np

from learnopt.backends.scip.plugins import Guard, include_node_selection
from learnopt.core.arrays import Floats, Ints
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions.protocol import Chooser, Shortlist

_ROLES = ("getPrioChild", "getBestChild", "getPrioSibling", "getBestLeaf", "getBestboundNode")


class NodeSelection:
    """The expert has hindsight. It heads for the node that gave the final incumbent, and after
    that it stays near the last node, whose LP is the quickest to solve from.
    """

    FEATURES: ClassVar[int] = len(_ROLES) + 11

    def __init__(self, scip: Any, choose: Chooser, guard: Guard) -> None:
        self.scip = scip
        self._choose = choose
        self._nodes: list[Any] = []
        self._incumbents = self._nodes_at_incumbent = 0
        self._advice: list[tuple[list[int], Floats]] = []
        include_node_selection(scip, self._select, guard)

    def observe(self, graph: bool) -> Observation | None:
        if len(self._nodes) < 2:
            return None
        scip = self.scip
        nodes = self._nodes
        last = self.scip.getDepth()
        lowest = min(node.getLowerbound() for node in nodes)
        cutoff = scip.getCutoffbound()
        estimates = [node.getEstimate() - lowest for node in nodes]
        span = max(min(cutoff - lowest, 2 * max(estimates)), 1e-9)
        search = (
            _squash(scip.getPlungeDepth(), 5),
            _squash(scip.getNNodes(), 200),
            _squash(scip.getNNodes() - self._nodes_at_incumbent, 100),
            _squash(scip.getNLeaves(), 50),
            _squash(cutoff - lowest, span),
            _squash(min(estimates), cutoff - lowest),
        )
        features = [
            (
                *(node == holder for holder in self._holders),
                _squash(node.getLowerbound() - lowest, span / 2),
                _squash(estimate, span),
                _squash(estimate - min(estimates), span / 4),
                node.getDepth() / (scip.getMaxDepth() + 1),
                _squash(node.getDepth() - last, 4),
                *search,
            )
            for node, estimate in zip(nodes, estimates, strict=True)
        ]
        return Observation(np.array(features, np.float32))

    def candidates(self) -> list[Any]:
        return list(self._nodes)

    def advise(self, candidates: Ints) -> Floats:
        # Candidates are in the order of their roles, so the nearest comes first.
        merits: Floats = (candidates == 0).astype(float)
        self._advice.append(([self._nodes[place].getNumber() for place in candidates], merits))
        return merits

    def _select(self) -> Any:
        if self.scip.getNBestSolsFound() > self._incumbents:
            self._incumbents = self.scip.getNBestSolsFound()
            self._nodes_at_incumbent = self.scip.getNNodes()
            self._revise_advice()
        self._holders = [getattr(self.scip, role)() for role in _ROLES]
        self._nodes = list(dict.fromkeys(filter(None, self._holders)))
        choice = self._choose(self)
        assert not isinstance(choice, Shortlist)
        return None if choice is None else self._nodes[choice]

    def _revise_advice(self) -> None:
        path = set()
        node = self.scip.getCurrentNode() if self._advice else None
        while node is not None:
            path.add(node.getNumber())
            node = node.getParent()
        for numbers, merits in self._advice:
            merits[:] = [number in path for number in numbers]


def _squash(value: float, unit: float) -> float:
    return value / (abs(value) + abs(unit) + 1e-30)
