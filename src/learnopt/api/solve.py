"""Solving: options are checked, a method runs, and its answer is checked against the instance."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from learnopt.api.problems import PROBLEMS, USER_PROBLEM, Method
from learnopt.core.budget import Budget, Progress, stop_on_interrupt
from learnopt.core.errors import InputError, check_choice, load_function
from learnopt.core.executor import run_all
from learnopt.core.model import Model, load_model
from learnopt.core.options import Job, ReadOptions, SolveOptions, refuse_others
from learnopt.core.result import Answer, Instance, Result

Source = Instance | str | Path
_EVERY_METHOD = ("method", "time_limit", "threads")


def solve(instance: Source, **options: Any) -> Result:
    """Solve an instance or a file. The keywords are the command line's options, with underscores.

    Ctrl-C returns the best solution so far, with `interrupted` set.
    """
    return solve_many([instance], **options)[0]


def solve_many(instances: Iterable[Source], **options: Any) -> list[Result]:
    """Solve each instance on one core, using all cores or `threads`. A time limit is for each."""
    reading = {f.name: options.pop(f.name) for f in fields(ReadOptions) if f.name in options}
    for name in options:
        check_choice("option", name, (field.name for field in fields(SolveOptions)))
    chosen = SolveOptions(**options)
    tasks = [Task(_as_instance(source, reading), chosen) for source in instances]
    threads = 1 if len(tasks) == 1 else chosen.threads
    with stop_on_interrupt() as stop:
        return list(run_all(lambda task: task.run(stop), tasks, threads))


class Task:
    """An instance with its method and models. Making one refuses every option that is wrong."""

    def __init__(self, instance: Any, options: SolveOptions, peers: bool = False) -> None:
        row = PROBLEMS.get(instance.problem, USER_PROBLEM)
        methods = {**row.methods, **row.peers} if peers else row.methods
        self.method_name = options.method or next(iter(row.methods))
        check_choice(f"{instance.problem} method", self.method_name, methods)
        method = methods[self.method_name]
        allowed = _EVERY_METHOD + row.route_options + method.options
        refuse_others(options, allowed, f"the {instance.problem} method {self.method_name}")
        route = {name: value for name in row.route_options if _given(value := vars(options)[name])}
        self.instance: Instance = instance.with_route(**route) if route else instance
        self.options = options
        self.models = _models(method, options, instance.problem)
        self.function: Callable[[Any, Job], Answer] = load_function(method.function)

    def run(self, stop: threading.Event, progress: Progress | None = None) -> Result:
        budget = Budget(self.options.time_limit, stop, progress)
        if stop.is_set():
            answer = Answer(None, reason="Interrupted before it was started.")
        else:
            answer = self.function(self.instance, Job(self.options, self.models, budget))
        objective, solution, labels = None, None, None
        if answer.solution is not None:
            objective = self.instance.evaluate(answer.solution)
            solution = answer.solution.tolist()
            labels = self.instance.labels_of(solution)
        return Result(
            name=self.instance.name,
            problem=self.instance.problem,
            method=self.method_name,
            model=",".join(model.name for model in self.models) or None,
            status=answer.status,
            objective=objective,
            bound=objective if answer.proven else answer.bound,
            solution=solution,
            labels=labels,
            seconds=budget.elapsed,
            reason=answer.reason,
            interrupted=stop.is_set(),
        )


def _given(value: object) -> bool:
    return value is not None and value is not False


def _as_instance(source: Source, reading: dict[str, Any]) -> Instance:
    if isinstance(source, str | Path):
        from learnopt.api.read import read

        instance: Instance = read(source, **reading)
        return instance
    if not hasattr(source, "evaluate"):
        raise InputError(
            f"Cannot solve a {type(source).__name__}. Pass a file's path, or an instance such as "
            "TSP.from_points(xy) or TSP.from_matrix(costs)."
        )
    refuse_others(ReadOptions(**reading), (), "an instance that is already read; give it to read()")
    return source


def _models(method: Method, options: SolveOptions, problem: str) -> tuple[Model, ...]:
    wanted = method.model if options.model is None else options.model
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
