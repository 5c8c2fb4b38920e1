"""The methods `scip` and `highs`: from a user's options and model to a solve."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learnopt.backends.interface import SEEDS, Request
from learnopt.backends.settings import SCIP_NAMES, pairs
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.core.result import Answer
from learnopt.core.user_code import users_callable
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.settings import with_network
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.solve.checked import BACKENDS, Solved, parse_settings, solve_program
from learnopt.problems.milp.solve.portfolio import prover_beside, solve_together
from learnopt.problems.milp.solve.watchdog import unless_endless


def settings_of(given: SolveOptions, backend: str = "scip") -> dict[str, Any]:
    """The back end's parameters that `--set`, `--gap` and `--seed` stand for."""
    options = ProgramOptions.among(given)
    settings = parse_settings(backend, options.set)
    seed = None if options.seed is None else options.seed % SEEDS
    for option, name, value in (
        ("--gap", "limits/gap", options.gap),
        ("--seed", "randomization/randomseedshift", seed),
    ):
        name = SCIP_NAMES[name] if backend == "highs" else name
        if value is not None and settings.setdefault(name, value) != value:
            raise InputError(f"{option} and --set {name} disagree. Give one of them.")
    return settings


def named_backend(options: SolveOptions) -> str | None:
    """The one that `--method` names, or else the one that `--branching` or `--set` is for."""
    if options.method in BACKENDS:
        return options.method
    if ProgramOptions.among(options).branching is not None:
        return "scip"
    names = [name for name, _ in pairs(ProgramOptions.among(options).set) if name not in SCIP_NAMES]
    if not names:
        return None
    return "scip" if any("/" in name for name in names) else "highs"


def backend_for(instance: MILP, options: SolveOptions, model: Model | None) -> str:
    """The user's choice, or else the model's."""
    chosen = model.architecture.get("backend", "scip") if model else "scip"
    if model and chosen not in list(BACKENDS):
        raise InputError(f"The model {model.name} is damaged: {chosen!r} is no back end.")
    return named_backend(options) or ("scip" if instance.other_constraints else chosen)


def request_of(job: Job, backend: str, preset: Mapping[str, Any] | None = None) -> Request:
    """The user's own settings win over the model's, and over a peer's `preset`."""
    settings = parse_settings(backend, preset) | settings_of(job.options, backend)
    model, options = next(iter(job.models), None), ProgramOptions.among(job.options)
    return Request(
        backend,
        settings,
        start=job.initial,
        log=bool(options.log),
        model=model and with_network(model, options.network),
        branching=users_callable("branching", options.branching) if options.branching else None,
        restarts_clock=True,
    )


def solve(instance: MILP, job: Job, **changes: Any) -> Answer:
    """`changes` are fields of the request."""
    backend = backend_for(instance, job.options, next(iter(job.models), None))
    first = replace(request_of(job, backend), **changes)
    alone = (job.options.threads or 1) == 1

    def run(request: Request, budget: Budget) -> Solved:
        if alone:
            return solve_program(instance, request, budget)
        return solve_together(instance, [request, _second(instance, job, request)], budget)

    solved = unless_endless(instance, first, job.budget, run)
    if solved.endless and alone and (second := _second(instance, job, first)).backend != backend:
        # Its presolving and cuts may see what the first one's did not.
        solved = unless_endless(instance, replace(second, restarts_clock=False), job.budget, run)
    return replace(solved.answer(instance), method=solved.backend, used_models=bool(job.models))


def _second(instance: MILP, job: Job, first: Request) -> Request:
    """The other back end, unless the user or the program allows only one."""
    if named_backend(job.options) or instance.other_constraints:
        return prover_beside(first)
    [other] = BACKENDS.keys() - {first.backend}
    return replace(first, backend=other, settings=settings_of(job.options, other))


def scip(instance: MILP, job: Job, preset: Mapping[str, Any] | None = None) -> Answer:
    """SCIP on one thread, whatever the options and the model choose."""
    return solve_program(instance, request_of(job, "scip", preset), job.budget).answer(instance)
