"""Running independent tasks on several cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int | None = None
) -> Iterator[Outcome]:
    """Yield each task's outcome in order, using every core unless `threads` says otherwise."""
    threads = threads or core_count()
    if threads == 1:
        yield from map(work, tasks)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(work, tasks)
