"""Solving instances, files or frames, from Python."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from os import PathLike
from typing import Any

from learnopt.api.batch import Outcome, run_tasks
from learnopt.api.destinations import Destinations
from learnopt.api.options_file import with_options_file
from learnopt.api.problems import READING, SOLVING, option_names, spec_of, split_keywords
from learnopt.api.progress import Progress, ProgressWatcher
from learnopt.api.read import as_instance
from learnopt.api.task import Task
from learnopt.core.budget import Budget, stop_on_interrupt
from learnopt.core.errors import InputError
from learnopt.core.model import ModelSource
from learnopt.core.options import SolveOptions
from learnopt.core.result import Answer, Instance, Result
from learnopt.parallel import Crashed

Solvable = Instance | str | PathLike[str] | Any
"""An instance, a path, or a pandas or polars frame."""


def solve(
    instance: Solvable,
    *,
    method: str | None = None,
    model: ModelSource | Sequence[ModelSource] | None = None,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    output: str | PathLike[str] | None = None,
    plot: str | PathLike[str] | None = None,
    options: str | PathLike[str] | None = None,
    progress: Callable[[Progress], object] | None = None,
    stop: threading.Event | None = None,
    **keywords: Any,
) -> Result:
    """Solve an instance. Each of the command's options is a keyword, with underscores.

    `options` names a TOML file of more options. `progress` is called with a `Progress` for each
    better solution. Ctrl-C, or setting `stop`, returns the best solution so far, with
    `interrupted` set.
    """
    arguments = dict(locals())
    del arguments["instance"], arguments["keywords"]
    [result] = _solve([instance], False, **keywords, **arguments)
    return result


def solve_many(
    instances: Iterable[Solvable],
    *,
    method: str | None = None,
    model: ModelSource | Sequence[ModelSource] | None = None,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    output: str | PathLike[str] | None = None,
    plot: str | PathLike[str] | None = None,
    options: str | PathLike[str] | None = None,
    progress: Callable[[Progress], object] | None = None,
    stop: threading.Event | None = None,
    **keywords: Any,
) -> list[Result]:
    """Solve each instance on one core, using all cores or `threads`. A time limit is for each.

    `output` and `plot` name folders. An instance that crashes its solver gets the status
    `unknown`, and a `reason`. The other keywords are those of `solve`.
    """
    arguments = dict(locals())
    del arguments["instances"], arguments["keywords"]
    return _solve(instances, True, **keywords, **arguments)


def _solve(
    sources: Iterable[Solvable],
    batch: bool,
    /,
    options: str | PathLike[str] | None,
    progress: Callable[[Progress], object] | None,
    stop: threading.Event | None,
    **keywords: Any,
) -> list[Result]:
    if progress is not None and not callable(progress):
        raise InputError(f"progress is a function of one argument, not {progress!r}.")
    if stop is not None and not hasattr(stop, "is_set"):
        raise InputError(f"stop is a threading.Event, not {stop!r}.")
    keywords = with_options_file(options, keywords, [*option_names(*SOLVING), "output", "plot"])
    output = keywords.pop("output")
    plot = keywords.pop("plot")
    _, solving = split_keywords(keywords, READING, SOLVING)
    # Here False counts as given, so that it can undo a true in the file.
    reading = {name: keywords[name] for name in keywords.keys() & option_names(*READING)}
    sources = list(sources)
    tasks = [Task(as_instance(source, reading, options), solving) for source in sources]
    inputs = [path for task in tasks for path in task.inputs]
    places = Destinations(output, plot, inputs, batch)
    destinations = [places.of(task.instance) for task in tasks]
    results = _run(tasks, solving, progress, stop)
    for source, task, result in zip(sources, tasks, results, strict=True):
        spec_of(result.problem).hand_back(source, task.instance, result)
    for result, files in zip(results, destinations, strict=True):
        for file in files:
            if file.can_hold(result):
                file.write(result)
            else:
                file.withdraw()
    return results


def _run(
    tasks: Sequence[Task],
    solving: Mapping[str, Any],
    progress: Callable[[Progress], object] | None,
    users_stop: threading.Event | None,
) -> list[Result]:
    results = []
    with stop_on_interrupt(users_stop) as stop:
        watcher = None if progress is None else ProgressWatcher(progress, stop)
        with closing(run_tasks(tasks, SolveOptions.among(solving), stop, watcher)) as outcomes:
            for task, outcome in zip(tasks, outcomes, strict=False):
                results.append(_result(task, outcome))
                if watcher is not None:
                    watcher.finish(task, results[-1])
                    if watcher.error is not None:
                        raise watcher.error
    return results


def _result(task: Task, outcome: Outcome) -> Result:
    if isinstance(outcome, InputError):
        raise outcome
    if isinstance(outcome, Crashed):
        outcome = task.result_of(Answer(None, reason=f"Skipped: {outcome}."), Budget(), None)
    return task.writable(outcome)
