"""Two threads on one instance, and the peers of other solvers."""

import threading

import pytest

import learnopt
from learnopt import InputError
from learnopt.api.generate import generate
from learnopt.api.task import Task
from learnopt.backends.interface import Request
from learnopt.core.budget import Budget
from learnopt.parallel import Crashed
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.solve import portfolio

EASY, HARD = next(generate("auction", 15)), next(generate("setcover", 1000))
SOS = parse_program("Max\n x + 2 y + z\nST\n x + y + z <= 4\nSOS\n s: S1:: x:1 y:2\nEnd\n", "lp")


@pytest.mark.parametrize(
    ("instance", "method", "backends"),
    [
        (EASY, None, ["highs", "scip"]),
        (EASY, "highs", ["highs", "highs"]),
        (SOS, None, ["scip", "scip"]),
    ],
)
def test_two_configurations_give_the_optimum(instance, method, backends, monkeypatch):
    requests, solve, both = [], portfolio.solve_once, threading.Barrier(2)

    def watched(instance, request, budget):
        requests.append(request)
        both.wait(10)
        return solve(instance, request, budget)

    monkeypatch.setattr(portfolio, "solve_once", watched)
    result = learnopt.solve(instance, method=method, threads=2)
    assert result.status == "optimal"
    assert result.objective == pytest.approx(learnopt.solve(instance).objective)
    assert sorted(request.backend for request in requests) == backends
    assert requests[0].incumbent is requests[1].incumbent is not None


def test_the_first_to_finish_stops_the_other():
    solved = portfolio.solve_together(HARD, [Request("highs"), Request(gap=1e6)], Budget())
    assert (solved.backend, solved.stopped_by) == ("scip", "gap")


def test_one_side_may_give_up(monkeypatch):
    solve = portfolio.solve_once

    def fragile(instance, request, budget):
        if request.backend == "scip":
            raise Crashed("SCIP gave up")
        return solve(instance, request, budget)

    monkeypatch.setattr(portfolio, "solve_once", fragile)
    assert learnopt.solve(EASY, threads=2).method == "highs"
    assert "SCIP gave up" in learnopt.solve(EASY, method="scip", threads=2).reason


def test_an_interrupt_stops_both():
    stop = threading.Event()
    first = Request(progress=lambda best, bound: best and bound and stop.set())
    solved = portfolio.solve_together(HARD, [first, Request("highs")], Budget(stop=stop))
    assert (solved.status, solved.stopped_by) == ("feasible", "interrupt")
    assert solved.bound < solved.objective


def test_cp_sat_and_highs_agree_in_one_process():
    def solve(instance, method):
        return Task(instance, {"method": method}, peers=True).run(threading.Event())

    text = (
        "Max\n 1.5 x + y + 2\nST\n 0.3 x + 0.25 y <= 1.4\nBounds\n x <= 3\n y <= 9\nGen\n x y\nEnd"
    )
    for instance in (EASY, parse_program(text, "lp")):
        results = [solve(instance, method) for method in ("highs", "cpsat", "highs")]
        assert {(result.status, round(result.objective, 5)) for result in results} == {
            ("optimal", round(solve(instance, "scip").objective, 5))
        }
    with pytest.raises(InputError, match="only integers with bounds, and 'x1'"):
        solve(next(generate("facility", 3)), "cpsat")
