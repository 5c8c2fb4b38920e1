"""How soon the tour search reaches a length, and what a second core adds to a batch.

python benchmarks/tours.py lkh                  LKH's length at 100 cities
python benchmarks/tours.py guide --size 1000    the length that learning off reaches
python benchmarks/tours.py cores                `solve_many` on two cores against one
"""

import argparse
import statistics
import time
from threading import Event
from unittest import mock

import numpy as np

import learnopt
from learnopt.api.task import Task
from learnopt.problems.tsp import lkh_process
from learnopt.problems.tsp.search.schedule import quick_iterations

EFFORTS = (0.5, 0.7, 1, 1.4, 2)
"""As multiples of a quick effort."""


def take_turns(instances, contenders):
    """Each one's mean gap to the run's best tours in percent, and its mean CPU milliseconds."""
    lengths, seconds = np.empty((2, len(instances), len(contenders)))
    for options in contenders:
        Task(instances[0], options).run(Event())
    for row, instance in enumerate(instances):
        # The order rotates, so that each follows LKH, and its cold caches, equally often.
        for column in np.roll(np.arange(len(contenders)), row):
            task, stop = Task(instance, contenders[column]), Event()
            began = time.process_time()
            lengths[row, column] = task.run(stop).objective
            seconds[row, column] = time.process_time() - began
    gaps = 100 * (lengths / lengths.min(axis=1, keepdims=True) - 1)
    errors, times = gaps.std(axis=0) / len(gaps) ** 0.5, 1000 * seconds.mean(axis=0)
    for options, gap, error, ms in zip(contenders, gaps.mean(axis=0), errors, times, strict=True):
        print(f"{gap:.4f} ± {error:.4f}% in {ms:7.2f} ms  {options}")
    return gaps.mean(axis=0), times


def time_to_reach(gap, gaps, times):
    """From a straight line through the logarithms of the efforts' gaps and times."""
    slope, height = np.polyfit(np.log(times[gaps > 0]), np.log(gaps[gaps > 0]), 1)
    return np.exp((np.log(gap) - height) / slope)


def efforts(instance, model):
    iterations = quick_iterations(instance)
    return [{"model": model, "iterations": round(effort * iterations)} for effort in EFFORTS]


def against_lkh(instances, model):
    from elkai import _elkai

    # In this process, LKH's CPU time is counted as ours is.
    with mock.patch.object(lkh_process, "solve", lambda *texts: _elkai.solve_problem(*texts[:2])):
        gaps, times = take_turns(instances, [*efforts(instances[0], model), {"method": "lkh"}])
    ours = time_to_reach(gaps[-1], gaps[:-1], times[:-1])
    print(f"LKH's length in {ours:.2f} ms: {times[-1] / ours:.1f} times sooner")


def against_none(instances, model):
    contenders = [*efforts(instances[0], model), *efforts(instances[0], "none")]
    gaps, times = (each.reshape(2, -1) for each in take_turns(instances, contenders))
    gap = statistics.geometric_mean(gaps[gaps > 0])
    guided, unguided = (time_to_reach(gap, *curve) for curve in zip(gaps, times, strict=True))
    print(f"A gap of {gap:.4f}% in {guided:.2f} ms, and with learning off in {unguided:.2f}")
    print(f"The guide is {unguided / guided:.2f} times sooner")


def two_cores(instances, model):
    def seconds(threads):
        began = time.perf_counter()
        learnopt.solve_many(instances, model=model, iterations=iterations, threads=threads)
        return time.perf_counter() - began

    iterations = quick_iterations(instances[0])
    learnopt.solve(instances[0], model=model, iterations=iterations)
    one, two = np.array([(seconds(1), seconds(2)) for _ in range(9)]).T
    print(
        f"One thread {one.mean():.2f} s, two {two.mean():.2f} s: {one.sum() / two.sum():.2f} times"
    )
    print("Each of the runs:", np.round(one / two, 2))


def main():
    comparisons = {"lkh": against_lkh, "guide": against_none, "cores": two_cores}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("comparison", choices=comparisons)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--count", type=int, help="by default, 60,000 cities in all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="guide")
    given = parser.parse_args()
    shape = given.count or 60_000 // given.size, given.size, 2
    points = np.random.default_rng(given.seed).random(shape)
    comparisons[given.comparison](list(map(learnopt.TSP.from_points, points)), given.model)


if __name__ == "__main__":
    main()
