"""Checking a network's favourites, so that a wrong guess costs little.

A favourite that SCIP knows little about is strong-branched on, which teaches the pseudocosts.
Once those are reliable, they rule out the candidates that have gained far less than others.
Once many are, SCIP's own rule chooses as well as a network and sooner, so it takes over.
"""

from dataclasses import dataclass

from learnopt.backends.scip.relaxation import BRANCHINGS, PSEUDO_GAIN, Relaxation
from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints

USUAL_LENGTH = 3
RELIABLE = 2
"""A variable's pseudocosts are reliable after this many LPs in each direction."""
LEAST_SHARE = 0.3
"""A reliable candidate is ruled out if its score is under this share of the best such score."""
HANDOVER_SHARE = 1 / 3
"""SCIP's rule takes over when more than this share of all candidates so far were reliable."""
_LEAST_GAIN = 1e-6
"""As in SCIP's own score, so that a side which gains nothing does not hide the other."""


@dataclass
class Handover:
    """Counts the candidates of a run, once for each node that they were in."""

    seen: int = 0
    reliable: int = 0

    def note(self, lp: Relaxation, candidates: int) -> None:
        self.seen += candidates
        self.reliable += _count_reliable(lp.history, candidates)

    @property
    def is_due(self) -> bool:
        return self.reliable > HANDOVER_SHARE * self.seen


@kernel
def _count_reliable(history: Floats, candidates: int) -> int:
    count = 0
    for candidate in range(candidates):
        count += _is_reliable(history[candidate])
    return count


@kernel
def fill_shortlist(lp: Relaxation, scores: Floats, shortlist: Ints) -> int:
    """Write the best candidates that are not ruled out, and return how many.

    If the first is reliable, there is nothing to find out and it stands alone.
    """
    best = 0.0
    for candidate in range(len(scores)):
        if _is_reliable(lp.history[candidate]):
            best = max(best, _pseudocost_score(lp.history[candidate]))
    count = 0
    for candidate in range(len(scores)):
        history = lp.history[candidate]
        if not _is_reliable(history) or _pseudocost_score(history) >= LEAST_SHARE * best:
            count = _insert(candidate, scores, shortlist, count)
    return 1 if _is_reliable(lp.history[shortlist[0]]) else count


@inlined
def _insert(candidate: int, scores: Floats, shortlist: Ints, count: int) -> int:
    """Keep the list in order of score. When it is full, the last drops out."""
    place = count
    while place and scores[shortlist[place - 1]] < scores[candidate]:
        if place < len(shortlist):
            shortlist[place] = shortlist[place - 1]
        place -= 1
    if place < len(shortlist):
        shortlist[place] = candidate
    return min(count + 1, len(shortlist))


@inlined
def _is_reliable(history: Floats) -> bool:
    return bool(min(history[BRANCHINGS], history[BRANCHINGS + 1]) >= RELIABLE)


@inlined
def _pseudocost_score(history: Floats) -> float:
    down = max(history[PSEUDO_GAIN], _LEAST_GAIN)
    up = max(history[PSEUDO_GAIN + 1], _LEAST_GAIN)
    return float(down * up)
