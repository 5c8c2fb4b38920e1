import json
import signal

import numpy as np
import pytest

import learnopt
from learnopt.backends.scip.parameters import LEAN
from learnopt.cli.main import main
from learnopt.core.errors import InputError
from learnopt.evaluation.statistics import shifted_geometric_mean
from learnopt.learn.rl.replay import Replay
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.training.decisions import methods
from learnopt.problems.milp.training.decisions.methods import untrained

TINY = {"batch": 16, "validation_instances": 1, "validation_states": 5, "test_instances": 1}


@pytest.fixture(autouse=True)
def _quick_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnopt.learn.loop.folder.Log.plot", lambda self: None)


@pytest.fixture(scope="module")
def programs(packing):
    return [packing(seed, 5, 20) for seed in range(6)]


def test_imitation_learns_to_branch(packing):
    programs = [packing(seed, 5, 20) for seed in range(40)]
    config = {**TINY, "batch": 32, "reuse": 12.0, "warmup_steps": 5, "learning_rate": 0.01}
    model = learnopt.train(programs[10:], method="imitation", steps=120, config=config)

    def nodes(model):
        results = (learnopt.solve(p, model=model, set=dict(LEAN)) for p in programs[:10])
        return shifted_geometric_mean([result.nodes for result in results], 10)

    assert nodes(model) < 0.8 * nodes(untrained())


@pytest.mark.parametrize(
    ("method", "config"),
    [
        ("dqn", {"target": "step"}),
        ("ddqn", {"network": "graph"}),
        ("dqn-per", {}),
        ("ddqn-per", {"target": "step"}),
    ],
)
def test_each_agent_asks_a_users_reward_and_changes_its_weights(programs, method, config):
    asked = []

    class Mine:
        def __call__(self, before, after):
            asked.append(after.depth)
            return 1e6 * (before.lp_iterations - after.lp_iterations)

    model = learnopt.train(programs, method=method, reward=Mine(), steps=4, config=TINY | config)
    assert max(asked) > 2
    assert model.results["instances"] == 1
    assert ("branch.rows.mix.weight" in model.weights) == ("network" in config)
    if "network" not in config:
        change = model.weights["branch.first.weight"] - untrained().weights["branch.first.weight"]
        assert 0 < np.abs(change).max() < 0.01


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (0.99, 0, 0)),
        ({"reward": "bounds"}, (0, 0.7, 0)),
        ({"reward": "bounds", "config": {"gamma": 0.5}}, (0.5, 0.7, 0)),
        ({"reward": "bounds", "decision": "cut"}, (0.99, 0, 0)),
        ({"config": {"target": "step"}}, (0.99, 0.7, 30)),
    ],
)
def test_the_defaults_suit_the_target_and_reward(programs, monkeypatch, options, expected):
    given = []
    monkeypatch.setattr(methods, "fit", lambda _, config, *rest: given.append(config))
    learnopt.train(programs, method="dqn", steps=90, **options)
    assert [(c.gamma, c.feature_noise, c.settling_steps) for c in given] == [expected]


@pytest.mark.parametrize("open_nodes", [True, False])
def test_the_step_target_values_a_state_by_its_open_nodes(programs, monkeypatch, open_nodes):
    kept, add = [], Replay.add
    monkeypatch.setattr(Replay, "add", lambda self, one: kept.append(one) or add(self, one))
    config = {**TINY, "target": "step", "open_nodes": open_nodes, "test_instances": 0}
    learnopt.train(programs, method="dqn", steps=1, config=config)
    assert kept
    assert all(len(t.summaries) == open_nodes * (1 + len(t.successors)) for t in kept)


def test_the_general_model_is_for_any_program_and_has_its_guesses_checked():
    config = {**TINY, "validation_instances": 1, "validation_states": 1, "test_instances": 0}
    trained = learnopt.train("milp", method="imitation", steps=1, config=config)
    assert trained.architecture == learnopt.load_model("milp").architecture
    assert "profile" not in trained.architecture
    assert trained.architecture["decisions"]["branch"]["shortlist"] > 1


def test_decisions_add_up_on_a_models_settings(programs):
    model = model_of([], {"conflict/enable": False, "separating/maxroundsroot": 5})
    for decision in ("node", "cut"):
        options = {"steps": 2, "config": TINY, "output": f"{decision}.safetensors"}
        model = learnopt.train(programs, decision=decision, init=model, **options)
    assert list(model.architecture["decisions"]) == ["node", "cut"]
    assert model.settings["conflict/enable"] is False


def test_an_agent_starts_from_a_shipped_imitator(programs):
    model = learnopt.train(programs, method="dqn", init="milp", steps=3, config=TINY)
    for name, weights in learnopt.load_model("milp").weights.items():
        assert np.array_equal(model.weights[name], weights)


