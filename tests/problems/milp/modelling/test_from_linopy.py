import os

import numpy as np
import pandas as pd
import pytest

import learnopt

linopy = pytest.importorskip("linopy")
HOURS = pd.date_range("2026-01-05", periods=3, freq="h", name="hour")
UNITS = pd.Index(["gas", "wood"], name="unit")


def random_model(seed):
    rng = np.random.default_rng(seed)

    def table(low, high):
        return pd.DataFrame(rng.uniform(low, high, (2, 3)), UNITS, HOURS)

    model = linopy.Model()
    scaling = 10.0 ** (seed % 3 - 1)
    heat = model.add_variables(0, table(5, 9), name="heat", mask=table(0, 1) < 0.9, scaling=scaling)
    on = model.add_variables(0, 1, coords=[UNITS, HOURS], name="on", integer=bool(seed % 2))
    spare = model.add_variables(0, 4, name="spare")
    model.add_constraints(heat.fillna(0) <= table(6, 12) * on, name="most")
    demand = pd.Series(rng.uniform(3, 12, 3), HOURS)
    model.add_constraints(heat.sum("unit") + spare >= demand, name="demand", scaling=scaling)
    cost = (table(1, 3) * heat).sum() + (table(2, 6) * on).sum() + 30 * spare
    maximise = seed % 4 > 1
    model.add_objective(-cost if maximise else cost, sense="max" if maximise else "min")
    return model


@pytest.mark.parametrize("seed", range(int(os.environ.get("LEARNOPT_TEST_MODELS", 6))))
def test_the_model_is_filled_as_by_its_own_solve(seed):
    ours, theirs = random_model(seed), random_model(seed)
    result = learnopt.solve(ours)
    theirs.solve("highs", io_api="direct", output_flag=False, mip_rel_gap=0)
    assert (ours.status, ours.termination_condition) == (
        theirs.status,
        theirs.termination_condition,
    )
    if theirs.status != "ok":
        return
    assert result.objective == ours.objective.value == pytest.approx(theirs.objective.value)
    np.testing.assert_allclose(ours.solution["heat"], theirs.solution["heat"], atol=1e-5)
    if seed % 2 == 0:
        np.testing.assert_allclose(ours.dual["demand"], theirs.dual["demand"], atol=1e-5)


def test_a_record_has_the_coordinates_in_its_names(tmp_path):
    result = learnopt.solve(random_model(1), record=tmp_path)
    [path] = tmp_path.glob("*.mps")
    assert "on[wood,2026-01-05_02:00:00]" in learnopt.read(path).linear_part.names
    assert learnopt.check(path, path.with_suffix(".sol")) == (result.objective, [])


@pytest.mark.filterwarnings("ignore:The coordinates of SOS")
def test_sets_indicators_semi_continuous_variables_and_squares():
    model = linopy.Model()
    x = model.add_variables(0, 2, coords=[pd.Index([3, 1, 2], name="point")], name="x")
    batch = model.add_variables(5, 9, name="batch", semi_continuous=True)
    on = model.add_variables(name="on", binary=True)
    y = model.add_variables(0, 9, name="y", integer=True)
    model.add_sos_constraints(x, sos_type=2, sos_dim="point")
    model.add_indicator_constraints(on, 1, y <= 1)
    model.add_constraints(batch <= 4)
    gains = pd.Series([5, 4, 1], x.indexes["point"])
    model.add_objective(y * y - 6 * y - 5 * on - batch - (gains * x).sum())
    assert learnopt.solve(model).objective == pytest.approx(1 - 6 - 5 - 18)
    assert model.solution["x"].values.tolist() == [2, 2, 0]


def test_an_infeasible_model_keeps_no_earlier_solution():
    model = random_model(1)
    learnopt.solve(model)
    model.add_constraints(model["spare"] >= 5)
    learnopt.solve(model)
    assert (model.status, model.termination_condition) == ("warning", "infeasible")
    assert "solution" not in model["spare"].data
