"""The methods `scip` and `highs`: from a user's options and model to a solve."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learnopt.backends.interface import SEEDS, Request
from learnopt.backends.settings import SCIP_NAMES, pairs
from learnopt.core.errors import InputError
from learnopt.core.options import Job, SolveOptions
from learnopt.core.result import Answer
from learnopt.core.user_code import users_callable
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.settings import backend_of, with_network
from learnopt.problems.milp.options import ProgramOptions
from learnopt.problems.milp.solve.checked import BACKENDS, parse_settings
from learnopt.problems.milp.solve.portfolio import prover_beside
from learnopt.problems.milp.solve.retries import Alternatives, solve_program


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
    own = ProgramOptions.among(options)
    if own.branching is not None:
        return "scip"
    names = [name for name, _ in pairs(own.set) if name not in SCIP_NAMES]
    if not names:
        return None
    return "scip" if any("/" in name for name in names) else "highs"


def request_for(instance: MILP, job: Job, usual_backend: str = "scip") -> Request:
    """The back end is the user's choice, or else the model's, or else the usual one."""
    backend = usual_backend
    for model in job.models:
        backend = backend_of(model)
        if backend not in BACKENDS:
            raise InputError(f"The model {model.name} is damaged: {backend!r} is no back end.")
    return _request(job, named_backend(job.options) or (backend if instance.is_linear else "scip"))


def _request(job: Job, backend: str, preset: Mapping[str, Any] | None = None) -> Request:
    """The user's own settings win over the model's, and over a peer's `preset`."""
    options = ProgramOptions.among(job.options)
    return Request(
        backend,
        parse_settings(backend, preset) | settings_of(job.options, backend),
        start=job.initial,
        log=bool(options.log),
        model=with_network(job.models[0], options.network) if job.models else None,
        branching=users_callable("branching", options.branching) if options.branching else None,
        restarts_clock=True,
    )


def solve(instance: MILP, job: Job, restarts_clock: bool = True) -> Answer:
    request = replace(request_for(instance, job), restarts_clock=restarts_clock)
    return answer_to(instance, job, request)


def answer_to(
    instance: MILP,
    job: Job,
    request: Request,
    after_stall: Request | None = None,
    usual_seconds: float = math.inf,
) -> Answer:
    """Solve as requested, with whatever second thread and other back end the job allows."""
    alternatives = Alternatives(after_stall=after_stall, usual_seconds=usual_seconds)
    other = _on_other_backend(instance, job, request)
    if (job.options.threads or 1) > 1:
        alternatives = replace(alternatives, beside=other or prover_beside(request))
    else:
        alternatives = replace(alternatives, other_backend=other)
    solved = solve_program(instance, request, job.budget, alternatives)
    return replace(solved.answer(instance), method=solved.backend, used_models=bool(job.models))


def _on_other_backend(instance: MILP, job: Job, request: Request) -> Request | None:
    """None if the user or the program allows only one."""
    if named_backend(job.options) or not instance.is_linear:
        return None
    [other] = BACKENDS.keys() - {request.backend}
    settings = settings_of(job.options, "scip")
    if other == "highs":
        # The settings are those that both back ends share, or the user would have named one.
        settings = {SCIP_NAMES[name]: value for name, value in settings.items()}
    return replace(request, backend=other, settings=settings)


def scip(instance: MILP, job: Job, preset: Mapping[str, Any] | None = None) -> Answer:
    """SCIP on one thread, whatever the options and the model choose."""
    return solve_program(instance, _request(job, "scip", preset), job.budget).answer(instance)
