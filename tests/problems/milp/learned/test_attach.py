import csv
import itertools
from dataclasses import replace

import numpy as np
import pyscipopt
import pytest

import learnopt
from learnopt.api.generate import generate
from learnopt.backends.scip.files import load
from learnopt.backends.scip.library import strong_branching_lps
from learnopt.backends.scip.parameters import LEAN, defaults
from learnopt.backends.scip.plugins import has_plugins
from learnopt.core.errors import InputError
from learnopt.core.model import shipped_names
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.learned.profile import with_profile
from learnopt.problems.milp.learned.tunable import as_set_file, is_tunable
from learnopt.problems.milp.training.tuning.parameter_space import (
    DEFAULT,
    INITIAL_DESIGN,
    SPACES,
    settings_for,
)

SHIPPED = [name for name in shipped_names() if learnopt.load_model(name).problem == "milp"]
QUICK_FILES = ["egout", "flugpl", "lseu", "gt2", "gas11", "infeasible-mip0", "stein27_inf"]


def users_model(instance):
    scip = pyscipopt.Model()
    scip.hideOutput()
    load(scip, instance.text, "mps")
    return scip


def best_by_brute_force(rows):
    points = np.array(list(itertools.product((0, 1), repeat=len(rows.costs))))
    return (points @ rows.costs)[(points @ rows.matrix.T <= rows.limits).all(axis=1)].max()


@pytest.mark.parametrize("name", ["wild", *SHIPPED])
def test_no_model_changes_the_optimum(name, packing_rows, wild_model):
    rows = packing_rows(len(name), 4, 14)
    model = wild_model if name == "wild" else with_profile(learnopt.load_model(name), None)
    result = learnopt.solve(rows.as_instance("a"), model=model, set={"heuristics/emphasis": "off"})
    assert (result.status, result.objective) == (
        "optimal",
        pytest.approx(best_by_brute_force(rows)),
    )


@pytest.mark.parametrize("name", QUICK_FILES)
def test_public_programs_keep_their_answers(name, data, wild_model):
    folder = data / "milp/miplib3"
    [listed] = (
        row for row in csv.DictReader((folder / "optima.csv").open()) if row["name"] == name
    )
    [path] = folder.glob(f"{name}.*")
    for model in ("milp", wild_model) if name != "gt2" else ("milp",):
        result = learnopt.solve(path, model=model)
        assert result.status == listed["status"]
        if listed["optimum"]:
            assert result.objective == pytest.approx(float(listed["optimum"]))


def test_attach_steers_a_users_model_and_keeps_their_parameters(packing, random_policy):
    settings = {"conflict/enable": False, "separating/maxroundsroot": 1}
    plain, steered = users_model(packing(0, 5, 25)), users_model(packing(0, 5, 25))
    steered.setParam("separating/maxroundsroot", 2)
    model_of([random_policy("branch")], settings).attach(steered)
    for scip in (plain, steered):
        scip.optimize()
    assert steered.getObjVal() == pytest.approx(plain.getObjVal())
    assert strong_branching_lps(steered) == 0 < strong_branching_lps(plain)
    assert [steered.getParam(name) for name in settings] == [False, 2]


def test_attach_leaves_alone_what_it_is_told_to_keep(packing):
    settings, scip = {"conflict/enable": False, "separating/maxrounds": 1}, users_model(packing(0))
    with pytest.raises(InputError, match="no parameter 'conflict'"):
        model_of([], settings).attach(scip, keep=["conflict"])
    model_of([], settings).attach(scip, keep=["conflict/enable"])
    assert [scip.getParam(name) for name in settings] == [True, 1]


def test_a_model_can_be_changed_and_solved_again(packing, wild_model):
    objectives = []
    for attached in (False, True):
        scip = users_model(packing(1, 5, 22))
        if attached:
            wild_model.attach(scip)
        scip.optimize()
        scip.freeTransform()
        scip.addCons(pyscipopt.quicksum(scip.getVars()[:9]) <= 2)
        scip.optimize()
        objectives.append(scip.getObjVal())
    assert objectives[0] == pytest.approx(objectives[1])


@pytest.mark.parametrize("handover", [{"handover_depth": 2}, {"handover_nodes": 3}])
def test_scips_own_rule_takes_over(handover, packing, random_policy):
    def strong_lps(**scorer_config):
        model = model_of([random_policy("branch", **scorer_config)])
        return learnopt.solve(
            packing(0, 5, 25), model=model, set=dict(LEAN)
        ).effort.strong_branching_lps

    assert strong_lps() == 0 < strong_lps(**handover)


def test_attach_says_what_is_wrong(packing, wild_model):
    scip = users_model(packing(0))
    with pytest.raises(InputError, match="for tsp"):
        learnopt.load_model("guide").attach(scip)
    with pytest.raises(InputError, match="takes a pyscipopt"):
        wild_model.attach("model.mps")
    wild_model.attach(scip)
    with pytest.raises(InputError, match="already has"):
        wild_model.attach(scip)
    scip.optimize()
    with pytest.raises(InputError, match="before optimize"):
        wild_model.attach(scip)


@pytest.mark.parametrize(
    "name",
    [
        "limits/gap",
        "numerics/feastol",
        "visual/vbcfilename",
        "misc/exactsolve",
        "heuristics/emphasis",
    ],
)
def test_a_model_may_set_only_tuned_parameters(name, packing):
    with pytest.raises(InputError, match="no model may set"):
        learnopt.solve(packing(0), model=model_of([], {name: 0.5}))


@pytest.mark.parametrize(
    "decisions",
    [
        None,
        {"dive": {"width": 16}},
        {"branch": {"width": 2**40}},
        {"branch": {"width": 32}},
        {"node": 3},
    ],
)
def test_a_damaged_model_is_refused(decisions, packing, wild_model):
    model = replace(wild_model, architecture={"kind": "scip", "decisions": decisions})
    with pytest.raises(InputError, match="damaged"):
        learnopt.solve(packing(0), model=model)


def test_every_parameter_changes_something_and_only_what_a_model_may_set():
    for parameter, levels in SPACES["scip"].items():
        for level in list(levels)[1:]:
            settings = settings_for({**DEFAULT, parameter: level})
            assert settings, (parameter, level)
            assert [name for name in settings if not is_tunable(name)] == []
    assert settings_for(DEFAULT) == {}


def test_nothing_tunable_is_a_tolerance_a_limit_or_a_file():
    tunable = [name for name in defaults() if is_tunable(name)]
    assert len(tunable) > 100
    assert not [
        name for name in tunable if name.startswith(("limits", "numerics", "visual", "write"))
    ]
    assert not [name for name in tunable if any(word in name for word in ("tol", "file", "gap"))]


def test_scip_reads_the_set_file_back(tmp_path):
    settings = settings_for({**INITIAL_DESIGN[0], "child": "up", "nodes": "plunging"})
    (tmp_path / "a.set").write_text(as_set_file(settings))
    scip = pyscipopt.Model()
    scip.readParams(str(tmp_path / "a.set"))
    assert {n: v for n, v in scip.getParams().items() if v != defaults()[n]} == settings


@pytest.mark.parametrize("family", ["setcover", "indset"])
def test_attach_leaves_out_a_model_of_another_family(family, caplog):
    scip = users_model(next(generate(family, 100)))
    learnopt.load_model("setcover").attach(scip)
    unlike = family != "setcover"
    assert ("unlike" in caplog.text, has_plugins(scip)) == (unlike, not unlike)
