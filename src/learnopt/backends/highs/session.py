"""One solve by HiGHS, on a thread of its own so that Python can hear Ctrl-C."""

import atexit
import math
import sys
import threading
from collections.abc import Mapping
from time import perf_counter
from typing import Any

import numpy as np
from highspy import Highs, HighsModelStatus, HighsStatus, MatrixFormat, ObjSense, cb

from learnopt.backends.highs.parameters import silent_highs
from learnopt.backends.interface import (
    LISTEN_SECONDS,
    PATIENCE_SECONDS,
    SEEDS,
    Ending,
    Request,
    Run,
    counted_seconds,
    relative_gap,
)
from learnopt.backends.linear import LinearProgram
from learnopt.backends.scaling import Scaled
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.core.errors import InputError
from learnopt.core.result import SolveStats, StoppedBy
from learnopt.parallel import Crashed

_OURS = {"threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0, "large_matrix_value": 1e20}
"""HiGHS alone would call a solution optimal when it is 0.01% from the bound."""
_ENDINGS: dict[HighsModelStatus, Ending] = {
    HighsModelStatus.kOptimal: "optimal",
    HighsModelStatus.kInfeasible: "infeasible",
    # It says this too when only the relaxation is known to be unbounded.
    HighsModelStatus.kUnbounded: "infeasible-or-unbounded",
    HighsModelStatus.kUnboundedOrInfeasible: "infeasible-or-unbounded",
}
_TIME_UP = (HighsModelStatus.kTimeLimit, HighsModelStatus.kInterrupt)
_NO_GAP = 1e-9
_When = cb.HighsCallbackType


class HighsError(Crashed):
    """HiGHS gave up, as it does on numerical trouble that it cannot resolve."""


def loaded(program: LinearProgram, settings: Mapping[str, Any]) -> Highs:
    """A HiGHS that holds this program, and prints nothing on standard output."""
    highs = silent_highs()
    for name, value in {**_OURS, "log_to_console": False, **settings}.items():
        highs.setOptionValue(name, value)
    sense = ObjSense.kMaximize if program.maximise else ObjSense.kMinimize
    limits = program.lower, program.upper, program.row_lower, program.row_upper
    arrays: list[Any] = [program.costs, *limits, *program.rows]
    arrays.append(program.integer.astype(np.int32))
    status = highs.passModel(
        len(program.costs),
        len(program.row_lower),
        len(program.rows.values),
        int(MatrixFormat.kRowwise),
        int(sense),
        program.offset,
        *arrays,
    )
    if status == HighsStatus.kError:
        raise InputError("HiGHS cannot load this program. Use --method scip.")
    return highs


def run(scaled: Scaled, request: Request, budget: Budget) -> Run:
    """Solve within the budget. The request's model is not looked at."""
    seed = None if request.seed is None else request.seed % SEEDS
    asked = {"mip_rel_gap": request.gap, "random_seed": seed, "output_flag": request.log or None}
    settings = {**request.settings, **{name: v for name, v in asked.items() if v is not None}}
    highs = loaded(scaled.program, settings)
    if request.restarts_clock:
        budget.started = clock.now()
    if request.start is not None and scaled.program.integer.any():
        _start_from(highs, scaled.program, request.start)
    return _Session(highs, scaled, request, budget, settings).optimize()


def _start_from(highs: Highs, program: LinearProgram, start: Floats) -> None:
    # One value beyond its bounds would make HiGHS refuse them all.
    known = np.flatnonzero((start >= program.lower) & (start <= program.upper)).astype(np.int32)
    if len(known):
        highs.setSolution(len(known), known, start[known].astype(np.float64))


class _Session:
    def __init__(
        self,
        highs: Highs,
        scaled: Scaled,
        request: Request,
        budget: Budget,
        settings: Mapping[str, Any],
    ) -> None:
        self.highs = highs
        self.request = request
        self.budget = budget
        self.settings = settings
        self.factor = scaled.objective_factor
        self.has_integers = scaled.program.integer.any()
        self.sign = scaled.program.sign
        self.best = self.sign * math.inf
        self.bound = -self.sign * math.inf
        self.nodes = 0
        self.solutions: list[Floats] = []
        """The last few, from the best."""
        self.news = request.incumbent and request.incumbent.listener()
        self.integral = self.integrated_until = 0.0
        self.began = perf_counter() - budget.elapsed
        """The budget's start, for HiGHS's thread, which has a clock of its own."""
        self.stopping = False
        self.idle = threading.Event()
        self.error: BaseException | None = None

    def optimize(self) -> Run:
        own_limit = self.settings.get("time_limit", math.inf)
        self.highs.setOptionValue("time_limit", min(own_limit, self.budget.remaining))
        self.events = self._listen()
        try:
            threading.Thread(target=self._solve, daemon=True).start()
            while not self.idle.wait(LISTEN_SECONDS) and not self.budget.exhausted:
                self.request.report(self.budget, self.best, self.bound)
        finally:
            self._stop()
        if self.error is not None:
            raise self.error
        seconds = self.budget.elapsed
        self._integrate(seconds)
        # It does not call back in presolving, a first LP or a sub-MIP, and is then left to end.
        status = self._collect() if self.idle.is_set() else HighsModelStatus.kInterrupt
        ending, stopped_by = self._ending(status)
        finished = stopped_by in ("optimality", "gap")
        counted = counted_seconds(self.budget, seconds, finished, own_limit)
        self._integrate(counted)
        stats = SolveStats(seconds, counted, finished, self.nodes, 0, self.integral)
        tolerance = self.settings.get("mip_feasibility_tolerance", 1e-6)
        return Run(ending, stopped_by, self.best, self.bound, self.solutions, tolerance, stats)

    def _listen(self) -> list[Any]:
        self.highs.setCallback(self._on_event, None)
        events = [_When.kCallbackSimplexInterrupt, _When.kCallbackIpmInterrupt]
        if self.has_integers:
            events = [_When.kCallbackMipInterrupt, _When.kCallbackMipImprovingSolution]
            events += [_When.kCallbackMipUserSolution] if self.news else []
        if self.settings.get("output_flag"):
            events.append(_When.kCallbackLogging)
        for event in events:
            self.highs.startCallback(event)
        return events

    def _solve(self) -> None:
        try:
            if self.highs.run() == HighsStatus.kError:
                status = self.highs.modelStatusToString(self.highs.getModelStatus())
                raise HighsError(f"HiGHS gave up ({status})")
        except MemoryError as error:
            self.error = error
        except Exception as error:
            self.error = error if isinstance(error, Crashed) else HighsError(f"HiGHS: {error}")
        finally:
            # The callback is a cycle that Python's collector cannot see.
            self.highs.setCallback(None, None)
            Highs.resetGlobalScheduler(False)
            self.idle.set()
            atexit.unregister(self._fall_silent)

    def _stop(self) -> None:
        self.stopping = True
        # Beside another solve, whose answer is ready, it is left to end by itself.
        if not self.idle.wait(LISTEN_SECONDS if self.news else PATIENCE_SECONDS):
            atexit.register(self._fall_silent)
            if self.idle.is_set():
                atexit.unregister(self._fall_silent)

    def _fall_silent(self) -> None:
        """A callback into a Python that is shutting down would abort the process."""
        for event in self.events:
            self.highs.stopCallback(event)

    def _on_event(self, kind: Any, message: str, told: Any, reply: Any, _: Any) -> None:
        event = _When(kind)
        self._integrate(perf_counter() - self.began)
        if event == _When.kCallbackLogging:
            sys.stderr.write(message)
        elif event == _When.kCallbackMipImprovingSolution:
            self._keep(np.array(told.mip_solution), told.objective_function_value)
        elif event == _When.kCallbackMipUserSolution:
            if self.news and (values := self.news(self.best)) is not None:
                reply.setSolution(values)
        else:
            if event == _When.kCallbackMipInterrupt:
                self.best = told.mip_primal_bound / self.factor
                self.bound = told.mip_dual_bound / self.factor
                self.nodes = told.mip_node_count
            reply.user_interrupt = self.stopping or self._past_cutoff()

    def _past_cutoff(self) -> bool:
        """HiGHS's MIP solver takes no cutoff, so it is stopped once its bound gets there."""
        cutoff = self.request.cutoff
        return cutoff is not None and self.sign * self.bound >= self.sign * cutoff

    def _keep(self, values: Floats, objective: float) -> None:
        self.solutions = [values, *self.solutions[:4]]
        self.best = objective / self.factor
        if self.request.incumbent is not None:
            self.request.incumbent.offer(values, self.best)

    def _integrate(self, until: float) -> None:
        gap = min(self.request.known_gap, relative_gap(self.best, self.bound))
        self.integral += max(0, until - self.integrated_until) * gap
        self.integrated_until = max(until, self.integrated_until)

    def _collect(self) -> HighsModelStatus:
        info = self.highs.getInfo()
        status = self.highs.getModelStatus()
        solution = self.highs.getSolution()
        optimal = status == HighsModelStatus.kOptimal
        if solution.value_valid and (optimal or not info.num_primal_infeasibilities):
            self._keep(np.array(solution.col_value), info.objective_function_value)
        if self.has_integers and info.valid:
            self.bound = info.mip_dual_bound / self.factor
            self.nodes = max(0, info.mip_node_count)
        elif optimal:
            self.bound = self.best
        return status

    def _ending(self, status: HighsModelStatus) -> tuple[Ending, StoppedBy]:
        if status not in _ENDINGS:
            if self._past_cutoff():
                return "infeasible", "optimality"
            if self.budget.stop.is_set():
                return "stopped", "interrupt"
            return "stopped", "time" if status in _TIME_UP else "limit"
        allows_gap = self.settings.get("mip_rel_gap") or self.settings.get("mip_abs_gap")
        optimal = status == HighsModelStatus.kOptimal
        if optimal and allows_gap and relative_gap(self.best, self.bound) > _NO_GAP:
            return "stopped", "gap"
        return _ENDINGS[status], "optimality"
