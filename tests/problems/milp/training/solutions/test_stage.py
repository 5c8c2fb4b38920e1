"""The solves and predictions are real. The seconds of full solves are made up."""

import signal
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
import torch

import learnopt
from learnopt.backends.highs.relaxation import solve_relaxation
from learnopt.learn.loop.weights import weights_of
from learnopt.learn.policy.observations import Batch
from learnopt.parallel import open_executor
from learnopt.problems.milp.generator import generate
from learnopt.problems.milp.prediction.fixing import Prediction
from learnopt.problems.milp.prediction.graph import GraphPredictor
from learnopt.problems.milp.prediction.history import History
from learnopt.problems.milp.prediction.learned import LearnedSolution
from learnopt.problems.milp.solve import method
from learnopt.problems.milp.training.auto import budget_allocation, evaluator, pipeline
from learnopt.problems.milp.training.corpus import corpus_of
from learnopt.problems.milp.training.solutions import graph_training, labels, stage
from learnopt.problems.milp.training.tuning import racing


@pytest.fixture(autouse=True)
def _inline(tmp_path, monkeypatch, whole_core):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pipeline, "open_executor", lambda *_: open_executor(0))
    monkeypatch.setattr(racing, "MOST_ROUNDS", 1)
    monkeypatch.setattr(Prediction, "is_within", lambda *_: False)
    monkeypatch.setattr(evaluator, "MOST_INSTANCES", 4)
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", 10**9)
    monkeypatch.setattr("learnopt.learn.loop.folder.Log.plot", lambda self: None)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    for seed in range(12):
        day = generate("lotsizing", 1, np.random.default_rng(seed))
        (tmp_path / f"mine/day{seed}.mps").write_bytes(day.text)
    return tmp_path / "mine"


def charge(monkeypatch, with_start, on_solve=lambda *_: None):
    """A full solve costs 1 s, or `with_start` if it has one."""
    real = method.solve_program

    def priced(instance, request, *more):
        on_solve(instance, request)
        solved, cost = real(instance, request, *more), 1 if request.start is None else with_start
        return replace(solved, stats=solved.stats._replace(seconds=cost, counted_seconds=cost))

    monkeypatch.setattr(method, "solve_program", priced)


def test_a_start_that_wins_is_kept_and_no_day_is_predicted_from_itself(folder, monkeypatch):
    charge(monkeypatch, 0.25)
    guess, seen = History.guess, []

    def noting(self, program, *more):
        today = stage.Day.of(program)
        own = today.lookup(self.probes, today.features).ravel()
        seen.append((self.features == own).all(axis=1).any())
        return guess(self, program, *more)

    monkeypatch.setattr(History, "guess", noting)
    model = learnopt.train(folder, gap=0.001)
    results = model.results
    assert seen
    assert not any(seen)
    assert results["kept"] == ["solution"]
    figures = [results["speedup"], results["worst"], results["learned"]["speedup"]]
    assert figures == pytest.approx([4, 4, 4])
    assert results["predict"]["solved"] == results["predict"]["instances"] == 4
    assert 0 <= results["predict"]["mean_excess"] <= results["predict"]["worst_excess"] < 0.2
    assert "facts about your plant" in (folder.parent / "mine.run/report.html").read_text()
    assert b"setup" not in (folder.parent / "mine.safetensors").read_bytes()


def test_a_start_that_wins_nothing_still_serves_predict(folder, monkeypatch):
    starts = []
    charge(monkeypatch, 1.0, lambda _, request: starts.append(request.start))
    model = learnopt.train(folder)
    assert (model.results["kept"], model.results["predict"]["solved"]) == ([], 4)
    assert learnopt.solve(folder / "day0.mps", model=model).status == "optimal"
    assert starts[-1] is None
    assert learnopt.solve(folder / "day0.mps", model=model, method="predict").status == "feasible"


@pytest.mark.parametrize("with_start", [0.25, 1.0])
def test_with_little_time_settings_are_validated_alone_only_if_the_start_loses(
    folder, monkeypatch, with_start
):
    monkeypatch.setattr(evaluator.Evaluator, "probe", lambda *_: ({"scip": 30, "highs": 9}, False))
    charge(monkeypatch, with_start)
    parts = learnopt.train(folder).results["parts"]
    assert list(parts)[:2] == ["solution", "settings"]
    assert parts["solution"].startswith("kept") == (with_start < 1)
    assert parts["settings"].startswith("not tried" if with_start < 1 else "not kept: 1.00x")


