"""The solver object for Pyomo, on its current interface and on that of `pyo.SolverFactory`."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter
from typing import Any

from pyomo.common.collections import ComponentMap
from pyomo.common.config import ConfigValue
from pyomo.contrib.solver.common import util
from pyomo.contrib.solver.common.base import Availability, LegacySolverWrapper, SolverBase
from pyomo.contrib.solver.common.config import BranchAndBoundConfig, TextIO_or_Logger
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.results import Results, SolutionStatus, TerminationCondition
from pyomo.contrib.solver.common.solution_loader import SolutionLoader
from pyomo.core.staleflag import StaleFlagManager

import learnopt
from learnopt.core.files import writing
from learnopt.core.result import Result
from learnopt.problems.milp.modelling.from_pyomo import translate
from learnopt.problems.milp.modelling.translation import Translation
from learnopt.problems.milp.output import write_sol
from learnopt.solvers.call import Solved, checked_keywords, keep_files, logger, solve_program
from learnopt.solvers.registration import DESCRIPTION, NAME

_CONDITIONS = {
    "optimal": TerminationCondition.convergenceCriteriaSatisfied,
    "gap": TerminationCondition.convergenceCriteriaSatisfied,
    "infeasible": TerminationCondition.provenInfeasible,
    "unbounded": TerminationCondition.unbounded,
    "infeasible-or-unbounded": TerminationCondition.infeasibleOrUnbounded,
    "time": TerminationCondition.maxTimeLimit,
    "interrupt": TerminationCondition.interrupted,
    "limit": TerminationCondition.iterationLimit,
    "error": TerminationCondition.error,
}


class _Loader(SolutionLoader):
    def __init__(self, model: Any, translation: Translation, solved: Solved) -> None:
        self._pyomo_model = model
        self.translation = translation
        self.solved = solved

    def get_number_of_solutions(self) -> int:
        return int(self.solved.values is not None)

    def load_vars(self, vars_to_load: Sequence[Any] | None = None) -> None:
        if vars_to_load is None and self.solved.values is not None:
            # This spares a map of every variable.
            for variable, value in self._pairs(self.solved.values):
                variable.set_value(value, skip_validation=True)
            StaleFlagManager.mark_all_as_stale(delayed=True)
        else:
            super().load_vars(vars_to_load)

    def get_vars(self, vars_to_load: Sequence[Any] | None = None) -> Any:
        if self.solved.values is None:
            raise util.NoSolutionError
        return self._chosen(self.solved.values, vars_to_load, lambda fixed: fixed.value)

    def get_reduced_costs(self, vars_to_load: Sequence[Any] | None = None) -> Any:
        if self.solved.duals is None:
            raise util.NoReducedCostsError
        return self._chosen(self.solved.duals.columns, vars_to_load, lambda fixed: None)

    def get_duals(self, cons_to_load: Sequence[Any] | None = None) -> dict[Any, float]:
        if self.solved.duals is None:
            raise util.NoDualsError
        duals = self._duals
        return dict(duals) if cons_to_load is None else {row: duals[row] for row in cons_to_load}

    @cached_property
    def _duals(self) -> dict[Any, float]:
        assert self.solved.duals is not None
        return dict(zip(self.translation.constraints, self.solved.duals.rows.tolist(), strict=True))

    def _pairs(self, numbers: Any) -> Any:
        # A model with no variables has one column all the same.
        return zip(self.translation.variables, numbers.tolist(), strict=False)

    def _chosen(self, numbers: Any, variables: Sequence[Any] | None, of_fixed: Any) -> Any:
        every = ComponentMap(self._pairs(numbers))
        if variables is None:
            return every
        return ComponentMap((v, every[v] if v in every else of_fixed(v)) for v in variables)


class Solver(SolverBase):
    """learnopt on the interface of `pyomo.contrib.solver`. It takes the keywords of PyomoSolver."""

    CONFIG = BranchAndBoundConfig()
    CONFIG.declare(
        "warmstart",
        ConfigValue(
            False, bool, "Start from the variables' values. Those with none are left open."
        ),
    )
    name = NAME
    result: Result | None = None
    """That of the last solve."""

    def __init__(self, **keywords: Any) -> None:
        pyomos = {key: keywords.pop(key) for key in (*self.CONFIG, "name") if key in keywords}
        super().__init__(**pyomos)
        self.keywords = checked_keywords(keywords)

    def available(self) -> Any:
        return Availability.FullLicense

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, learnopt.__version__.split(".")[:3]))

    def solve(self, model: Any, **changes: Any) -> Any:
        started = datetime.now(UTC)
        clock = perf_counter()
        config = self.config(value=changes, preserve_implicit=True)
        StaleFlagManager.mark_all_as_stale()
        translation = translate(model)
        log = io.StringIO()
        solved = solve_program(
            translation.instance,
            self.keywords,
            config.solver_options.value(),
            start=[v.value for v in translation.variables] if config.warmstart else None,
            log_to=[*config.tee, log] if config.tee else (),
            time_limit=config.time_limit,
            gap=config.rel_gap,
            absolute_gap=config.abs_gap,
            threads=config.threads,
        )
        self.result = solved.result
        self._solved = solved
        results = self._results(model, translation, solved)
        results.solver_config = config
        results.solver_log = log.getvalue()
        results.timing_info.start_timestamp = started
        is_optimal = results.solution_status == SolutionStatus.optimal
        if config.raise_exception_on_nonoptimal_result and not is_optimal:
            raise util.NoOptimalSolutionError
        if config.load_solutions:
            self._load(results)
        results.timing_info.wall_time = perf_counter() - clock
        return results

    def _load(self, results: Any) -> None:
        if not results.solution_loader.get_number_of_solutions():
            raise util.NoFeasibleSolutionError
        results.solution_loader.load_solution()

    def _results(self, model: Any, translation: Translation, solved: Solved) -> Any:
        results = Results()
        results.solver_name = self.name
        results.solver_version = self.version()
        results.solution_loader = _Loader(model, translation, solved)
        results.termination_condition = _CONDITIONS[solved.ending]
        if solved.values is not None:
            is_optimal = solved.ending in ("optimal", "gap")
            results.solution_status = SolutionStatus["optimal" if is_optimal else "feasible"]
        if util.get_objective(model) is not None:
            results.incumbent_objective = solved.result.objective
            results.objective_bound = solved.result.bound
        return results


class PyomoSolver(LegacySolverWrapper, Solver):
    """What `pyo.SolverFactory("learnopt")` makes. It takes `solve`'s keywords, and `record`."""

    def __init__(self, *, solver_io: str | None = None, **keywords: Any) -> None:
        """`solver_io` chooses among file formats, and no file is needed here."""
        super().__init__(**keywords)

    def solve(
        self,
        model: Any,
        tee: Any = False,
        load_solutions: bool = True,
        logfile: str | None = None,
        solnfile: str | None = None,
        *,
        warmstart: bool = False,
        keepfiles: bool = False,
        solver_io: str | None = None,
        suffixes: Sequence[str] | None = None,
        **keywords: Any,
    ) -> Any:
        """As with Pyomo's other solvers, the keywords hold for this solve alone.

        Duals go to the model's own suffixes, so `suffixes` need not name them.
        """
        streams = TextIO_or_Logger(tee)
        with self._with_own_config(), ExitStack() as files:
            if logfile is not None:
                with writing(Path(logfile)):
                    streams.append(files.enter_context(Path(logfile).open("w", encoding="utf-8")))
            self.config.warmstart = self.config.warmstart or warmstart
            results = super().solve(model, tee=streams, load_solutions=load_solutions, **keywords)
        solved = self._solved
        if solnfile is not None and solved.result.solution is not None:
            write_sol(Path(solnfile), solved.result.objective, solved.result.solution)
        if keepfiles:
            paths = keep_files(Path(mkdtemp(prefix="learnopt-"), "model"), solved)
            print("Solver files:", *paths)
        return results

    @contextmanager
    def _with_own_config(self) -> Iterator[None]:
        """Pyomo's wrapper leaves a solve's keywords in the configuration."""
        config = self.config
        limit = config.time_limit
        options = config.solver_options.value()
        warmstart = config.warmstart
        try:
            yield
        finally:
            config.time_limit = limit
            config.warmstart = warmstart
            config.tee = False
            config.solver_options.reset()
            config.solver_options.set_value(options)

    def warm_start_capable(self) -> bool:
        return True

    def _load(self, results: Any) -> None:
        """Here, as with Pyomo's classic solvers, having no solution is a status and no error."""
        if results.solution_loader.get_number_of_solutions():
            results.solution_loader.load_vars()
        else:
            ending = results.solution_loader.solved.ending
            logger.warning(f"No solution was found ({ending}), so the variables are unchanged.")

    def _solution_handler(self, load: bool, model: Any, results: Any, *legacy: Any) -> Any:
        has_solution = results.solution_loader.get_number_of_solutions()
        return super()._solution_handler(load and has_solution, model, results, *legacy)


SolverFactory.register(NAME, doc=DESCRIPTION)(Solver, PyomoSolver)
