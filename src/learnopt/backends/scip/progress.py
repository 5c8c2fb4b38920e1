"""The best objective and the bound of a running solve, for other threads to read."""

import math

from pyscipopt import SCIP_EVENTTYPE, Eventhdlr
from pyscipopt.scip import Event

from learnopt.backends.scip.session import Session


class Progress(Eventhdlr):
    """Make it before the solve. SCIP's own thread copies the numbers here when they change.

    Another thread must not ask SCIP for them: SCIP finds its bound by reading the tree, and a
    node that is freed meanwhile crashes the process.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_searching = False
        self.best = math.inf if session.model.getObjectiveSense() == "minimize" else -math.inf
        self.bound = -self.best
        session.model.includeEventhdlr(self, "progress", "")

    @property
    def lacks_root_bound(self) -> bool:
        """Whether the search is under way with no bound from its root."""
        return self._is_searching and math.isinf(self.bound)

    def eventinit(self) -> None:
        self.model.catchEvent(SCIP_EVENTTYPE.BESTSOLFOUND, self)
        self.model.catchEvent(SCIP_EVENTTYPE.DUALBOUNDIMPROVED, self)

    def eventinitsol(self) -> None:
        self._is_searching = True
        self.best = self._session.best

    def eventexitsol(self) -> None:
        self._is_searching = False

    def eventexec(self, event: Event) -> None:
        if not self._is_searching:
            return
        if event.getType() == SCIP_EVENTTYPE.BESTSOLFOUND:
            # SCIP updates its primal bound only after this event.
            self.best = self._session.objective_of(self.model.getBestSol())
        else:
            self.bound = self._session.bound
