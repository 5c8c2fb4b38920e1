"""Regions and sweeps, with cells so small that a few hundred points need many."""

import itertools
import threading
from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import TSP
from learnopt.core.budget import Budget
from learnopt.core.options import Job
from learnopt.problems.tsp.generator import generate
from learnopt.problems.tsp.graph.costs import leg_costs
from learnopt.problems.tsp.search import method
from learnopt.problems.tsp.search.cycle import as_cycle
from learnopt.problems.tsp.search.decomposition import sweeps
from learnopt.problems.tsp.search.decomposition.regions import Region

RNG = np.random.default_rng(0)
PLANE = generate(1200, RNG)
TOWNS = RNG.random((12, 2)) * 30
VARIANTS = {
    "plane": PLANE,
    "far towns": TSP.from_points(TOWNS[RNG.integers(12, size=1200)] + RNG.normal(size=(1200, 2))),
    "repeats": TSP.from_points(RNG.integers(40, size=(1500, 2))),
    "globe": TSP.from_latlon(RNG.uniform(-1, 1, (1200, 2)) * [80, 180]),
    "free path": PLANE.with_route(open=True),
    "path": PLANE.with_route(start=5, end=900),
    "fixed": replace(PLANE, fixed_edges=((0, 700), (700, 3), (10, 11))),
}


def use_small_cells(monkeypatch):
    monkeypatch.setattr(sweeps, "MOST_CITIES", 300)
    monkeypatch.setattr(sweeps, "CELL", 300)


@pytest.mark.parametrize("seed", range(12))
def test_every_tour_of_a_region_is_a_whole_tour_that_differs_by_as_much(seed):
    rng = np.random.default_rng(seed)
    whole = as_cycle(generate(14, rng).with_route(open=seed % 3 == 0))
    order = rng.permutation(whole.size).astype(np.uint32)
    region = Region.around(whole, order, rng.choice(whole.size, 1 if seed % 3 == 0 else 2))
    part, tours = region.cycle, 0
    outside = leg_costs(whole.costs, order).sum() - leg_costs(part.costs, part.city_of).sum()
    for tour in map(np.array, itertools.permutations(range(part.size))):
        apart = np.abs(np.subtract(*np.argsort(tour)[part.fixed_edges.T]))
        if np.isin(apart, (1, part.size - 1)).all():
            spliced, tours = region.spliced(order, tour), tours + 1
            assert sorted(spliced) == list(range(whole.size))
            length = leg_costs(whole.costs, spliced).sum()
            assert length == outside + leg_costs(part.costs, tour).sum()
    assert tours >= 2 * part.size


@pytest.mark.parametrize("name", VARIANTS)
def test_regions_come_close_to_the_search_of_the_whole(name, monkeypatch):
    whole = learnopt.solve(VARIANTS[name], iterations=300).objective
    use_small_cells(monkeypatch)
    assert learnopt.solve(VARIANTS[name], iterations=300).objective < 1.02 * whole


def test_further_sweeps_shorten_the_tour_and_the_clock_does_not_change_it(monkeypatch):
    use_small_cells(monkeypatch)
    monkeypatch.setattr(sweeps, "_MOST_ITERATIONS_A_CITY", 0.05)
    one, several = (learnopt.solve(PLANE, iterations=count, threads=2) for count in (60, 240))
    assert several.objective < one.objective
    monkeypatch.setattr("learnopt.core.budget.SLICE_SECONDS", 1e-5)
    assert learnopt.solve(PLANE, iterations=240, threads=2).solution == several.solution


@pytest.mark.parametrize("name", ["plane", "path", "fixed"])
def test_a_budget_that_has_ended_gives_the_first_tour(name, monkeypatch):
    use_small_cells(monkeypatch)
    stop = threading.Event()
    stop.set()
    answer = method.search(VARIANTS[name], Job(budget=Budget(stop=stop)))
    assert VARIANTS[name].evaluate(answer.solution) < 60


def test_progress_is_reported_between_regions(monkeypatch):
    use_small_cells(monkeypatch)
    monkeypatch.setattr(method, "_REPORT_SECONDS", 0)
    reports = []
    answer = method.search(PLANE, Job(budget=Budget(progress=lambda *r: reports.append(r))))
    assert all(0 < share <= 1 for share, _ in reports)
    assert reports[0][1] > PLANE.evaluate(answer.solution)
