"""Who takes part in a benchmark, and with how much effort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnopt.api.problems import PROBLEMS, Method
from learnopt.api.task import Task, models_for
from learnopt.core.errors import InputError, check_choice, load_function
from learnopt.core.model import SUFFIX, Model, shipped_names
from learnopt.core.options import SolveOptions

PRODUCT = "learnopt"
LEARNING_OFF = "none"


@dataclass(frozen=True)
class Contender:
    name: str
    method: Method
    options: SolveOptions
    effort: float = 1.0
    """A multiple of the time limit or, without one, of the iterations."""
    time_per_stop: float | None = None
    """A time limit in proportion to the instance's size."""

    def task(self, instance: Any, product_seconds: float | None = None) -> Task:
        options, method = self.options, self.method
        if self.time_per_stop is not None:
            options = replace(options, time_limit=self.time_per_stop * instance.size)
        if options.time_limit is not None:
            options = replace(options, time_limit=options.time_limit * self.effort)
        elif method.needs_time_limit:
            options = replace(options, time_limit=product_seconds and product_seconds * self.effort)
        elif self.effort != 1 and method.default_iterations:
            usual = options.iterations or load_function(method.default_iterations)(instance)
            options = replace(options, iterations=max(1, round(usual * self.effort)))
        return Task(instance, options, peers=True)

    def briefly(self) -> "Contender":
        """The same solver for a moment, on any instance."""
        if "set" in self.method.options:
            options = replace(self.options, time_limit=None, gap=None, set={"limits/nodes": 30})
        else:
            options = replace(self.options, time_limit=0.05, start=None, end=None)
        return replace(self, options=options, effort=1.0, time_per_stop=None)

    def packed(self, instance: Any) -> "Contender":
        """Checked, and with its models loaded, for a worker that has no such files."""
        models = self.task(instance).models
        return replace(self, options=replace(self.options, model=models)) if models else self


def line_up(
    problem: str,
    options: SolveOptions,
    against: Sequence[str] | None,
    efforts: Sequence[float] = (1.0,),
) -> list[Contender]:
    """The product at its usual effort comes first. Peers get its route and its time limit."""
    row = PROBLEMS[problem]
    methods = {**row.methods, **row.peers}
    own = options.method or next(iter(row.methods))
    check_choice(f"{problem} method", own, row.methods)
    if problem == "milp":
        return _line_up_programs(options, against)
    shared = {name: getattr(options, name) for name in ("time_limit", *row.route_options)}
    if "seed" not in methods[own].options:
        # The seed has chosen the instances.
        options = replace(options, seed=None)
    entrants = [Contender(PRODUCT, methods[own], options)]
    if against is None:
        against = [LEARNING_OFF] * (methods[own].model == "guide") + list(row.usual_peers)
    for name in against:
        check_choice("peer", name, [LEARNING_OFF, *methods])
        if name == LEARNING_OFF:
            entrants.append(Contender(name, methods[own], replace(options, model="none")))
        else:
            entrants.append(Contender(name, methods[name], SolveOptions(method=name, **shared)))
    return [
        replace(entrant, effort=effort)
        for entrant in entrants
        for effort in (dict.fromkeys([1.0, *efforts]) if _scales(entrant.method) else [1.0])
    ]


def milp_contender(name: str, options: SolveOptions, model: Model | None = None) -> Contender:
    """SCIP with a model, under any name. Without one, the name is `scip` or one of the peers."""
    row, method = PROBLEMS["milp"], name if model is None else "scip"
    return Contender(
        name, {**row.methods, **row.peers}[method], replace(options, method=method, model=model)
    )


def _line_up_programs(options: SolveOptions, against: Sequence[str] | None) -> list[Contender]:
    """All share the user's settings and limits. A peer may be another model."""
    row = PROBLEMS["milp"]

    def opened(source: Any) -> Model | None:
        models = models_for(row.methods["scip"], replace(options, model=source), "milp")
        return models[0] if models else None

    model = opened(options.model)
    if against is None:
        both = model is not None and bool(model.settings and model.architecture.get("decisions"))
        against = [*row.usual_peers, *[LEARNING_OFF] * both]
    entrants = [replace(milp_contender("scip", options, model), name=PRODUCT)]
    for name in against:
        if name == LEARNING_OFF:
            if model is None:
                raise InputError("--against none is a model's settings alone. Give a --model.")
            plain = replace(model, architecture={**model.architecture, "decisions": {}}, weights={})
            entrants.append(milp_contender(name, options, plain))
        elif name.endswith(SUFFIX) or name in shipped_names():
            entrants.append(milp_contender(name.removesuffix(SUFFIX), options, opened(name)))
        else:
            check_choice("peer", name, [*row.methods, LEARNING_OFF, *row.peers])
            entrants.append(milp_contender(name, options))
    return entrants


def _scales(method: Method) -> bool:
    return method.needs_time_limit or method.default_iterations is not None
