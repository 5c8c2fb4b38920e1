"""The solves are real. Their seconds are replaced by counts, so that no test reads the clock."""

import json
import signal

import pytest

import learnopt
from learnopt.backends.scip.parameters import defaults
from learnopt.cli.main import main
from learnopt.core.errors import InputError
from learnopt.core.result import Answer, SolveStats
from learnopt.parallel import Crashed, open_executor
from learnopt.problems.milp.training.auto import budget_allocation, paired_run, pipeline
from learnopt.problems.milp.training.corpus import corpus_of
from learnopt.problems.milp.training.decisions import stage as branching_stage
from learnopt.problems.milp.training.decisions.experience import ScipExperience
from learnopt.problems.milp.training.tuning import racing

NO_TREES = 10**9
SEED = "randomization/randomseedshift"


@pytest.fixture(autouse=True)
def _inline(tmp_path, monkeypatch, whole_core):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pipeline, "open_executor", lambda *_: open_executor(0))
    monkeypatch.setattr(racing, "MOST_ROUNDS", 3)
    monkeypatch.setattr(budget_allocation, "GRAPH_SHARE", 1e-3)
    monkeypatch.setattr("learnopt.problems.milp.training.auto.evaluator.MOST_INSTANCES", 4)
    monkeypatch.setattr("learnopt.learn.loop.folder.Log.plot", lambda self: None)


@pytest.fixture
def folder(packing, tmp_path):
    (tmp_path / "mine").mkdir()
    for seed in range(12):
        (tmp_path / f"mine/day{seed}.mps").write_bytes(packing(seed, 4, 14).text)
    return tmp_path / "mine"


def charge(monkeypatch, price):
    """Each solve costs `price(instance, job, stats)` seconds."""
    real = paired_run.solve

    def priced(instance, job):
        answer = real(instance, job)
        cost = price(instance, job, answer.effort)
        vars(answer)["effort"] = answer.effort._replace(seconds=cost, counted_seconds=cost)
        return answer

    monkeypatch.setattr(paired_run, "solve", priced)


def cuts_are_dear(instance, job, stats):
    settings = job.models[0].settings if job.models else {}
    return 1.0 if settings.get("separating/impliedbounds/freq") == -1 else 5.0


