"""Longer searches, which breed several plans."""

import numpy as np
import pytest
from fleets import breeds_soundly

from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.engine.population import evolve
from learnopt.problems.vrp.engine.search import search_plan
from learnopt.problems.vrp.generator import generate


def day(size, shape="uniform"):
    return generate(size, np.random.default_rng(4), shape)


def cost(instance, plan):
    checked = check_plan(instance, plan)
    assert (checked.violations, checked.missing) == ([], [])
    return checked.objective


@pytest.fixture
def breedings(monkeypatch):
    """For each population: the costs of its first members, and that of its best at the end."""
    found, bred = [], evolve.bred

    def recorded(annealer, plans, *rest):
        best = bred(annealer, plans, *rest)
        found.append(([plan.cost for plan in plans], best.cost))
        return best

    monkeypatch.setattr(evolve, "bred", recorded)
    return found


@pytest.mark.parametrize("shape", ["uniform", "roads"])
@pytest.mark.parametrize("threads", [1, 2])
def test_children_beat_every_first_member_and_a_seed_gives_one_plan(
    shape, threads, breedings, monkeypatch
):
    monkeypatch.setattr(evolve, "_population_size", lambda *_: 6)
    instance = day(150, shape)
    first, again = (
        search_plan(instance, Budget(), iterations=40_000, threads=threads) for _ in range(2)
    )
    members, best = breedings[0]
    assert first == again
    assert len(members) == 6
    assert cost(instance, first.plan) == pytest.approx(best)
    assert best < 0.999 * min(members)


@pytest.mark.parametrize(("for_each_stop", "members"), [(300, []), (2500, [6])])
def test_only_a_long_search_has_a_population(for_each_stop, members, breedings):
    search_plan(day(60), Budget(), iterations=60 * for_each_stop)
    assert [len(costs) for costs, _ in breedings] == members


def test_an_interrupted_population_gives_its_best_member(monkeypatch, breedings):
    instance, budget, bred = day(60), Budget(), evolve.bred

    def interrupted(*arguments):
        budget.stop.set()
        return bred(*arguments)

    monkeypatch.setattr(evolve, "bred", interrupted)
    plan = search_plan(instance, budget, iterations=150_000).plan
    assert cost(instance, plan) == pytest.approx(min(breedings[0][0]))


def test_children_keep_every_mix_of_rules(breedings):
    assert all(map(breeds_soundly, range(80)))
    assert sum(best < min(costs) - 1e-6 for costs, best in breedings) >= 5
