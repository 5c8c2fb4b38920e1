"""The primal-dual integral of a solve by SCIP, over the whole of its budget."""

from pyscipopt import SCIP_EVENTTYPE

from learnopt.backends.interface import relative_gap
from learnopt.backends.scip.session import Session


class Integral:
    """Make it before the solve. Until SCIP has a bound from an LP, the gap is the known one."""

    def __init__(self, session: Session, known_gap: float) -> None:
        self._session = session
        self._known_gap = known_gap
        self._takeover: tuple[float, float] | None = None if known_gap < 1 else (0.0, 0.0)
        """SCIP's seconds and its own integral, at the moment from which that counts."""
        if self._takeover is None:
            events = [SCIP_EVENTTYPE.FIRSTLPSOLVED]
            session.model.attachEventHandlerCallback(self._on_lp, events, name="integral")

    def until(self, seconds: float, counted: float) -> float:
        """The solve ended after `seconds`, and its last gap holds until `counted`."""
        session = self._session
        solving, own = self._now()
        since, own_before = self._takeover or (solving, own)
        before = (max(0.0, seconds - solving) + since) * self._known_gap
        last_gap = min(self._known_gap, relative_gap(session.best, session.bound))
        return max(0.0, before + own - own_before + (counted - seconds) * last_gap)

    def _on_lp(self, *_: object) -> None:
        self._takeover = self._takeover or self._now()

    def _now(self) -> tuple[float, float]:
        model = self._session.model
        return model.getSolvingTime(), model.getPrimalDualIntegral() / 100
