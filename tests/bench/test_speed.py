import json
from dataclasses import replace

import pytest

from learnopt import read
from learnopt.bench.contenders import line_up
from learnopt.bench.speed import disagreements, speed_standings
from learnopt.core.model import Model
from learnopt.core.result import Result, SolveStats
from learnopt.problems.milp.peers.scip_presets import warm_up_program

PROGRAM = warm_up_program()
PAIR = line_up("milp", {}, None)


def result(status="optimal", objective=5, bound=5, effort=None):
    figures = status, objective, bound, None, None, 0
    return Result(PROGRAM.name, "milp", "scip", None, *figures, effort=effort)


def test_each_peer_branches_in_its_own_way(cli, tmp_path):
    (tmp_path / "a.mps").write_bytes(PROGRAM.text)
    peers = "--against", "scip,pscost,random,strong,lean,lean-pscost,lean-pscost-cuts"
    status, out, _ = cli("bench", tmp_path, *peers, "--gap", 0.03, "--json")
    rows = {row["solver"]: row for row in map(json.loads, out.splitlines())}
    assert (status, sum(row["wins"] for row in rows.values())) == (0, 1)
    assert rows["learnopt"]["nodes"] == rows["scip"]["nodes"]
    assert len({rows[name]["nodes"] for name in ("scip", "pscost", "random", "strong")}) == 4
    lps = {name for name, row in rows.items() if row["strong_branching_lps"]}
    assert lps == {"learnopt", "scip", "strong", "lean"}


def test_a_wrong_optimum_fails_the_run(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.lp").write_text("Maximize\n x\nSubject To\n x <= 4\nEnd\n")
    (tmp_path / "optima.csv").write_text("name,optimum\na,5\nb,\n")
    status, out, err = cli("bench", tmp_path)
    assert (status, err.count("DISAGREE on a:"), err.count("DISAGREE")) == (1, 1, 1)
    assert "speed-up" in out


def test_time_outs_count_at_the_limit_and_not_in_the_nodes():
    runs = [
        [
            result(effort=SolveStats(1, 1, True, 50, 0, 1)),
            result(effort=SolveStats(3, 3, True, 9, 0, 1)),
        ],
        [
            result(effort=SolveStats(7, 7, True, 99, 0, 2)),
            result(effort=SolveStats(2, 15, False, 1, 0, 9)),
        ],
    ]
    ours, theirs = speed_standings([PROGRAM], runs, PAIR)
    assert (ours.wins, ours.solved, theirs.solved) == (2, 2, 1)
    figures = ours.seconds, theirs.seconds, theirs.speedup.ratio, theirs.nodes, theirs.integral
    assert figures == pytest.approx((3, 7, 7 / 3, 9, 5))
    assert theirs.worst == pytest.approx(15 / 7)


@pytest.mark.parametrize(("sense", "worse"), [("Minimize", 104), ("Maximize", 96)])
def test_the_excess_is_over_the_best_objective_and_hides_no_missing_solution(
    tmp_path, sense, worse
):
    (tmp_path / "a.lp").write_text(f"{sense}\n x\nSubject To\n x <= 4\nEnd\n")
    programs = [replace(read(tmp_path / "a.lp"), name=PROGRAM.name)]
    effort = SolveStats(1, 1, True, 1, 0, 1)
    runs = [[result("feasible", x, effort=effort) for x in (100, other)] for other in (100, worse)]
    ours, theirs = speed_standings(programs, runs, PAIR)
    assert (ours.worst_excess, theirs.excess, theirs.worst_excess) == pytest.approx((0, 2, 4))
    runs[0][1] = result("unknown", None, effort=effort)
    assert speed_standings(programs, runs, PAIR)[1].excess is None


def test_of_the_peers_only_predict_gets_the_model():
    _, highs, predict = line_up("milp", {"model": "setcover"}, ["highs", "predict"])
    assert (highs.options.model, predict.options.model) == (None, "setcover")


@pytest.mark.parametrize(
    ("other", "conflict"),
    [
        (result(), False),
        (result("feasible", 4, 6), False),
        (result("unknown", None, None), False),
        (result("optimal", 4, 4), True),
        (result("feasible", 6, 7), True),
        (result("infeasible", None, None), True),
        (result("unbounded", None, None), True),
    ],
)
def test_what_contradicts_a_maximum(other, conflict):
    assert any(disagreements([PROGRAM], [[result(), other]], PAIR, {})) == conflict


def test_learning_off_keeps_the_models_settings():
    architecture = {"kind": "scip", "decisions": {"branch": {}}}
    model = Model("mine", "milp", architecture, {}, settings={"presolving/maxrestarts": 0})
    _, plain, off = line_up("milp", {"model": model, "gap": 0.1}, None)
    assert (plain.name, plain.options.model, plain.options.gap) == ("scip", None, 0.1)
    assert off.options.model.settings == model.settings
    assert off.options.model.architecture["decisions"] == {}
    assert len(line_up("milp", {"model": replace(model, settings={})}, None)) == 2
