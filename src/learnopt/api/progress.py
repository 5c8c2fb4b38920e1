"""Telling a user's `progress` function of each better solution."""

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

from learnopt.api.problems import spec_of
from learnopt.api.task import Task
from learnopt.core.result import Result


class Progress(NamedTuple):
    """A better solution, as `progress` is told of it."""

    name: str
    """The instance's."""
    objective: float
    bound: float | None
    seconds: float
    """Since this instance's solve began."""


class ProgressWatcher:
    """Calls the user's function, from one thread at a time.

    A method may report from inside a solver that would swallow an exception. So an exception is
    kept in `error` for the caller to raise, and it stops the search.
    """

    def __init__(self, function: Callable[[Progress], object], stop: threading.Event) -> None:
        self.error: BaseException | None = None
        self._function = function
        self._stop = stop
        self._best: dict[Task, float] = {}
        self._lock = threading.Lock()

    def __call__(
        self, task: Task, share: float | None, best: float | None, bound: float | None = None
    ) -> None:
        if best is not None and math.isfinite(best) and self._is_better(task, best):
            self._tell(task, Progress(task.instance.name, float(best), bound, task.elapsed))

    def finish(self, task: Task, result: Result) -> None:
        """The result is told too, unless it is the solution that was told last."""
        objective = result.objective
        if objective is not None and not math.isclose(objective, self._best.get(task, math.nan)):
            self._tell(task, Progress(result.name, objective, result.bound, result.seconds))

    def _is_better(self, task: Task, objective: float) -> bool:
        if task not in self._best:
            return True
        best = self._best[task]
        if math.isclose(objective, best):
            return False
        return (objective > best) == spec_of(task.instance.problem).maximises(task.instance)

    def _tell(self, task: Task, progress: Progress) -> None:
        with self._lock:
            if self.error is not None:
                return
            self._best[task] = progress.objective
            try:
                self._function(progress)
            except BaseException as error:
                self.error = error
                self._stop.set()
