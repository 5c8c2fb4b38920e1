"""Programs on which SCIP's tolerances give a wrong answer, or none."""

import pyscipopt
import pytest

import learnopt
from learnopt import MILP, InputError
from learnopt.problems.milp.formats.read import parse_program


def program(text):
    return parse_program(text.replace("; ", "\n") + "\nEnd\n", "lp")


def budget(limit):
    rows = f"c: spend - 2 extra <= {limit}; Bounds; {limit} <= spend <= {limit + 20}"
    return f"Max; spend; ST; {rows}; Binary; extra"


@pytest.mark.parametrize(
    ("text", "optimum"),
    [
        (budget(49_999_980), 49_999_982),
        (budget(49_999_999_980), 49_999_999_982),
        ("Max; a + b; ST; 50000001 a + 50000001 b <= 100000000; Binary; a b", 1),
        ("Min; 1000 y + x; ST; x - 1e9 y <= 0; x + z >= 5; z <= 4; Binary; y", 1001),
        ("Max; x; ST; 1e-10 x <= 2; Bounds; x <= 1e12", 2e10),
        ("Max; x; ST; 0.0000000001 x + y <= 2; Bounds; x <= 1e12", 2e10),
        ("Min; x; ST; 1E-8 x >= 3E-8; General; x", 3),
        ("Max; x; ST; 1e-12 x = 5e-12; Bounds; x <= 9", 5),
        ("Max; x + y; ST; x + 1e-17 y <= 2; y <= 3", 5),
        ("Max; 3e-10 x + 2e-10 y; ST; x + y <= 4e9; Bounds; x <= 3e9; General; x y", 1.1),
        ("Max; z + 1e-10 x + 4; ST; x + z <= 1e10; Bounds; z <= 1", 6 - 1e-10),
        ("Min; 2e-12 x + 1e-12 y; ST; x + y >= 3; General; x y", 3e-12),
    ],
)
@pytest.mark.parametrize("method", ["scip", "highs"])
def test_the_optimum_holds_in_the_users_numbers(text, optimum, method, capfd):
    result = learnopt.solve(program(text), method=method)
    assert (result.status, result.objective) == ("optimal", pytest.approx(optimum, 1e-12, 0))
    assert result.bound == pytest.approx(optimum, 1e-8, 0)
    assert capfd.readouterr().out == ""


def test_a_solution_that_holds_only_within_tolerance_is_none():
    text = "Min; a; ST; 50000000 a + 50000000 b >= 100000020; Binary; a b"
    assert learnopt.solve(program(text)).status == "infeasible"
    with pytest.raises(AssertionError):
        program(text).evaluate({"a": 1, "b": 1})


def test_coefficients_that_no_scale_suits_are_refused():
    with pytest.raises(InputError, match="row 'c' run from 1e-10 to 1e"):
        learnopt.solve(program("Max; x; ST; c: 1e-10 x + 1e8 y <= 2; Bounds; x <= 1e12"))


def test_an_unbounded_program_that_scip_never_finishes():
    rows = (
        "2 a - b + 4 c - d - 2 e = 4; -3 a + 3 c - 5 d >= 6; -3 a + 3 c - 5 d <= 10.5; "
        "-2 a + 5 c + d - 3 e <= 5.5; Bounds; b <= 9.5; 2.5 <= c <= 8; d free; Gen; a e; Semi; c"
    )
    result = learnopt.solve(program(f"Min; -2 a - b + 9 c + 7 d - 6 e; ST; {rows}"), time_limit=20)
    assert (result.status, result.effort.finished) == ("unbounded", True)


def test_an_unbounded_relaxation_alone_proves_nothing():
    text = "Max; x + z; ST; x - y <= 3; z <= 1; w + v >= 1; w - v >= 0; SOS; s: S1:: y:1 w:2"
    result = learnopt.solve(program(text), set={"presolving/emphasis": "off"})
    assert (result.status, result.objective) == ("optimal", 4)


def test_a_knapsack_constraint_holds_in_the_users_numbers():
    model = pyscipopt.Model()
    a, b = model.addVar("a", "B", obj=-1), model.addVar("b", "B", obj=-2)
    model.addConsKnapsack([a, b], [50_000_001, 50_000_002], 100_000_000)
    assert learnopt.solve(MILP.from_scip(model)).solution == {"b": 1}
