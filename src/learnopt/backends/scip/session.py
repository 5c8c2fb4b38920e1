"""One SCIP model from opening to freeing, with a budget and callbacks that may raise."""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO, TypeVar

import pyscipopt

from learnopt.backends.interface import LISTEN_SECONDS, PATIENCE_SECONDS, Ending
from learnopt.backends.scip.library import collecting_errors, first_error, interrupt_lp
from learnopt.backends.scip.special import Helper
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.result import StoppedBy
from learnopt.parallel import Crashed

Outcome = TypeVar("Outcome")


_ENDINGS: dict[str, Ending] = {
    "optimal": "optimal",
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "inforunbd": "infeasible-or-unbounded",
}


class ScipError(Crashed):
    """SCIP gave up, as it does on numerical trouble that it cannot resolve."""


class Session:
    """A model that `open_session` made."""

    def __init__(self, model: pyscipopt.Model, budget: Budget) -> None:
        self.model = model
        self.budget = budget
        self.objective_scale = 1.0
        """What the user's objective was multiplied by. `bound` and `best` undo it."""
        self.helpers: Sequence[Helper] = ()
        """SCIP's last variables, which are not the user's."""
        self.log: TextIO | None = None
        """SCIP's log file, to pass on to standard error."""
        self._error: BaseException | None = None
        self._idle = threading.Event()
        self._idle.set()

    def guard(self, callback: Callable[[], Outcome], fallback: Outcome) -> Outcome:
        """Run a callback's body, and stop the solve if it raises or the budget has ended.

        SCIP would turn an exception into "unspecified error", so `optimize` raises it afterwards.
        """
        outcome = fallback
        try:
            if self._error is None:
                outcome = callback()
        except BaseException as error:
            self._error = error
        if self._error is not None or self.budget.exhausted:
            self._ask_to_stop()
        return outcome

    def optimize(self, until: Callable[[], bool] = bool) -> Ending:
        """Solve within the budget and within `limits/time`.

        `until` is asked many times a second, and stops the solve if it is true. It runs on this
        thread, so it must not read the model. `Progress` has what it may read.

        SCIP and its callbacks run on a thread of their own: Python hears Ctrl-C only on the main
        thread, and only while that is not inside a C function.
        """
        model = self.model
        allowed = model.getSolvingTime() + self.budget.remaining
        model.setParam("limits/time", min(allowed, model.getParam("limits/time")))
        lost = [clock.lost]
        self._idle.clear()
        try:
            threading.Thread(target=self._solve, args=(lost,), daemon=True).start()
            self._watch(until)
        except BaseException:
            self._abort()
            raise
        clock.lost = lost[0]
        if self._error is not None:
            raise self._error
        return _ENDINGS.get(model.getStatus(), "stopped")

    @property
    def bound(self) -> float:
        """The proven bound on the objective, which may be infinite."""
        return self.plain(self.model.getDualbound()) / self.objective_scale

    @property
    def best(self) -> float:
        """The objective of the best solution, which is infinite if there is none."""
        return self.plain(self.model.getPrimalbound()) / self.objective_scale

    @property
    def finished(self) -> bool:
        """Whether it proved its answer, or reached the gap that was asked for."""
        return self.model.getStatus() in (*_ENDINGS, "gaplimit")

    @property
    def stopped_by(self) -> StoppedBy:
        status = self.model.getStatus()
        if self.finished:
            return "gap" if status == "gaplimit" else "optimality"
        if self.budget.stop.is_set():
            return "interrupt"
        # A callback interrupts the solve when the budget's time is up.
        return "time" if status in ("timelimit", "userinterrupt") else "limit"

    def objective_of(self, solution: Any) -> float:
        return float(self.model.getSolObjVal(solution)) / self.objective_scale

    def plain(self, number: float) -> float:
        """One of SCIP's numbers, with its infinity as Python's."""
        return math.copysign(math.inf, number) if self.model.isInfinity(abs(number)) else number

    def close(self) -> None:
        # A model and its plugins refer to each other. One that SCIP still works on must be left.
        if self._idle.is_set():
            self.model.free()

    def _solve(self, lost: list[float]) -> None:
        """`lost` carries the caller's clock to this thread and back, for the budget."""
        clock.lost = lost[0]
        with collecting_errors() as errors:
            try:
                self.model.optimizeNogil()
            except BaseException as error:
                cause = first_error(errors) or error
                failure = (
                    error
                    if isinstance(error, MemoryError)
                    else ScipError(f"SCIP gave up ({cause})")
                )
                self._error = self._error or failure
            finally:
                lost[0] = clock.lost
                self._idle.set()

    def _watch(self, until: Callable[[], bool]) -> None:
        while not self._idle.wait(LISTEN_SECONDS):
            self._relay_log()
            if self.budget.stop.is_set() or self._error is not None or until():
                self._interrupt()
        self._relay_log()

    def _relay_log(self) -> None:
        if self.log is not None:
            sys.stderr.write(self.log.read())

    def _abort(self) -> None:
        for _ in range(round(PATIENCE_SECONDS / LISTEN_SECONDS)):
            self._interrupt()
            if self._idle.wait(LISTEN_SECONDS):
                return

    def _interrupt(self) -> None:
        if self._ask_to_stop() and self._searching():
            with collecting_errors():
                interrupt_lp(self.model)

    def _ask_to_stop(self) -> bool:
        """SCIP refuses in some passing stages, and is asked again."""
        with collecting_errors(), suppress(Exception):
            self.model.interruptSolve()
            return True
        return False

    def _searching(self) -> bool:
        return bool(self.model.getStage() == pyscipopt.SCIP_STAGE.SOLVING)


@contextmanager
def open_session(budget: Budget, settings: Mapping[str, Any]) -> Iterator[Session]:
    """An empty model with these parameters. It is silent unless they set `display/verblevel`."""
    session = Session(pyscipopt.Model(), budget)
    with ExitStack() as stack:
        stack.callback(session.close)
        session.model.hideOutput()
        # Ctrl-C belongs to the budget: SCIP's own handler would hide it from the rest of a batch.
        session.model.setParams({"misc/catchctrlc": False, **settings})
        if settings.get("display/verblevel"):
            # SCIP would print to standard output, which is for results.
            folder = TemporaryDirectory(prefix="learnopt-", ignore_cleanup_errors=True)
            path = Path(stack.enter_context(folder), "log")
            session.model.setLogfile(str(path))
            session.log = stack.enter_context(path.open(errors="replace"))
        yield session