def test_without_solutions_the_model_holds_no_numbers_of_the_plant(folder, monkeypatch):
    charge(monkeypatch, 0.25)
    model = learnopt.train(folder, config={"solutions": False})
    assert (model.weights, "facts" in str(model.results)) == ({}, False)


def test_given_solutions_are_used_once_checked_and_a_resumed_run_solves_none_again(
    folder, monkeypatch, caplog
):
    broken, garbled, *_ = corpus_of(learnopt.read_all(folder), (), 0, 0, 4).train
    for path in folder.glob("*.mps"):
        learnopt.solve(path).save(path.with_suffix(".sol"))
    (folder / f"{broken.name}.sol").write_text("objective value: 0\n")
    (folder / f"{garbled.name}.sol").write_text("nonsense\n")
    solved = []

    def on_solve(instance, request):
        if len(solved) == 4:
            signal.raise_signal(signal.SIGINT)
        solved.append((instance.name, request.start is not None))

    monkeypatch.setattr(evaluator.Evaluator, "probe", lambda *_: ({"scip": 1, "highs": 9}, False))
    charge(monkeypatch, 0.25, on_solve)
    with pytest.raises(KeyboardInterrupt):
        learnopt.train(folder)
    assert solved[:4] == [(broken.name, True)] * 2 + [(garbled.name, True)] * 2
    assert caplog.text.count("That solution is not used") == 2
    monkeypatch.setattr(labels, "_solution", lambda *_: pytest.fail("It was solved again."))
    model = learnopt.train(folder, resume=True)
    assert model.results["kept"] == ["solution"]
    assert model.architecture["solution"]["predictor"]["days"] == 8


@pytest.mark.parametrize(("seconds", "full_solves"), [(0.01, 8), (1000, 5)])
def test_where_solves_are_dear_later_days_take_their_predictions_as_labels(
    folder, monkeypatch, seconds, full_solves
):
    solved, probed = [], {"scip": seconds, "highs": 2 * seconds}
    monkeypatch.setattr(evaluator.Evaluator, "probe", lambda *_: (probed, False))
    monkeypatch.setattr(pipeline._Plan, "learn", lambda *_: signal.raise_signal(signal.SIGINT))
    charge(monkeypatch, seconds, lambda instance, _: solved.append(instance))
    with pytest.raises(KeyboardInterrupt):
        learnopt.train(folder)
    assert len(solved) == full_solves + evaluator.TRIAL_DAYS
    assert len(list(folder.parent.glob("mine.run/parts/solution-*.npy"))) == 8


def test_days_are_solved_by_the_quicker_settings_whichever_default_seemed_faster(
    folder, monkeypatch
):
    """The defaults were cut off on their first few days, which also made the plant seem hard."""
    monkeypatch.setattr(evaluator.Evaluator, "probe", lambda *_: ({"scip": 9, "highs": 8}, True))
    real, backends, plans = method.solve_program, [], []

    def priced(instance, request, *more):
        backends.append(request.backend)
        solved, cost = real(instance, request, *more), {"scip": 0.1, "highs": 1}[request.backend]
        return replace(solved, stats=solved.stats._replace(seconds=cost, counted_seconds=cost))

    def stop(plan, _):
        plans.append(plan)
        raise KeyboardInterrupt

    monkeypatch.setattr(method, "solve_program", priced)
    monkeypatch.setattr(pipeline._Plan, "learn", stop)
    with pytest.raises(KeyboardInterrupt):
        learnopt.train(folder)
    assert backends == ["highs", "scip"] * 2 + ["scip"] * 6
    assert plans[0].tuner.incumbent["back end"] == "scip"
    assert not plans[0].evaluator.is_hard


def test_where_nothing_finishes_a_start_is_kept_for_its_integral(folder, monkeypatch):
    real = method.solve_program

    def unfinished(instance, request, *more):
        solved, integral = real(instance, request, *more), 100 if request.known_gap < 1 else 400
        stats = solved.stats._replace(finished=False, counted_seconds=15, integral=integral)
        return replace(solved, stats=stats)

    monkeypatch.setattr(method, "solve_program", unfinished)
    results = learnopt.train(folder).results
    assert (results["kept"], results["measure"]) == (["solution"], "the primal-dual integral")
    assert [results["speedup"], results["learned"]["speedup"]] == pytest.approx([4, 4], rel=0.05)


