"""Time each feature as users call it, beside a peer or the plain library call that does the same.

    python benchmarks/interfaces [WORD ...] [--sizes small usual large] [--cold]

With words, it runs the cases whose names have one of them. Times are CPU seconds, of every thread
and child process. The worst ratio at the usual size is printed first.
"""

import argparse
import gc
import resource
import sys
import tempfile
import time
from contextlib import chdir
from typing import NamedTuple

from cases import CASES, COLD_CASES
from page import PAGE_STOPS, time_page

WARM_UP_SIZE = 20
REPEATS, ENOUGH_SECONDS = 15, 0.25
SCALES = {"small": 0.1, "usual": 1, "large": 10}


class Timing(NamedTuple):
    ours: float
    theirs: float | None
    objective: float | None
    """As a share of the peer's."""

    @property
    def ratio(self):
        return self.ours / self.theirs if self.theirs else 0

    def cells(self):
        return [f"{1000 * self.ours:,.1f}", f"{self.ratio:.1f}" if self.theirs else ""]


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(calls):
    """The least of several turns each. The sides alternate, so that both meet the same load."""
    times, values = [[] for _ in calls], [None] * len(calls)
    while len(times[0]) < REPEATS and sum(map(sum, times)) < ENOUGH_SECONDS:
        for side, call in enumerate(calls):
            before = cpu_seconds()
            value = call()
            values[side] = value if isinstance(value, float) else None
            # Freeing what it gave is part of its time.
            del value
            times[side].append(cpu_seconds() - before)
    if len(calls) == 1:
        return Timing(min(times[0]), None, None)
    return Timing(*map(min, times), values[0] / values[1] if all(values) else None)


def measure(case, sizes):
    """The timings by the name of each size that the case has."""
    if case not in COLD_CASES:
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
            timings[name] = timed(calls)
    return timings


def row_of(case, timings, sizes):
    cells = [case.name, case.peer, f"{case.size:,}"]
    for name in sizes:
        cells += timings[name].cells() if name in timings else ["", ""]
    shares = dict.fromkeys(f"{t.objective:.2f}" for t in timings.values() if t.objective)
    return f"| {' | '.join([*cells, ', '.join(shares)])} |"


def print_table(results, sizes):
    main_size = "usual" if "usual" in sizes else sizes[0]
    print(
        "| case | peer | usual size |", *(f"{name}: ms | ratio |" for name in sizes), "objective |"
    )
    print("| --- | --- | --: |", *["--: | --: |"] * len(sizes), "--: |")
    for case in sorted(results, key=lambda c: -getattr(results[c].get(main_size), "ratio", 0)):
        print(row_of(case, results[case], sizes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="such as read, fleet or 'write tour .csv'")
    parser.add_argument(
        "--sizes", nargs="+", choices=SCALES, default=["usual"], help="a tenth, once or ten times"
    )
    parser.add_argument("--cold", action="store_true", help="add commands that must first compile")
    given = parser.parse_args()

    def is_wanted(name):
        return any(word in name for word in given.words or [""])

    cases = [case for case in CASES + COLD_CASES * given.cold if is_wanted(case.name)]
    if not cases and not is_wanted("browser"):
        parser.error(f"no case has such a name. They are: {', '.join(c.name for c in CASES)}.")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        results = {}
        for case in cases:
            results[case] = measure(case, given.sizes)
            print(row_of(case, results[case], given.sizes), file=sys.stderr)
        if results:
            print_table(results, given.sizes)
        if is_wanted("browser"):
            print(f"\n{time_page(PAGE_STOPS)}")


if __name__ == "__main__":
    main()
