"""Programs on which branching never ends, solved with no limit."""

import pytest

import learnopt
from learnopt.backends.interface import Request
from learnopt.core.budget import Budget
from learnopt.problems.milp.solve import watchdog
from learnopt.problems.milp.solve.checked import solve_program

# The rows add up to 4, and every coefficient of their sum is a multiple of 3.
NO_SOLUTION = """min
 obj: a
st
 r: -9 a - 9 b + d + 5 e = 1
 s: 12 a + 15 b - 9 c - 10 d - 2 e = 3
general
 a b c d e
end
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "FIRST_WAIT_SECONDS", 0.3)

    def program(text=NO_SOLUTION):
        (tmp_path / "p.lp").write_text(text)
        return learnopt.read(tmp_path / "p.lp")

    return program


def test_the_other_back_end_is_asked(program):
    result = learnopt.solve(program())
    assert (result.status, result.method) == ("infeasible", "highs")


def test_a_back_end_that_was_named_gives_up(program):
    result = learnopt.solve(program(), method="scip")
    assert (result.status, result.stopped_by, result.interrupted) == ("unknown", "limit", False)
    assert result.reason.endswith("give a --time-limit to search for longer.")


@pytest.mark.parametrize("limit", [{"time_limit": 1}, {"set": {"limits/time": 1}}])
def test_a_users_own_limit_is_kept(program, limit):
    assert learnopt.solve(program(), method="scip", **limit).stopped_by == "time"


@pytest.mark.parametrize(
    ("rows", "unbounded"),
    [("", True), (" t: a + b + c <= 1000\n", False), (" t: a + d >= 2\n", True)],
)
def test_rows_can_bound_the_integers(program, rows, unbounded):
    instance = program(NO_SOLUTION.replace("general", f"{rows}general"))
    assert watchdog._has_unbounded_integers(instance, Budget()) is unbounded


def test_progress_and_ctrl_c_pass_through(program):
    budget = Budget(progress=lambda *_: budget.stop.set())
    instance = program()
    solved = watchdog.unless_endless(
        instance, Request(), budget, lambda request, own: solve_program(instance, request, own)
    )
    assert (solved.status, solved.stopped_by, solved.endless) == ("unknown", "interrupt", False)