def test_workers_give_one_model_for_one_seed(programs):
    first, second = (
        learnopt.train(programs, method="dqn", steps=6, workers=2, config=TINY).weights
        for _ in "ab"
    )
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("method", ["imitation", "ddqn-per"])
def test_programs_that_need_no_branching_give_plain_scip(method, monkeypatch):
    monkeypatch.setattr(
        "learnopt.problems.milp.training.decisions.experience.MOST_EMPTY_EPISODES", 8
    )
    bodies = ["x <= 1\nEnd", "x >= 1\nEnd", "x >= 2\n x <= 1\nEnd", "2 x <= 3\nGeneral\n x\nEnd"]
    programs = [parse_program(f"Maximize\n x\nSubject To\n {body}\n", "lp") for body in bodies]
    model = learnopt.train(programs, method=method)
    assert model.architecture["decisions"] == {}
    assert "nothing" in model.results["learned"]


def test_an_error_in_a_reward_is_itself(programs):
    with pytest.raises(ZeroDivisionError):
        learnopt.train(programs, reward=lambda before, after: 1 / 0, steps=1, config=TINY)


def test_ctrl_c_leaves_a_checkpoint_that_resumes(programs):
    calls = []

    def reward(before, after):
        calls.append(after)
        if len(calls) == 400:
            signal.raise_signal(signal.SIGINT)
        return before.nodes - after.nodes

    config = TINY | {"reuse": 2.0}
    with pytest.raises(KeyboardInterrupt):
        learnopt.train(programs, method="dqn", reward=reward, steps=10_000, config=config)
    steps = learnopt.load_model("milp.safetensors").training["steps"]
    with pytest.raises(InputError, match="give --reward"):
        learnopt.train(programs, resume=True)
    model = learnopt.train(programs, reward=reward, resume=True, steps=steps + 3)
    assert model.training["steps"] == steps + 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "imitation", "decision": "cut"}, "No expert"),
        ({"method": "imitation", "reward": "time"}, "does not apply"),
        ({"method": "imitation", "config": {"target": "step"}}, "Choose an agent"),
        ({"decision": "dive"}, "Choose from"),
        ({"reward": "luck"}, "Choose from"),
        ({"policy": "local"}, "does not apply"),
        ({"method": "auto", "steps": 5}, "does not apply"),
        ({"config": {"width": 20}}, "multiple of 16"),
        ({"method": "dqn", "decision": "node", "config": {"target": "subtree"}}, "Choose from"),
        ({"set": ["limits/nodez=1"]}, "Did you mean"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        learnopt.train("setcover", **options)


def test_tours_take_no_options_of_scip():
    with pytest.raises(InputError, match="--gap does not apply"):
        learnopt.train("tsp", gap=0.1)


def test_the_command_line_trains_on_a_family(capsys, tmp_path):
    (tmp_path / "tiny.toml").write_text("".join(f"{k} = {v}\n" for k, v in TINY.items()))
    command = "train auction --size 40 --steps 2 --config tiny.toml --set limits/nodes=50 --json"
    with pytest.raises(SystemExit) as stopped:
        main(command.split())
    report = json.loads(capsys.readouterr().out)
    assert stopped.value.code == 0
    assert report["model"] == "auction.safetensors"
    assert "--set limits/nodes=50" in report["training"]["command"]


def test_a_resumed_run_needs_its_test_instances_again(programs):
    learnopt.train(programs[:4], method="imitation", test=programs[4:], steps=1, config=TINY)
    with pytest.raises(InputError, match="give --test again, with its 2 instances"):
        learnopt.train(programs[:4], resume=True, steps=2)
    model = learnopt.train(programs[:4], test=programs[4:], resume=True, steps=2)
    assert model.training["steps"] == 2


def test_a_resumed_run_may_validate_by_another_score(programs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "learnopt.problems.milp.training.decisions.experience.ScipExperience.held_out_examples",
            lambda *_: [],
        )
        first = learnopt.train(programs, method="imitation", steps=1, config=TINY)
    second = learnopt.train(programs, resume=True, steps=2)
    assert "lp_iterations" in first.training["validation"]
    assert "cross_entropy" in second.training["validation"]


def test_random_weights_do_not_compete_when_init_lacks_the_decision(programs, monkeypatch):
    scores = iter([1.0, 2.0])
    monkeypatch.setattr(
        "learnopt.learn.rl.imitation.Imitation.validate", lambda _: {"cost": next(scores)}
    )
    model = learnopt.train(
        programs, decision="node", init="milp", output="both.safetensors", steps=1, config=TINY
    )
    assert model.training["best_step"] == 1
