"""One solve: options are checked, a method runs, and the problem verifies its answer."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from learnopt.api.check import solution_in
from learnopt.api.problems import spec_of
from learnopt.api.read import origin_of, paths_among
from learnopt.api.writer import InstanceWriter
from learnopt.core.budget import Budget, Progress
from learnopt.core.errors import InputError, check_choice, naming_extras
from learnopt.core.model import Model, load_model
from learnopt.core.options import Job, SolveOptions, refuse_others
from learnopt.core.result import Answer, Result, StoppedBy, Verified
from learnopt.core.spec import Method

EVERY_METHOD = ("method", "time_limit", "threads", "cluster")


class Task:
    """An instance with its method and models. Making one refuses every option that is wrong."""

    def __init__(
        self, instance: Any, options: SolveOptions | Mapping[str, Any], peers: bool = False
    ) -> None:
        spec = spec_of(instance.problem)
        self.instance = instance
        self.options = spec.solving.among(options)
        methods = {**spec.methods, **spec.benchmark.peers} if peers else spec.methods
        self.method_name = (
            self.options.method or spec.method_for(self.options) or next(iter(methods))
        )
        check_choice(f"{instance.problem} method", self.method_name, methods)
        method = methods[self.method_name]
        subject = f"the {instance.problem} method {self.method_name}"
        refuse_others(options, EVERY_METHOD + method.options, subject)
        if method.check is not None:
            method.check(self.options)
        self.models = models_for(method, self.options.model, instance.problem)
        self.initial = self.options.initial
        self.inputs = [*origin_of(instance).inputs, *paths_among([self.initial])]
        """The files that were read for it, which are never written."""
        if self.initial is not None:
            self.initial = solution_in(self.initial, instance)
        self.isolated = spec.isolated
        self.verify = spec.verify
        self._began = perf_counter()
        with naming_extras():
            self.function = method.load(self.method_name)

    @property
    def elapsed(self) -> float:
        """Seconds since `run` began, as any thread sees them."""
        return perf_counter() - self._began

    def keep_to_one_thread(self) -> None:
        if self.options.threads is not None:
            self.options = replace(self.options, threads=None)

    def run(self, stop: threading.Event, progress: Progress | None = None) -> Result:
        budget = Budget(self.options.time_limit, stop, progress)
        self._began = perf_counter()
        if stop.is_set():
            answer = Answer(None, reason="Interrupted before it was started.", used_models=False)
        else:
            job = Job(self.options, self.models, budget, self.initial)
            answer = self.function(self.instance, job)
        return self.result_of(answer, budget, answer.stopped_by or _why_stopped(answer, budget))

    def writable(self, result: Result) -> Result:
        """Done by the caller, so that a worker does not send the instance back."""
        return replace(result, writer=InstanceWriter(self.instance, self.inputs))

    def result_of(self, answer: Answer, budget: Budget, stopped_by: StoppedBy | None) -> Result:
        effort = answer.effort
        found = Verified(None, None)
        if answer.solution is not None:
            found = self.verify(self.instance, answer)
        used = self.models if answer.used_models else ()
        return Result(
            name=self.instance.name,
            problem=self.instance.problem,
            method=answer.method or self.method_name,
            model=",".join(model.name for model in used) or None,
            status="partial" if found.partial else answer.status,
            objective=found.objective,
            bound=found.objective if answer.proven else answer.bound,
            solution=found.solution,
            labels=found.labels,
            seconds=budget.elapsed if effort is None else effort.seconds,
            nodes=None if effort is None else effort.nodes,
            reason=answer.reason,
            file=origin_of(self.instance).file,
            unit=getattr(self.instance, "unit", None) or None,
            stopped_by=stopped_by,
            columns=getattr(self.instance, "columns", None) or None,
            extras={**answer.extras, **(found.extras or {})},
            interrupted=budget.stop.is_set(),
            effort=effort,
            plan=found.plan,
        )


def _why_stopped(answer: Answer, budget: Budget) -> StoppedBy:
    if answer.proven or answer.unbounded:
        return "optimality"
    return "interrupt" if budget.stop.is_set() else "time" if budget.exhausted else "iterations"


def models_for(method: Method[Any], given: Any, problem: str) -> tuple[Model, ...]:
    """The models of --model, or else the method's own."""
    wanted = method.model if given is None else given
    if wanted is None or wanted == "none":
        return ()
    if isinstance(wanted, str) and "," in wanted and not Path(wanted).is_file():
        wanted = [name.strip() for name in wanted.split(",")]
    several = isinstance(wanted, Sequence) and not isinstance(wanted, str)
    sources: Any = wanted if several else [wanted]
    models = tuple(map(load_model, sources))
    if len(models) > 1 and not method.takes_several_models:
        raise InputError("This method takes one model. Several apply only to --method greedy.")
    for model in models:
        if model.problem != problem:
            raise InputError(f"The model {model.name} is for {model.problem}, not {problem}.")
        if model.kind not in method.model_kinds:
            raise InputError(
                f"The model {model.name} is a {model.kind} network, and this method needs a "
                f"{' or '.join(method.model_kinds)} network. Choose another --method or --model."
            )
    return models
