from pathlib import Path

import highspy
import pytest

import learnopt

FAULTS = Path(__file__).parents[1] / "formats/faults"


def test_a_model_that_was_built_row_by_row():
    highs = highspy.Highs()
    highs.silent()
    x, y = highs.addIntegral(ub=3, name="x"), highs.addVariable(lb=2, ub=5)
    highs.changeColIntegrality(1, highspy.HighsVarType.kSemiContinuous)
    highs.addConstr(x + y <= 4.5)
    highs.setObjective(3 * x + y + 7, highspy.ObjSense.kMaximize)
    result = learnopt.solve(highs)
    assert (result.objective, result.solution) == (16, {"x": 3})
    highs.changeRowBounds(0, 0, 5.5)
    assert learnopt.solve(highs).solution == {"x": 3, "c1": 2.5}
    highs.setOptionValue("objective_bound", 3.0)
    with pytest.raises(learnopt.InputError, match="objective_bound"):
        learnopt.solve(highs)


@pytest.mark.parametrize("name", ["miqp-gap.lp", "pulp3-maximise.mps", "tolerance.lp"])
def test_a_model_that_highs_read_is_the_files_program(name, tmp_path):
    instance = learnopt.read(FAULTS / name)
    (tmp_path / "a.mps").write_bytes(instance.text)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(tmp_path / "a.mps"))
    assert learnopt.solve(highs).objective == learnopt.solve(instance).objective


def test_another_tools_model_is_told_to_write_a_file():
    with pytest.raises(learnopt.InputError, match="write an MPS file"):
        learnopt.solve(object())
