"""A user's own generator, observation, rule and Q-network, as in examples/branching.py."""

import json
import re
import runpy
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

import learnopt
from learnopt.cli.main import main
from learnopt.problems.milp.decisions.policy import model_of
from learnopt.problems.milp.output import write_instance
from learnopt.problems.milp.training.decisions.methods import untrained

ROOT = Path(__file__).parents[5]
EXAMPLE = runpy.run_path(ROOT / "examples/branching.py")
PooledQ, most_fractional = EXAMPLE["PooledQ"], EXAMPLE["most_fractional"]
TINY = {"batch": 16, "validation_instances": 1, "validation_states": 5, "test_instances": 1}
RULES = """
def first(scip, candidates):
    return candidates[0]

def last(scip, candidates):
    return candidates[-1]
"""


@pytest.fixture(autouse=True)
def _quick_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learnopt.learn.loop.folder.Log.plot", lambda self: None)
    yield
    for name in ("own_rules", "own_network"):
        sys.modules.pop(name, None)


@pytest.fixture(scope="module")
def programs(packing):
    return [packing(seed, 5, 20) for seed in range(4)]


def command(capsys, *words):
    with pytest.raises(SystemExit) as stopped:
        main([*words, "--json"])
    printed = capsys.readouterr()
    assert stopped.value.code == 0, printed.err
    return [json.loads(line) for line in printed.out.splitlines()]


def test_the_example_runs_and_the_manual_quotes_it():
    totals = EXAMPLE["main"](steps=3, **TINY)
    assert len(set(totals.values())) == 3
    page, source = (
        (ROOT / name).read_text()
        for name in ("docs/how-to/your-own-branching.md", "examples/branching.py")
    )
    quoted = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert quoted
    assert [block for block in quoted if block not in source] == []


def test_a_rule_makes_the_tree_that_its_choices_make_in_the_environment(programs, bare):
    fixed = {**bare, "randomization/randomseedshift": 0}
    env = learnopt.BranchingEnv(programs[0], observation=EXAMPLE["fractionality"], set=fixed)
    observation, info = env.reset(seed=0)
    while observation["own"] is not None:
        observation, *_, info = env.step(observation["own"].argmax())
    ruled, plain = (
        learnopt.solve(programs[0], branching=rule, set=fixed) for rule in (most_fractional, None)
    )
    assert (ruled.status, ruled.objective) == ("optimal", plain.objective)
    assert info["nodes"] == pytest.approx(ruled.nodes, abs=1)
    assert ruled.nodes != plain.nodes


def test_a_rule_comes_before_the_models_and_may_pass(programs, bare, random_policy):
    model = model_of([random_policy("branch")])

    def nodes(**how):
        return learnopt.solve(programs[0], set=bare, **how).nodes

    assert nodes(model=model, branching=most_fractional) == nodes(branching=most_fractional)
    assert nodes(model=model, branching=lambda *_: None) == nodes(model=model) != nodes()


def test_a_rules_faults_reach_the_user(programs, bare):
    for rule in (lambda *_: 0, lambda scip, _: scip.getVars()[0]):
        with pytest.raises(learnopt.InputError, match="one of the variables"):
            learnopt.solve(programs[0], branching=rule, set=bare)
    with pytest.raises(ZeroDivisionError):
        learnopt.solve(programs[0], branching=lambda *_: 1 / 0, set=bare)
    with pytest.raises(learnopt.InputError, match="--branching does not apply"):
        learnopt.solve(programs[0], branching=most_fractional, method="highs")
    for name, words in (("pscost", "module:name"), ("own_rules.py:first", "Cannot load")):
        with pytest.raises(learnopt.InputError, match=words):
            learnopt.solve(programs[0], branching=name)


def test_rules_of_this_folder_race_in_a_worker(programs, capsys):
    Path("own_rules.py").write_text(RULES)
    write_instance(programs[0], Path("one.mps"))
    shared = "one.mps", "--set", "separating/emphasis=off"
    expected = [
        command(capsys, "solve", *shared, *rule)[0]["nodes"]
        for rule in (("--branching", "own_rules:first"), ("--branching", "own_rules:last"), ())
    ]
    against = "--branching", "own_rules:first", "--against", "own_rules:last,scip"
    rows = command(capsys, "bench", *shared, *against)
    assert [row["solver"] for row in rows] == ["learnopt", "own_rules:last", "scip"]
    assert [row["nodes"] for row in rows] == pytest.approx(expected)
    assert len(set(expected)) == 3


