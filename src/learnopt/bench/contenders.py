"""Who takes part in a benchmark, and with how much effort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from learnopt.api.generate import generate
from learnopt.api.problems import PROBLEMS
from learnopt.api.task import EVERY_METHOD, Task, models_for
from learnopt.core.errors import check_choice
from learnopt.core.model import SUFFIX, shipped_names
from learnopt.core.options import SolveOptions, refuse_others
from learnopt.core.spec import Method

PRODUCT = "learnopt"
LEARNING_OFF = "none"


@dataclass(frozen=True)
class Contender:
    name: str
    problem: str
    options: SolveOptions
    effort: float = 1.0
    """A multiple of the time limit or, without one, of the iterations."""
    time_per_stop: float | None = None
    """A time limit in proportion to the instance's size."""
    time_factor: float | None = None
    """A multiple of the product's time limit or, without one, of the time that it took."""

    @property
    def method(self) -> Method[Any]:
        spec = PROBLEMS[self.problem]
        methods = {**spec.methods, **spec.benchmark.peers}
        return methods[self.options.method or next(iter(methods))]

    def task(self, instance: Any, product_seconds: float | None = None) -> Task:
        options, method = self.options, self.method
        limit = self.time_per_stop * instance.size if self.time_per_stop else options.time_limit
        if limit is None and (method.needs_time_limit or self.time_factor):
            limit = product_seconds
        if limit is not None:
            options = replace(options, time_limit=limit * self.effort * (self.time_factor or 1))
        elif self.effort != 1 and method.default_iterations:
            usual = options.iterations or method.default_iterations(instance)
            options = replace(options, iterations=max(1, round(usual * self.effort)))
        return Task(instance, options, peers=True)

    def briefly(self) -> "Contender":
        """The same solver for a moment, on any instance."""
        brief, taken = PROBLEMS[self.problem].benchmark.briefly, EVERY_METHOD + self.method.options
        options = replace(self.options, **{name: brief[name] for name in taken if name in brief})
        return Contender(self.name, self.problem, options)

    def packed(self, instance: Any) -> "Contender":
        """Checked, and with its models loaded, for a worker that has no such files."""
        models = self.task(instance).models
        return replace(self, options=replace(self.options, model=models)) if models else self


def warm_up_instance(problem: str) -> Any:
    spec = PROBLEMS[problem]
    make = spec.benchmark.warm_up
    return make() if make else next(generate(spec.kinds[0], size=30))


def line_up(
    problem: str,
    given: SolveOptions | Mapping[str, Any],
    against: Sequence[str] | None,
    efforts: Sequence[float] = (1.0,),
) -> list[Contender]:
    """The product at its usual effort comes first. A peer is a method, a model or a user's code."""
    spec = PROBLEMS[problem]
    refuse_others(given, spec.solving.declared(), spec.plural)
    options, bench = spec.solving.among(given), spec.benchmark
    options = replace(options, method=options.method or spec.method_for(options))
    check_choice(f"{problem} method", options.method or next(iter(spec.methods)), spec.methods)
    product, methods = Contender(PRODUCT, problem, options), {**spec.methods, **bench.peers}
    if "seed" not in product.method.options:
        # The seed has chosen the instances.
        product = replace(product, options=replace(options, seed=None))
    model = next(iter(models_for(product.method, options.model, problem)), None)

    def peer(name: str) -> Contender:
        if name == LEARNING_OFF:
            own = bench.with_model(product.options, bench.learning_off(model))
        elif name not in methods and (name.endswith(SUFFIX) or name in shipped_names()):
            own = bench.with_model(product.options, name)
        elif bench.own_code and ":" in name:
            own = spec.solving.among(
                {**vars(peer(next(iter(methods))).options), bench.own_code: name}
            )
        else:
            check_choice("peer", name, [LEARNING_OFF, *methods])
            shared = {
                key: vars(options)[key] for key in bench.shared if key in methods[name].options
            }
            own = spec.solving(method=name, time_limit=options.time_limit, **shared)
            own = replace(own, model=options.model) if methods[name].needs_model else own
        return Contender(name.removesuffix(SUFFIX), problem, own)

    return [
        replace(entrant, effort=effort)
        for entrant in [
            product,
            *map(peer, bench.usual_peers(model) if against is None else against),
        ]
        for effort in (dict.fromkeys([1.0, *efforts]) if _scales(entrant.method) else [1.0])
    ]


def _scales(method: Method[Any]) -> bool:
    return method.needs_time_limit or method.default_iterations is not None
