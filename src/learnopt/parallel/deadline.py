"""Calling another solver in a worker process, which is ended if it does not stop in time.

Each thread keeps one worker for each solver, so a call costs only a message each way.
"""

import os
import threading
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from contextlib import ExitStack
from typing import TypeVar

from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.parallel import open_executor

Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_SECONDS_AFTER_INTERRUPT = 0.5
_local = threading.local()


class _Worker:
    """It ends when it is dropped."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        stack = ExitStack()
        self.stop = threading.Event()
        weakref.finalize(self, stack.close)
        self.executor = stack.enter_context(open_executor(1, stop=self.stop))
        with clock.paused():  # Starting it is like an import.
            self.executor.submit(lambda _: prepare(), None).result()


def call_in_time(
    solver: Hashable,
    prepare: Callable[[], object],
    work: Callable[[Budget], Outcome],
    budget: Budget,
    grace: float,
) -> Outcome | None:
    """None if it is `grace` seconds past the time limit, or does not heed Ctrl-C.

    A new worker first calls `prepare`, which is not timed. `work` gets what is left of the budget.
    """
    # A forked process must leave its parent's worker alone.
    idle = vars(_local).setdefault("idle", {})
    key = (solver, os.getpid())
    worker = idle.pop(key, None) or _Worker(prepare)
    seconds = None if budget.time_limit is None else budget.remaining
    if budget.stop.is_set():
        worker.stop.set()
    pending = worker.executor.submit(lambda stop: work(Budget(seconds, stop)), worker.stop)
    while not wait([pending], _POLL_SECONDS).done:
        if budget.stop.is_set():
            worker.stop.set()
            if not wait([pending], _SECONDS_AFTER_INTERRUPT).done:
                return None
        elif budget.time_limit is not None and budget.elapsed > budget.time_limit + grace:
            return None
    outcome = pending.result()
    # Only now: after an error, a solver's global state is not to be trusted.
    if not worker.stop.is_set():
        idle[key] = worker
    return outcome
