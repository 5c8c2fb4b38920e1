import threading

import pytest

import learnopt
from learnopt.api.generate import generate

SEARCHES = {
    "tsp": (2000, {"time_limit": 0.5, "model": "none"}),
    "vrp": (60, {"iterations": 5000}),
    "knapsack": (200, {"method": "random", "samples": 20_000}),
    "auction": (60, {}),
}


def instance_of(kind):
    return next(generate(kind, SEARCHES[kind][0]))


@pytest.mark.parametrize("kind", SEARCHES)
def test_better_solutions_are_told_and_the_result_last(kind):
    told = []
    result = learnopt.solve(instance_of(kind), progress=told.append, **SEARCHES[kind][1])
    objectives = [each.objective for each in told]
    assert objectives == sorted(set(objectives), reverse=kind in ("tsp", "vrp"))
    assert (told[-1].name, objectives[-1]) == (result.name, pytest.approx(result.objective))
    assert not result.interrupted


@pytest.mark.parametrize("kind", ["tsp", "vrp"])
def test_stop_ends_the_search_with_its_best_solution(kind):
    stop = threading.Event()
    result = learnopt.solve(
        instance_of(kind), time_limit=600, stop=stop, progress=lambda _: stop.set()
    )
    assert (result.status, result.stopped_by, result.interrupted) == ("feasible", "interrupt", True)


def test_stop_reaches_worker_processes():
    (stop := threading.Event()).set()
    results = learnopt.solve_many([instance_of("auction")] * 2, stop=stop, threads=1)
    assert [result.stopped_by for result in results] == ["interrupt"] * 2


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("kind", ["tsp", "auction"])
def test_an_exception_ends_the_search_and_reaches_the_caller(kind, count):
    stop, calls = threading.Event(), []

    def fail(progress):
        calls.append(progress)
        raise LookupError("mine")

    with pytest.raises(LookupError, match="mine"):
        learnopt.solve_many(
            [instance_of(kind)] * count, time_limit=600, threads=2, progress=fail, stop=stop
        )
    assert len(calls) == 1
    assert not stop.is_set()