def test_a_part_that_wins_is_kept_and_proven(folder, monkeypatch, capsys):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    gaps = set()
    charge(
        monkeypatch,
        lambda i, job, e: gaps.add(job.options.set["limits/gap"]) or cuts_are_dear(i, job, e),
    )
    with pytest.raises(SystemExit) as stopped:
        main(["train", str(folder), "--gap", "0.001", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert stopped.value.code == 0
    assert [report[key] for key in ("speedup", "low", "high")] == pytest.approx([5, 5, 5])
    assert report["kept"] == ["settings"]
    assert gaps == {0.001}
    model = learnopt.load_model("mine.safetensors")
    assert model.settings
    assert all(value != defaults()[name] for name, value in model.settings.items())
    assert (
        "separating/impliedbounds/freq = -1"
        in (folder.parent / "mine.run/settings.set").read_text()
    )
    assert "day" in (folder.parent / "mine.run/report.html").read_text()
    assert "day" not in json.dumps(model.describe())


def test_a_decision_is_trained_under_the_settings_and_kept_if_it_wins(folder, monkeypatch):
    def price(instance, job, stats):
        learned = bool(job.models and job.models[0].weights)
        return cuts_are_dear(instance, job, stats) / (1 + learned)

    charge(monkeypatch, price)
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", 0)
    monkeypatch.setattr(branching_stage, "MOST_STEPS", 2)
    model = learnopt.train(folder)
    assert model.results["kept"] == ["settings", "branch"]
    assert model.results["added"]["branch"]["speedup"] == pytest.approx(2)
    assert model.training["parts"]["branch"]["steps"] == 2
    assert model.training["parts"]["branch-ddqn"]["steps"] == 2
    assert model.settings
    assert learnopt.solve(folder / "day0.mps", model=model).status == "optimal"


@pytest.mark.parametrize("winner", ["branch", "branch-ddqn"])
def test_of_the_imitator_and_the_agent_the_faster_is_kept(folder, monkeypatch, winner):
    def is_winner(model):
        part = learnopt.load_model(f"mine.run/parts/{winner}.safetensors")
        return all((model.weights[name] == array).all() for name, array in part.weights.items())

    def price(instance, job, stats):
        learned = job.models and job.models[0].weights
        return cuts_are_dear(instance, job, stats) / (
            1 + bool(learned and is_winner(job.models[0]))
        )

    charge(monkeypatch, price)
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", 0)
    monkeypatch.setattr(branching_stage, "MOST_STEPS", 2)
    monkeypatch.setattr(ScipExperience, "validate", lambda *_: {"lp_iterations": 1.0})
    usual = branching_stage.usual_config
    monkeypatch.setattr(
        branching_stage, "usual_config", lambda method, *_: usual(method, "branch", False)
    )
    model = learnopt.train(folder)
    assert is_winner(model)
    assert ("Q-learning" in " ".join(model.results["notes"])) == (winner == "branch-ddqn")


def test_the_faster_default_is_the_baseline_and_scip_keeps_settings_of_its_own(folder, monkeypatch):
    def price(instance, job, stats):
        chosen = job.models[0].architecture
        if chosen.get("backend") == "highs":
            return 0.25 if chosen["highs"] else 0.5
        return cuts_are_dear(instance, job, stats) / 2

    charge(monkeypatch, price)
    model = learnopt.train(folder)
    assert (model.results["baseline"], model.results["speedup"]) == (
        "default HiGHS",
        pytest.approx(2),
    )
    assert "takes no branching rule" in model.results["parts"]["branch"]
    assert learnopt.solve(folder / "day0.mps", model=model).method == "highs"
    assert model.settings["separating/impliedbounds/freq"] == -1


@pytest.mark.parametrize("seeds", [(0,), (0, 1, 2)], ids=["by-chance", "always"])
def test_settings_that_make_one_instance_far_slower_are_not_kept(folder, monkeypatch, seeds):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    monkeypatch.setattr("learnopt.problems.milp.training.auto.evaluator.MOST_INSTANCES", 12)
    victim = corpus_of(learnopt.read_all(folder), (), 0, 0, 4).validation[0].name

    def price(instance, job, stats):
        seconds, seed = cuts_are_dear(instance, job, stats), job.options.set[SEED]
        return 10.0 if seconds == 1 and instance.name == victim and seed in seeds else seconds

    charge(monkeypatch, price)
    assert learnopt.train(folder).results["kept"] == ["settings"] * (len(seeds) == 1)


def test_with_no_gain_the_model_is_plain_scip(folder, monkeypatch, capsys, caplog):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    charge(monkeypatch, lambda *_: 100.0)
    with pytest.raises(SystemExit):
        main(["train", str(folder)])
    assert capsys.readouterr().out.startswith("No gain")
    assert "too small" in caplog.text
    assert "--time-limit 4400" in caplog.text
    outcomes = learnopt.load_model("mine.safetensors").results["parts"].values()
    assert all("would do" in outcome for outcome in outcomes if "too small for it." in outcome)
    model = learnopt.load_model("mine.safetensors")
    assert (model.settings, model.weights, model.results["speedup"]) == ({}, {}, 1)


@pytest.mark.parametrize("part", [1, 2], ids=["validation", "test"])
def test_settings_that_fail_on_one_instance_are_not_handed_over(folder, monkeypatch, part):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    victim = corpus_of(learnopt.read_all(folder), (), 0, 0, 4)[part][-1].name
    real = paired_run.solve

    def solve(instance, job):
        answer, tuned = real(instance, job), bool(job.models and job.models[0].settings)
        fails = tuned and instance.name == victim
        seconds = 15.0 if fails else 0.01 if tuned else 2.0
        effort = answer.effort._replace(
            seconds=seconds, counted_seconds=seconds, finished=not fails
        )
        vars(answer)["effort"] = effort
        return answer

    monkeypatch.setattr(paired_run, "solve", solve)
    model = learnopt.train(folder)
    assert (model.settings, model.results["kept"]) == ({}, [])
    assert "did not finish" in json.dumps(model.results)


def test_ctrl_c_leaves_the_best_so_far_and_resume_goes_on(folder, monkeypatch):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    solves = []

    def price(*arguments):
        solves.append(arguments)
        if len(solves) == 21:
            signal.raise_signal(signal.SIGINT)
        return cuts_are_dear(*arguments)

    charge(monkeypatch, price)
    with pytest.raises(KeyboardInterrupt):
        learnopt.train(folder)
    assert learnopt.load_model("mine.safetensors").settings
    with pytest.raises(InputError, match="unfinished"):
        learnopt.train(folder)
    days = learnopt.read_all(folder)
    with pytest.raises(InputError, match="have changed"):
        learnopt.train(days[1:] + days[:1], resume=True, output="mine.safetensors")
    assert learnopt.train(folder, resume=True).results["kept"] == ["settings"]
    with pytest.raises(InputError, match="has ended"):
        learnopt.train(folder, resume=True)


def test_an_instance_that_crashes_is_reported_and_skipped(folder, monkeypatch, caplog):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    victims = []

    def price(instance, job, stats):
        victims.append(instance.name)
        if instance.name == victims[0]:
            raise Crashed("it ended its worker twice")
        return cuts_are_dear(instance, job, stats)

    charge(monkeypatch, price)
    assert learnopt.train(folder).results["kept"] == ["settings"]
    assert f"Skipped {victims[0]}" in caplog.text


def test_a_bad_folder_is_refused_before_anything_is_written(folder, tmp_path):
    def refused(message, source=folder):
        with pytest.raises(InputError, match=message):
            learnopt.train(source)

    (tmp_path / "empty").mkdir()
    refused("no instance files", tmp_path / "empty")
    (folder / "day0.mps").write_bytes((folder / "day1.mps").read_bytes())
    refused("12 different ones are needed, and there are 11")
    (folder / "stops.csv").write_text("x,y\n0,0\n1,2\n3,1\n")
    refused("different problems")
    (folder / "a.mps").write_text("nonsense")
    (folder / "b.lp").write_text("")
    refused(r"(?s)a\.mps.*b\.lp")
    assert not list(tmp_path.glob("*.run"))


@pytest.mark.parametrize("option", [{"cluster": "nowhere"}, {"device": "abacus"}])
def test_a_wrong_place_to_compute_leaves_the_old_model_and_no_run(folder, monkeypatch, option):
    def opened(workers, cluster, stop):
        if cluster:
            raise InputError("--cluster nowhere: cannot reach it.")
        return open_executor(0)

    monkeypatch.setattr(pipeline, "open_executor", opened)
    output = folder.with_suffix(".safetensors")
    output.write_bytes(b"yesterday's")
    with pytest.raises(InputError, match=r"nowhere|abacus"):
        learnopt.train(folder, **option)
    assert output.read_bytes() == b"yesterday's"
    assert not output.with_suffix(".run").exists()


@pytest.mark.parametrize("victims", [1, 4], ids=["one", "all"])
@pytest.mark.parametrize("cut_off", [["default SCIP"], ["default SCIP", "+ settings"]])
def test_a_solve_that_is_cut_off_is_named_and_is_no_win(folder, monkeypatch, victims, cut_off):
    monkeypatch.setattr(budget_allocation, "FEWEST_NODES", NO_TREES)
    hard = [one.name for one in corpus_of(learnopt.read_all(folder), (), 0, 0, 4).test[:victims]]

    def solve(instance, job):
        seconds = cuts_are_dear(instance, job, None)
        solver = "+ settings" if job.models and job.models[0].settings else "default SCIP"
        if instance.name in hard and solver in cut_off:
            return Answer(None, effort=SolveStats(5.0, 999.0, False, 1, 0, 2 * seconds))
        return Answer(None, effort=SolveStats(seconds, seconds, True, 1, 0, 2 * seconds))

    monkeypatch.setattr(paired_run, "solve", solve)
    results = learnopt.train(folder).results
    report = json.loads((folder.parent / "mine.run/report.json").read_text())
    assert report["unfinished"] == dict.fromkeys(hard, cut_off)
    for name, seconds in report["test"]:
        expected = [5, 1] if name not in hard else [None, None if len(cut_off) == 2 else 1]
        assert seconds == pytest.approx(expected)
    assert (results["wins"], results["unfinished"]) == (4 - victims, victims)
    assert results["speedup"] == pytest.approx(5)
    assert (results["measure"] == "seconds") == (victims < 4 or len(cut_off) == 1)
    assert "<td>unfinished" in (folder.parent / "mine.run/report.html").read_text()
    assert "day" not in json.dumps(results)
