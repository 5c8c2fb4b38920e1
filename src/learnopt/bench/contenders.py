"""Who takes part in a benchmark, and with how much effort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnopt.api.problems import PROBLEMS, Method
from learnopt.api.solve import Task
from learnopt.core.errors import check_choice, load_function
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

    def task(self, instance: Any, product_seconds: float | None = None) -> Task:
        options, method = self.options, self.method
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
        options = replace(self.options, time_limit=0.05, start=None, end=None)
        return replace(self, options=options, effort=1.0)


def line_up(
    problem: str, options: SolveOptions, against: Sequence[str] | None, efforts: Sequence[float]
) -> list[Contender]:
    """The product at its usual effort comes first. Peers get its route and its time limit."""
    row = PROBLEMS[problem]
    methods = {**row.methods, **row.peers}
    own = options.method or next(iter(row.methods))
    check_choice(f"{problem} method", own, row.methods)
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


def _scales(method: Method) -> bool:
    return method.needs_time_limit or method.default_iterations is not None
