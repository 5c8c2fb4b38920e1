"""Running independent tasks: on threads, in worker processes, or on a Ray cluster."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from learnopt.core.errors import naming_extras
from learnopt.parallel.interface import Crashed as Crashed
from learnopt.parallel.interface import Executor as Executor
from learnopt.parallel.threads import core_count as core_count
from learnopt.parallel.threads import open_threads as open_threads
from learnopt.parallel.threads import run_all as run_all


@contextmanager
def open_executor(
    workers: int | None, cluster: str | None = None, stop: threading.Event | None = None
) -> Iterator[Executor]:
    """Worker processes, here or on a cluster: one for each core if None, and none at all if 0.

    Workers ignore Ctrl-C, but a task may hold `stop`: it arrives as an event that is set when
    `stop` is. Leaving the block ends the running tasks at once, and cancels the others.
    """
    if cluster is not None:
        with naming_extras():
            from learnopt.parallel.cluster import open_cluster

        site = open_cluster(cluster)
    elif workers != 0:
        from learnopt.parallel.machine import open_machine

        site = open_machine()
    else:
        yield Executor()
        return
    from learnopt.parallel.pool import Pool

    with site as (start_worker, cores):
        pool = Pool(start_worker, workers or cores, stop or threading.Event())
        try:
            yield pool
        finally:
            pool.close()
