"""Which of a round's cuts to add: none, all that SCIP would, or a share of those.

A share takes the best by SCIP's own score, or the sparsest. Adding none ends a node's rounds.
"""

import math
from typing import Any, ClassVar

import numpy as np

from learnopt.backends.scip.plugins import Guard, include_cut_selection
from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions.protocol import Chooser, Shortlist

NO_EXPERT = "No expert knows which cuts pay for their time. For --decision cut, use a dqn method."
_SHARES = (1 / 8, 1 / 4, 1 / 2)


class CutSelection:
    FEATURES: ClassVar[int] = 16

    def __init__(self, scip: Any, choose: Chooser, guard: Guard) -> None:
        self.scip = scip
        self._choose = choose
        self._cuts: list[Any] = []
        self._bundles: list[Ints] = []
        self._objectives: list[float] = []
        """The LP's objective at each of this node's rounds."""
        include_cut_selection(scip, self._select, guard)

    def observe(self, graph: bool) -> Observation | None:
        scip = self.scip
        cuts = self._cuts
        lengths = np.array([cut.getNNonz() for cut in cuts])
        efficacies = np.abs([scip.getCutEfficacy(cut) for cut in cuts])
        alignments = np.array([scip.getRowObjParallelism(cut) for cut in cuts])
        best = np.arange(len(cuts))
        sparsest = lengths.argsort(kind="stable")
        counts = sorted({math.ceil(share * len(cuts)) for share in _SHARES} - {len(cuts)})
        self._bundles = [best, best[:0], *(order[:n] for order in (best, sparsest) for n in counts)]

        rows = max(1, scip.getNLPRows())
        columns = max(1, scip.getNLPCols())
        first = self._objectives[0]
        now = self._objectives[-1]
        before = self._objectives[max(0, len(self._objectives) - 2)]
        gap = scip.getCutoffbound() - now
        search = (
            (len(self._objectives) - 1, 5),
            (scip.getDepth(), 4),
            (now - before, (now - first) / 4),
            (now - before, gap / 20),
            (now - first, gap),
            (gap, abs(now) / 20),
            (scip.getNCutsApplied(), rows / 4),
        )
        sizes = np.array(
            [
                (
                    (len(bundle), len(cuts) / 2),
                    (len(bundle), rows / 20),
                    (lengths[bundle].sum(), columns),
                    (lengths[bundle].sum(), len(bundle) * columns / 10),
                    (efficacies[bundle].sum(), efficacies.sum() / 2),
                    (efficacies[bundle].sum(), len(bundle) / 10),
                    (alignments[bundle].sum(), len(bundle) / 4),
                    (place >= 2 + len(counts), 1),
                    (not len(bundle), 1),
                    *search,
                )
                for place, bundle in enumerate(self._bundles)
            ]
        )
        # Each feature is a size against a unit that suits it.
        features = sizes[..., 0] / (np.abs(sizes).sum(axis=2) + 1e-30)
        return Observation(features.astype(np.float32))

    def candidates(self) -> list[Any]:
        return [[self._cuts[place] for place in bundle] for bundle in self._bundles]

    def advise(self, candidates: Ints) -> Floats:
        raise InputError(NO_EXPERT)

    def _select(self, cuts: list[Any]) -> list[int] | None:
        if not self.scip.getNSepaRounds():
            self._objectives.clear()
        self._objectives.append(self.scip.getLPObjVal())
        self._cuts = cuts
        choice = self._choose(self)
        assert not isinstance(choice, Shortlist)
        return None if choice is None else list(self._bundles[choice])
