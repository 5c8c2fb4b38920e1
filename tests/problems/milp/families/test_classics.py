"""The classic families, each against a search that knows the problem and not its rows."""

from itertools import permutations, product

import numpy as np
import pytest

import learnopt
from learnopt.problems.milp.generator import CLASSIC_SIZES, GENERAL_SIZES, UNSEEN_SIZES, generate


def made(family, size, seed=0):
    return generate(family, size, np.random.default_rng(seed))


def costs_of(instance):
    return dict(zip(instance.linear_part.names, instance.linear_part.costs, strict=True))


def members_of(instance, prefix):
    """The names and coefficients in each row whose name starts so."""
    program = instance.linear_part
    rows = map(program.row, range(len(program.row_names)))
    return [
        {program.names[column]: value for column, value in zip(r.columns, r.values, strict=True)}
        for r in rows
        if r.name.startswith(prefix)
    ]


@pytest.mark.parametrize("family", [*CLASSIC_SIZES, *UNSEEN_SIZES])
@pytest.mark.parametrize("size", [1, 2, 4])
def test_every_size_has_an_optimum(family, size):
    assert learnopt.solve(made(family, size, seed=size)).status == "optimal"


def test_the_general_model_never_learns_from_the_families_that_measure_it():
    assert len(GENERAL_SIZES) >= 10
    assert not GENERAL_SIZES.keys() & UNSEEN_SIZES.keys()


def test_mtz_gives_the_shortest_tour():
    instance = made("mtz", 6)
    costs = costs_of(instance)
    tours = (zip((0, *order), (*order, 0), strict=True) for order in permutations(range(1, 7)))
    shortest = min(sum(costs[f"leg({a},{b})"] for a, b in legs) for legs in tours)
    assert learnopt.solve(instance).objective == pytest.approx(shortest)


def test_maxcut_gives_the_heaviest_cut():
    instance = made("maxcut", 7)
    costs = costs_of(instance)
    edges = [sorted(row) for row in members_of(instance, "one_in")]
    names = [f"side({vertex})" for vertex in range(8)]
    splits = (dict(zip(names, sides, strict=True)) for sides in product((0, 1), repeat=8))
    best = min(sum(costs[cut] for cut, a, b in edges if side[a] != side[b]) for side in splits)
    assert learnopt.solve(instance).objective == pytest.approx(best)


def test_maxsat_breaks_the_lightest_clauses():
    instance = made("maxsat", 7)
    costs = costs_of(instance)
    clauses = [sorted(row.items()) for row in members_of(instance, "clause")]

    def broken(signs):
        truths = {f"true({place})": sign for place, sign in enumerate(signs)}
        return sum(
            costs[name]
            for (name, _), *literals in clauses
            if all(truths[truth] != sign for truth, sign in literals)
        )

    best = min(map(broken, product((-1, 1), repeat=7)))
    assert learnopt.solve(instance).objective == pytest.approx(best)
    assert best > 0


def test_no_machine_of_the_job_shop_does_two_jobs_at_once():
    minutes = np.random.default_rng(0).integers(1, 100, (4, 6))
    result = learnopt.solve(made("jobshop", 4))
    names = [f"start({job},{machine})" for job, machine in np.ndindex(minutes.shape)]
    starts = np.reshape([result.solution.get(name, 0) for name in names], minutes.shape)
    for begins, lengths in [
        *zip(starts, minutes, strict=True),
        *zip(starts.T, minutes.T, strict=True),
    ]:
        order = begins.argsort()
        assert ((begins + lengths)[order][:-1] <= begins[order][1:] + 1e-4).all()
    assert result.objective == pytest.approx((starts + minutes).max())
