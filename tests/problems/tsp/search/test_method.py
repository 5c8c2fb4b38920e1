import itertools
import math
import threading
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnopt
from learnopt import TSP
from learnopt.core.budget import Budget
from learnopt.core.options import Job, SolveOptions
from learnopt.problems.tsp.generator import SHAPES, generate
from learnopt.problems.tsp.search import method, rounds
from learnopt.problems.tsp.search.decomposition import sweeps
from learnopt.routing.metrics import Metric


def brute_force(instance):
    costs, size = instance.cost_matrix(), instance.size
    orders = np.array(list(itertools.permutations(range(size))))
    if instance.start is not None or not instance.open:
        orders = orders[orders[:, 0] == (instance.start or 0)]
    if instance.end is not None:
        orders = orders[orders[:, -1] == instance.end]
    tails, heads = orders, np.roll(orders, -1, axis=1)
    if instance.open:
        tails, heads = tails[:, :-1], heads[:, :-1]
    lengths = costs[tails, heads].sum(axis=1)
    for a, b in instance.fixed_edges:
        held = (tails == a) & (heads == b) | instance.symmetric & (tails == b) & (heads == a)
        lengths[~held.any(axis=1)] = np.inf
    return lengths.min()


@st.composite
def small_instances(draw, sizes):
    size, rng = draw(sizes), np.random.default_rng(draw(st.integers(0, 2**32)))
    kind = draw(st.sampled_from(["points", "ties", "globe", "metric", "symmetric", "asymmetric"]))
    if kind == "points":
        instance = TSP.from_points(rng.random((size, 2)) * draw(st.sampled_from([1e-6, 1, 1e7])))
    elif kind == "ties":
        instance = TSP.from_points(rng.integers(3, size=(size, 2)))
    elif kind == "globe":
        instance = TSP.from_latlon(rng.uniform(-1, 1, (size, 2)) * [90, 180])
    elif kind == "metric":
        metric = draw(st.sampled_from([Metric.EUC, Metric.CEIL, Metric.MAN, Metric.MAX]))
        instance = TSP(metric, points=rng.random((size, 3)) * 100)
    else:
        costs = rng.integers(draw(st.sampled_from([0, -20])), 50, (size, size)) / 8
        costs[rng.random(costs.shape) < 0.2] = draw(st.sampled_from([3, math.inf, 2147483647]))
        instance = TSP.from_matrix(np.maximum(costs, costs.T) if kind == "symmetric" else costs)
    stops = rng.permutation(size).tolist()
    route = draw(st.sampled_from(["round", "from", "open", "start", "end", "both", "fixed"]))
    if route == "fixed":
        return replace(instance, fixed_edges=tuple(itertools.pairwise(stops[: size // 2])))
    return instance.with_route(
        start=stops[0] if route in ("from", "start", "both") else None,
        end=stops[-1] if route in ("end", "both") else None,
        open=route in ("open", "start"),
    )


def check_against_brute_force(instance, model):
    best, result = brute_force(instance), learnopt.solve(instance, model=model)
    if best == math.inf:
        assert result.status in ("infeasible", "unknown")
        assert result.solution is result.objective is None
    else:
        assert result.objective == pytest.approx(best, rel=1e-12, abs=1e-13)


@settings(max_examples=150)
@given(small_instances(st.integers(1, 8)))
def test_few_stops_are_solved_with_a_proof(instance):
    check_against_brute_force(instance, "guide")
    assert learnopt.solve(instance).status in ("optimal", "infeasible")


@settings(max_examples=300)
@given(
    small_instances(st.sampled_from([4, 5, 6, 7, 8, 8, 8, 9])), st.sampled_from(["guide", "none"])
)
def test_the_search_itself_agrees_with_brute_force(instance, model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(method, "FEW", 3)
        patch.setattr(method, "SMALL", 3)
        patch.setattr(method, "_SPARSE_LEGS", 0)
        check_against_brute_force(instance, model)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("model", ["guide", "none"])
def test_every_shape_comes_close_to_its_proven_optimum(shape, model):
    instance = generate(40, np.random.default_rng(5), shape)
    optimum = learnopt.solve(instance, method="exact")
    assert optimum.status == "optimal"
    assert learnopt.solve(instance, model=model).objective <= 1.005 * optimum.objective


@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([[3, 4]] * 50, 0),
        ([[0, 0], [3, 4]] * 25, 10),
        ([[0, 0], [0, 1], [1, 1], [1, 0]] * 100, 4),
        ([[3 * step, 4 * step] for step in range(200)], 2 * 5 * 199),
        (list(itertools.product(range(12), repeat=2)), 144),
    ],
    ids=["one place", "two places", "four places", "collinear", "grid"],
)
def test_degenerate_points(points, length):
    assert learnopt.solve(TSP.from_points(points)).objective == pytest.approx(length)


def test_equal_costs_end_the_search():
    assert learnopt.solve(TSP.from_matrix(np.ones((60, 60))), iterations=500).objective == 60


@pytest.mark.parametrize("filler", [2147483647, 1e18, 1e99, math.inf])
@pytest.mark.parametrize("shape", ["uniform", "changeovers"])
def test_a_filler_does_not_erase_small_costs(filler, shape):
    costs = generate(40, np.random.default_rng(1), shape).cost_matrix()
    costs /= 1000 * costs.max()
    best = learnopt.solve(TSP.from_matrix(costs), method="exact").objective
    costs[costs > np.quantile(costs, 0.9)] = filler
    assert learnopt.solve(TSP.from_matrix(costs), iterations=200).objective == pytest.approx(best)


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_tour_is_found_among_few_usable_legs(symmetric):
    rng = np.random.default_rng(2)
    hidden = rng.permutation(120)
    usable = rng.random((120, 120)) < 0.02
    usable[hidden, np.roll(hidden, -1)] = True
    costs = np.where(usable, rng.random((120, 120)), np.inf)
    instance = TSP.from_matrix(np.minimum(costs, costs.T) if symmetric else costs)
    assert learnopt.solve(instance, iterations=50).status == "feasible"
    assert learnopt.solve(instance).status == "optimal"


def test_an_unreachable_stop_is_named():
    costs = np.ones((12, 12))
    costs[:, 7] = np.inf
    result = learnopt.solve(TSP.from_matrix(costs, labels="abcdefghijkl"))
    assert (result.status, result.objective) == ("infeasible", None)
    assert "'h'" in result.reason


def test_no_tour_and_no_proof_is_unknown():
    costs = np.full((41, 41), np.inf)
    costs[:20, 20:] = costs[20:, :20] = 1
    assert learnopt.solve(TSP.from_matrix(costs), iterations=50).status == "unknown"


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_the_answer_depends_on_the_seed_and_not_on_the_slices(threads, monkeypatch):
    instance = generate(1500, np.random.default_rng(3))
    solve = partial(learnopt.solve, instance, iterations=400, threads=threads)
    first = solve(seed=1).solution
    assert solve(seed=2).solution != first
    monkeypatch.setattr("learnopt.core.budget.SLICE_SECONDS", 1e-5)
    assert solve(seed=1).solution == first


@pytest.mark.parametrize("kernel", ["initialise_members", "breed"])
def test_threads_share_the_work_and_find_as_short_a_tour(kernel, monkeypatch):
    instance, real, seen = generate(200, np.random.default_rng(3)), getattr(rounds, kernel), set()
    alone = learnopt.solve(instance).objective
    monkeypatch.setattr(
        rounds, kernel, lambda *args: seen.add(threading.get_ident()) or real(*args)
    )
    assert learnopt.solve(instance, threads=2).objective == pytest.approx(alone, rel=0.003)
    assert len(seen) == 2


@pytest.mark.parametrize("iterations", [0, 5, 40])
def test_more_threads_than_members(iterations):
    instance = generate(100, np.random.default_rng(3))
    assert learnopt.solve(instance, threads=1000, iterations=iterations).status == "feasible"


def test_more_kicks_give_shorter_tours():
    instance = generate(600, np.random.default_rng(4))
    none, few, many = (learnopt.solve(instance, iterations=k).objective for k in (0, 39, 400))
    assert none > few > many


def test_a_time_limit_is_used_and_progress_is_reported():
    instance, reports = generate(300, np.random.default_rng(4)), []
    budget = Budget(0.5, progress=lambda *report: reports.append(report))
    answer = method.search(instance, Job(budget=budget))
    assert budget.exhausted
    assert all(0 < share <= 1 for share, _ in reports)
    assert min(best for _, best in reports) >= instance.evaluate(answer.solution) - 1e-9


@pytest.mark.parametrize("shape", ["uniform", "roads"])
def test_a_budget_that_has_ended_still_gives_a_tour(shape):
    instance, stop = (
        generate(1500 if shape == "uniform" else 90, np.random.default_rng(4), shape),
        threading.Event(),
    )
    stop.set()
    answer = method.search(instance, Job(SolveOptions(), budget=Budget(stop=stop)))
    assert sorted(answer.solution) == list(range(instance.size))


def test_many_points_need_no_matrix():
    size = 21_000
    instance = generate(size, np.random.default_rng(6))
    tracemalloc.start()
    result = learnopt.solve(instance, iterations=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * size
    assert result.objective < 0.73 * math.sqrt(size)


@pytest.mark.parametrize(
    ("file", "optimum"),
    [
        ("tsplib/att48.tsp", 10628),
        ("tsplib/gr96.tsp", 55209),
        ("tsplib/brazil58.tsp", 25395),
        ("tsplib/kroA200.tsp", 29368),
        ("atsp/ftv70.atsp", 1950),
    ],
)
def test_published_optima(data, file, optimum):
    assert optimum <= learnopt.solve(data / file, iterations=600).objective <= 1.002 * optimum


def test_the_fixed_edge_of_a_published_file_is_kept(data):
    tour = learnopt.solve(data / "tsplib/linhp318.tsp").solution
    assert 213 in (tour[1], tour[-1])


@pytest.mark.parametrize("iterations", [0, 7, 51, 1000])
@pytest.mark.parametrize("regions", [False, True])
def test_iterations_count_kicks_and_new_tours_of_100_stops(iterations, regions, monkeypatch):
    made, improve, found = [], rounds.improve, rounds.initialise_members
    if regions:
        monkeypatch.setattr(sweeps, "MOST_CITIES", 40)
        monkeypatch.setattr(sweeps, "CELL", 40)
    monkeypatch.setattr(rounds, "improve", lambda *args: made.append(args[3]) or improve(*args))
    monkeypatch.setattr(
        rounds, "initialise_members", lambda *args: made.append((args[3] > 0).sum()) or found(*args)
    )
    learnopt.solve(generate(100, np.random.default_rng(7)), iterations=iterations)
    assert sum(made) == iterations


def test_a_limit_too_short_to_prepare_a_matrix_gives_the_nearest_neighbour_tour(monkeypatch):
    monkeypatch.setattr(method, "_SECONDS_A_LEG", 1)
    instance = generate(50, np.random.default_rng(7), "roads").with_route(start=3, end=9)
    hurried = learnopt.solve(instance, time_limit=60).solution
    assert hurried == learnopt.solve(instance, method="nearest").solution
    assert hurried != learnopt.solve(instance).solution
