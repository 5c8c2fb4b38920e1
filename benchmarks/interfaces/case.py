"""What a case is, and how it is timed."""

import gc
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

SEED = 7301
SCALES = {"small": 0.1, "usual": 1, "large": 10}
WARM_UP_SIZE = 20
MOST_TURNS, ENOUGH_SECONDS = 15, 0.25
USUAL_TURNS, TOO_MANY_SECONDS = 3, 1.5


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Case(NamedTuple):
    name: str
    size: int
    peer: str
    calls: Callable
    """Given a size, it makes learnopt's call, and the peer's or None."""
    grows: bool = True
    """False where ten times the size would take hours."""
    least: int = 6
    """A tenth of the size is timed only if it is at least this."""
    warms_up: bool = True
    clock: Callable = cpu_seconds


class Timing(NamedTuple):
    ours: float
    theirs: float | None = None
    objective: float | None = None
    """As a share of the peer's."""

    @property
    def lost(self):
        """With no peer, all of the time counts."""
        return self.ours - (self.theirs or 0)


def python(*words, **environment):
    words = [sys.executable, *map(str, words)]
    subprocess.run(words, env=os.environ | environment, check=True, stdout=subprocess.DEVNULL)


def needs_another_turn(times):
    turns, spent = len(times[0]), sum(map(sum, times))
    return turns < MOST_TURNS and spent < (
        TOO_MANY_SECONDS if turns < USUAL_TURNS else ENOUGH_SECONDS
    )


def timed(calls, clock):
    """The least of several turns each. The sides alternate, so that both meet the same load."""
    times, values = [[] for _ in calls], [None] * len(calls)
    while needs_another_turn(times):
        for side, call in enumerate(calls):
            before = clock()
            value = call()
            values[side] = value if isinstance(value, float) else None
            # Freeing what it gave is part of its time.
            del value
            times[side].append(clock() - before)
    if len(calls) == 1:
        return Timing(min(times[0]))
    return Timing(*map(min, times), values[0] / values[1] if all(values) else None)


def measure(case, sizes):
    """The timings by the name of each size that the case has."""
    if case.warms_up:
        for call in filter(None, case.calls(min(case.size, WARM_UP_SIZE))):
            call()
    timings = {}
    for name in sizes:
        size = round(case.size * SCALES[name])
        if name == "usual" or (case.grows and size >= case.least):
            calls = list(filter(None, case.calls(size)))
            # Or each collection would also walk through the other cases' inputs and libraries.
            gc.collect()
            gc.freeze()
            timings[name] = timed(calls, case.clock)
    return timings