@pytest.mark.filterwarnings("ignore")
def test_a_generator_and_an_observation_make_a_seeded_environment():
    def make():
        return learnopt.BranchingEnv(EXAMPLE["packing"], observation=EXAMPLE["fractionality"])

    env = make()
    check_env(env, skip_render_check=True)
    bounds = [env.reset(seed=seed)[1]["dual"] for seed in (1, 1, 2)]
    assert bounds[0] == bounds[1] != bounds[2]
    with pytest.raises(learnopt.InputError, match="no numbers"):
        env.reset(options={"instance": 0})
    env.close()
    envs = gymnasium.vector.SyncVectorEnv([make, make])
    observation, _ = envs.reset(seed=0)
    observation, *_ = envs.step([own.argmax() for own in observation["own"]])
    assert [*map(len, observation["own"])] == [*map(len, observation["action_mask"])]
    envs.close()
    with pytest.raises(learnopt.InputError, match="generator gave a str"):
        learnopt.BranchingEnv(lambda rng: "a.lp").reset()
    with pytest.raises(ZeroDivisionError):
        learnopt.BranchingEnv(EXAMPLE["packing"], observation=lambda *_: 1 / 0).reset(seed=0)


@pytest.mark.parametrize(
    ("make", "read"),
    [
        (learnopt.NodeSelectionEnv, lambda node: node.getDepth()),
        (learnopt.CutSelectionEnv, lambda cuts: sum(cut.getNNonz() for cut in cuts)),
    ],
)
def test_an_observation_gets_the_nodes_or_the_bundles_of_cuts(programs, make, read):
    env = make(programs[0], observation=lambda scip, candidates: [*map(read, candidates)])
    observation, _ = env.reset(seed=0)
    env.close()
    assert len(observation["own"]) == len(observation["action_mask"]) > 1
    assert observation["own"][0] > 0


class Constant(torch.nn.Module):
    def __init__(self, features):
        super().__init__()
        self.value = torch.nn.Parameter(torch.zeros(()))

    def forward(self, features, present):
        return self.value.expand(present.shape)


def test_the_module_is_all_of_q_and_learns_the_return(programs):
    """With no future and a reward that is never positive, Q must fall below its start at 0."""
    config = {**TINY, "gamma": 0.0, "learning_rate": 0.1, "warmup_steps": 0}
    learnopt.train(programs, method="dqn", network=Constant, steps=10, config=config)
    [path] = Path().glob("*.safetensors")
    weights = learnopt.load_model(path).weights
    assert [*weights] == ["branch.module.value"]
    assert weights["branch.module.value"] < -0.3
    assert learnopt.solve(programs[0], model=path, network=Constant).status == "optimal"


def test_a_saved_model_needs_its_network_again(programs, bare, capsys):
    Path("own_network.py").write_text((ROOT / "examples/branching.py").read_text())
    how = {"steps": 2, "config": TINY, "network": "own_network:PooledQ"}
    imitator = learnopt.train(programs, output="first.safetensors", **how)
    agent = learnopt.train(
        programs, method="ddqn-per", init="first.safetensors", output="own.safetensors", **how
    )
    name = "branch.module.embed.weight"
    assert np.allclose(agent.weights[name], imitator.weights[name], atol=0.01)
    nodes = learnopt.solve(programs[0], model=agent, set=bare).nodes
    loaded = learnopt.load_model("own.safetensors", network=PooledQ)
    assert learnopt.solve(programs[0], model=loaded, set=bare).nodes == nodes
    assert learnopt.solve(programs[0], set=bare).nodes != nodes
    for keywords, words in (
        ({"model": "own.safetensors"}, "Give that again"),
        ({"model": "own.safetensors", "network": Constant}, "not the one"),
        ({"model": untrained(), "network": PooledQ}, "not trained with one"),
        ({"network": PooledQ}, "needs the --model"),
    ):
        with pytest.raises(learnopt.InputError, match=words):
            learnopt.solve(programs[0], **keywords)
    with pytest.raises(learnopt.InputError, match="give --network own_network:PooledQ again"):
        learnopt.train(programs, output="own.safetensors", resume=True)
    write_instance(programs[0], Path("one.mps"))
    named = "--model", "own.safetensors", "--network", "own_network:PooledQ"
    rows = command(capsys, "bench", "one.mps", *named, "--against", "none,milp")
    assert [row["solved"] for row in rows] == [1, 1, 1]


def test_a_network_may_see_the_graph(programs):
    class OnColumns(torch.nn.Module):
        def __init__(self, features):
            super().__init__()
            self.value = torch.nn.Linear(9, 1)

        def forward(self, features, present, graphs):
            values = self.value(graphs.column_features[graphs.candidates])[:, 0]
            return values.new_zeros(present.shape).masked_scatter(present, values)

    config = {**TINY, "network": "graph"}
    model = learnopt.train(programs, method="dqn", network=OnColumns, steps=2, config=config)
    assert model.results["instances"] == 1


def test_a_wrong_network_is_refused(programs):
    class Wide(Constant):
        def forward(self, features, present):
            return features * self.value

    for how, words in (
        ({"network": Wide}, "gives the shape"),
        ({"network": lambda features: None}, "must make a torch"),
        ({"network": PooledQ, "config": {"width": 64}}, "width does not apply"),
        ({"network": PooledQ, "init": "branch-auction"}, "built-in branch network"),
    ):
        with pytest.raises(learnopt.InputError, match=words):
            learnopt.train(programs, method="dqn", steps=1, **how)
