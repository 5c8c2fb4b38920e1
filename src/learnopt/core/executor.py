"""Running independent tasks on several cores."""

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
    """Yield each task's outcome in order, using every core unless `threads` says otherwise.

    Kernels release the GIL, so for them threads are enough.
    """
    threads = threads or core_count()
    if threads == 1:
        yield from map(work, tasks)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(work, tasks)


def run_in_processes(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], processes: int | None = None
) -> Iterator[Outcome]:
    """As `run_all`, for work that holds the GIL. The function and its tasks must pickle."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    processes = processes or core_count()
    if processes == 1:
        yield from map(work, tasks)
        return
    pool = ProcessPoolExecutor(processes, mp_context=get_context("spawn"))
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