def test_where_names_carry_nothing_over_the_graph_network_predicts(packing, monkeypatch):
    charge(monkeypatch, 0.25)
    monkeypatch.setattr(stage, "MOST_GRAPH_STEPS", 20)
    model = learnopt.train([packing(seed, 2, 8) for seed in range(16)])
    assert (model.results["kept"], model.architecture["solution"]["kind"]) == (
        ["solution"],
        "graph",
    )
    new = packing(99, 2, 8)
    assert learnopt.solve(new, model=model).objective == learnopt.solve(new).objective


def test_the_graph_network_learns_what_stays_and_runs_the_same_without_torch(packing):
    programs = [packing(seed, 2, 20) for seed in range(24)]
    solutions = [program.values_of(learnopt.solve(program).solution) for program in programs]
    examples = list(map(graph_training.example_of, programs, solutions, [60] * 24))
    torch.manual_seed(0)
    config, rng, cpu = graph_training.GraphConfig(), np.random.default_rng(0), torch.device("cpu")
    trainer = graph_training.GraphTraining(examples[8:], examples[:8], config, cpu)
    optimizer = torch.optim.Adam(trainer.scorer.parameters(), 1e-2)
    for _ in range(120):
        optimizer.zero_grad()
        trainer.loss(rng)[0].backward()
        optimizer.step()
    predictor = GraphPredictor(weights_of(trainer.scorer))
    held_out = [program.linear_part for program in programs[:8]]
    doubts = np.concatenate([predictor.guess(p, solve_relaxation(p, 60)).doubts for p in held_out])
    stays = np.concatenate([example.stays for example in examples[:8]])
    assert doubts[~stays].mean() > 1.5 * doubts[stays].mean()
    logits = trainer.scorer(Batch([example.root for example in examples[:8]], cpu))
    assert doubts == pytest.approx((-logits).sigmoid().detach().numpy()[:, 0], abs=1e-4)


def test_dates_in_the_names_are_learned_from_and_the_log_says_so(tmp_path, monkeypatch, cli):
    charge(monkeypatch, 0.25)
    (tmp_path / "dated").mkdir()
    for day in range(13):
        program = generate("lotsizing", 1, np.random.default_rng(day)).linear_part
        first = date(2026, 1, 5) + timedelta(day)
        names = [f"{name}_{first}" for name in program.names]
        today = learnopt.MILP(replace(program, names=names))
        if day < 12:
            (tmp_path / f"dated/{day}.mps").write_bytes(today.text)
    _, _, err = cli("train", "dated", "--gap", "0.001")
    assert "12 of 12 integer variables recur, with the dates" in err.split("\n")[0]
    assert (tmp_path / "dated.run/progress.log").read_text() == err
    model = learnopt.load_model("dated.safetensors")
    assert model.results["kept"] == ["solution"]
    assert LearnedSolution.in_model(model).guess(today, 1) is not None


def test_a_predictor_that_no_finished_solve_confirms_is_not_trusted(folder, monkeypatch, caplog):
    real = method.solve_program

    def unfinished(*arguments):
        solved = real(*arguments)
        return replace(solved, stats=solved.stats._replace(finished=False))

    monkeypatch.setattr(method, "solve_program", unfinished)
    model = learnopt.train(folder)
    assert "failed their validation: only 0 predictions" in " ".join(model.results["notes"])
    assert learnopt.solve(folder / "day0.mps", model=model, method="predict").method != "predict"
    assert "training did not show" in caplog.text


@pytest.mark.parametrize("with_start", [0.25, 2.0])
def test_the_model_runs_the_default_that_its_report_names(folder, monkeypatch, with_start):
    """The first few solves favour SCIP, and the test shows HiGHS to be the faster."""
    monkeypatch.setattr(evaluator.Evaluator, "probe", lambda *_: ({"scip": 1, "highs": 1.1}, False))
    monkeypatch.setattr(pipeline._Plan, "_learn_settings", lambda *_: None)
    real = method.solve_program

    def priced(instance, request, *more):
        solved = real(instance, request, *more)
        cost = {"scip": 1, "highs": 0.2}[request.backend] if request.start is None else with_start
        return replace(solved, stats=solved.stats._replace(seconds=cost, counted_seconds=cost))

    monkeypatch.setattr(method, "solve_program", priced)
    model = learnopt.train(folder)
    assert (model.results["baseline"], model.results["kept"]) == ("default HiGHS", [])
    assert learnopt.solve(folder / "day0.mps", model=model).method == "highs"
