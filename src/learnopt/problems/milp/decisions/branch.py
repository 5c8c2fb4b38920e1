"""Which fractional variable to branch on."""

from typing import Any, ClassVar

import numpy as np

from learnopt.backends.scip.plugins import (
    BRANCHED,
    NOT_RUN,
    Guard,
    branching_candidates,
    include_branching,
)
from learnopt.backends.scip.relaxation import RelaxationReader
from learnopt.core.arrays import Floats, Ints
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions import branch_features
from learnopt.problems.milp.decisions.branch_graph import live_graph
from learnopt.problems.milp.decisions.protocol import Chooser, Shortlist
from learnopt.problems.milp.decisions.rows import ROW_FIELDS, summarise_rows
from learnopt.problems.milp.decisions.shortlist import Handover, fill_shortlist

_MOST_ITERATIONS = 40
"""For each of the expert's LPs. The first iterations already rank the candidates."""


class Branching:
    """The expert is strong branching."""

    FEATURES: ClassVar[int] = branch_features.FEATURES

    def __init__(self, scip: Any, choose: Chooser, guard: Guard) -> None:
        self.scip = scip
        self._choose = choose
        self._reader = RelaxationReader(scip)
        self._rows = np.empty((0, ROW_FIELDS))
        self._count = 0
        self._handover = Handover()
        include_branching(scip, self._branch, self._begin_run, guard)

    def observe(self, graph: bool) -> Observation | None:
        lp, self._count = self._reader.read()
        if self._count < 2:
            return None
        if len(self._rows) != len(lp.limits):
            self._rows = np.empty((len(lp.limits), ROW_FIELDS))
        summarise_rows(lp, self._rows)
        features = np.zeros((self._count, self.FEATURES), np.float32)
        unit = branch_features.describe_candidates(lp, self._rows, features)
        return Observation(
            features, live_graph(lp, self._rows, self._count, unit) if graph else None
        )

    def candidates(self) -> list[Any]:
        return branching_candidates(self.scip)

    def advise(self, candidates: Ints) -> Floats:
        """The product of what the two children's LPs gain, which SCIP counts up to its cutoff."""
        scip = self.scip
        variables = self.candidates()
        objective = scip.getLPObjVal()
        scip.startStrongbranch()
        try:
            bounds = [
                scip.getVarStrongbranch(variables[place], _MOST_ITERATIONS, idempotent=True)[:2]
                for place in candidates
            ]
        finally:
            scip.endStrongbranch()
        gains = np.maximum(np.array(bounds) - objective, 0)
        # With no incumbent there is no cutoff, and an infeasible child gains without end.
        largest = gains[gains < scip.infinity() / 10].max(initial=0) or 1.0
        merits: Floats = (gains / largest).clip(1e-3, 2).prod(axis=1)
        return merits

    def _begin_run(self) -> None:
        self._reader.forget()
        self._handover = Handover()

    def _branch(self) -> int:
        if self._handover.is_due:
            return NOT_RUN
        self._count = 0
        choice = self._choose(self)
        if self._count == 1:
            choice = 0
        if choice is None:
            return NOT_RUN
        if isinstance(choice, Shortlist):
            return self._branch_on_best(choice)
        self._reader.branch(choice)
        return BRANCHED

    def _branch_on_best(self, choice: Shortlist) -> int:
        self._handover.note(self._reader.lp, self._count)
        shortlist = np.zeros(min(choice.length, self._count), np.int32)
        count = fill_shortlist(self._reader.lp, choice.scores, shortlist)
        if count > 1:
            return self._reader.branch_among(shortlist[:count])
        self._reader.branch(int(shortlist[0]))
        return BRANCHED
