"""Programs on which branching never ends, solved with no limit."""

import pytest

import learnopt
from learnopt.backends.interface import Request
from learnopt.core.budget import Budget
from learnopt.problems.milp.solve import watchdog
from learnopt.problems.milp.solve.retries import solve_program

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
    assert watchdog.has_unbounded_integers(instance, Budget()) is unbounded


def test_progress_and_ctrl_c_pass_through(program):
    budget = Budget(progress=lambda *_: budget.stop.set())
    solved = solve_program(program(), Request(), budget)
    assert (solved.status, solved.stopped_by, solved.given_up) == ("unknown", "interrupt", False)


@pytest.mark.parametrize(
    ("bound_at", "stalls_at"),
    [
        (lambda seconds: min(90 + seconds, 91), 5),
        (lambda seconds: min(90 + seconds, 96), 9),
        (lambda seconds: min(90 + seconds, 100), None),
        (lambda seconds: 90 + seconds / 10, 5),
        (lambda seconds: None, None),
    ],
    ids=["stuck-early", "stuck-later", "steady", "too-slow", "still-in-the-root-lp"],
)
def test_a_proof_stalls_if_its_pace_would_not_end_it_in_a_usual_solves_time(bound_at, stalls_at):
    is_stalled = watchdog.StalledProof(Request("highs", {"mip_rel_gap": 0.01}), usual_seconds=10)
    times = (seconds for seconds in range(30) if is_stalled(seconds, 100, bound_at(seconds)))
    assert next(times, None) == stalls_at
