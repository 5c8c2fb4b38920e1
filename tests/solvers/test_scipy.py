import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import learnopt


@pytest.mark.parametrize("kinds", [1, 2, 4], ids=["lp", "integers", "semi-continuous"])
def test_random_programs_get_scipys_answer(kinds):
    statuses = set()
    for seed in range(15):
        rng = np.random.default_rng(seed)
        c, matrix = rng.integers(-5, 6, 4), rng.integers(-3, 4, (3, 4))
        arguments = {
            "integrality": rng.integers(0, kinds, 4),
            "bounds": Bounds(rng.integers(0, 3, 4), 5),
            "constraints": [(matrix[:2], -3, [4, 6]), LinearConstraint(matrix[2], ub=2)],
        }
        ours, theirs = learnopt.milp(c, **arguments), milp(c, **arguments)
        assert (ours.status, ours.success) == (theirs.status, theirs.success)
        end = ":" if ours.result.method == "highs" else " ("
        assert ours.message.split(end)[0] == theirs.message.split(end)[0]
        assert ours.keys() >= theirs.keys()
        if theirs.success:
            assert ours.fun == pytest.approx(theirs.fun, abs=1e-4) == c @ ours.x
        statuses.add(ours.status)
    assert 0 in statuses


def test_it_takes_the_keywords_of_solve_and_scipys_options(tmp_path, capfd):
    arguments = {"integrality": 1, "constraints": ([[2, 3]], 0, 7), "options": {"disp": True}}
    found = learnopt.milp([-2, -4], **arguments, method="scip", record=tmp_path)
    assert (found.fun, found.mip_gap, found.result.method) == (-8, 0, "scip")
    assert "SCIP Status" in capfd.readouterr().out
    assert learnopt.solve(next(tmp_path.glob("*.mps"))).objective == -8
    assert learnopt.milp([-1]).status == 3


@pytest.mark.parametrize("wrong", [{"integrality": 7}, {"bounds": 3}, {"constraints": ([1], 0, 1)}])
def test_bad_arguments_raise_scipys_error(wrong):
    with pytest.raises(ValueError, match="must") as theirs:
        milp([1, 2], **wrong)
    with pytest.raises(ValueError, match="must") as ours:
        learnopt.milp([1, 2], **wrong)
    assert str(ours.value) == str(theirs.value)
