"""A user's own network, data set and decoder, as in examples/research.py."""

import re
import runpy
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import torch

import learnopt
from learnopt.decode.rollout import Plan
from learnopt.learn.policy.active_search import untrained

ROOT = Path(__file__).parents[2]
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "examples")
    EXAMPLE = runpy.run_path(ROOT / "examples/research.py")
PROBLEM = EXAMPLE["PooledTardiness"]()
DAYS = [PROBLEM.generate(5, np.random.default_rng(seed)) for seed in range(9)]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changed(**methods):
    return type("Changed", (type(PROBLEM),), methods)()


def test_the_example_learns_and_its_beam_search_beats_greedy_decoding():
    greedy, beam = EXAMPLE["main"](steps=40, learning_rate=0.01, warmup_steps=5)
    assert learnopt.load_model("tardiness.safetensors").results == {
        "size": 12,
        "instances": 30,
        "greedy_cost": pytest.approx(greedy),
    }
    log = Path("tardiness.run/log.csv").read_text()
    first, *_, last = map(float, re.findall(r"validation/greedy_cost,(.*)", log))
    assert last < 0.8 * first
    assert beam < greedy


def test_the_tutorial_quotes_the_example():
    source = (ROOT / "examples/research.py").read_text()
    section = (ROOT / "docs/how-to/your-own-problem.md").read_text().split("## Your own network")[1]
    lines = "".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)).splitlines()
    assert lines
    assert all(line in source for line in lines)


@pytest.mark.parametrize("kind", ["own", "local"])
def test_log_probabilities_are_those_that_the_decoder_draws_from(kind):
    policy = untrained(PROBLEM, kind, DAYS[0], seed=0)
    rollouts = policy.freeze()(DAYS[:1], Plan(6, temperature=1.0, record=True))
    next_choice = learnopt.log_probabilities(PROBLEM, policy.export())
    state, total = PROBLEM.start(DAYS[:1] * 6), np.zeros(6)
    for choices in rollouts.solutions.T:
        assert np.exp(next_choice(state)).sum(axis=1) == pytest.approx(1, abs=1e-5)
        total += next_choice(state)[np.arange(6), choices]
        state = PROBLEM.step(state, choices)
    assert total == pytest.approx(policy.log_likelihood(rollouts).detach().numpy(), abs=1e-4)
    assert np.isneginf(next_choice(state)).all()


def test_every_decoder_runs_an_own_network_and_a_wide_beam_is_exact():
    model, case = untrained(PROBLEM, "own", DAYS[0], 0).export(), learnopt.Case(PROBLEM, DAYS[0])
    best = min(case.evaluate(order) for order in permutations(range(5)))
    next_choice = learnopt.log_probabilities(PROBLEM, model)
    assert case.evaluate(EXAMPLE["beam_search"](PROBLEM, DAYS[0], next_choice, 120)) == best
    for options in (
        {"method": "sample", "model": model},
        {"method": "active-search", "model": model, "update": "layer"},
        {"method": "active-search", "model": "none", "policy": "own"},
    ):
        assert learnopt.solve(case, samples=1000, **options).objective == best


def test_weights_of_another_module_are_not_called_damaged():
    model = untrained(PROBLEM, "own", DAYS[0], 0).export()
    other = changed(network=lambda _: torch.nn.Linear(2, 1))
    with pytest.raises(learnopt.InputError, match="do not fit"):
        learnopt.solve(learnopt.Case(other, DAYS[0]), model=model)


def test_greedy_starts_of_an_own_network_differ_in_the_first_choice():
    decoder = untrained(PROBLEM, "own", DAYS[0], 0).freeze()
    rollouts = decoder(DAYS[:1] * 5, Plan(starts=np.arange(1, 6)))
    assert rollouts.solutions[:, 0].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("method", ["actor-critic", "supervised"])
def test_training_learns_from_no_held_out_instance_and_generates_none(method, monkeypatch):
    problem = changed(generate=None, expert=lambda _, jobs: np.argsort(jobs[:, 2]))
    data, learned_from = learnopt.DataSet(problem, DAYS[:5], DAYS[5:7], DAYS[7:]), set()
    decode = learnopt.learn.policy.own._decode

    def spy(network, instances, plan):
        learned_from.update(map(id, instances if plan.record else ()))
        return decode(network, instances, plan)

    monkeypatch.setattr(learnopt.learn.policy.own, "_decode", spy)
    learnopt.train(data, method=method, policy="own", steps=3)
    assert learned_from == set(map(id, DAYS[:5]))


def test_faults_in_a_data_set_are_named():
    with pytest.raises(learnopt.InputError, match="have 4 to 5"):
        learnopt.DataSet(PROBLEM, DAYS, DAYS, [DAYS[0][:4]])
    with pytest.raises(learnopt.InputError, match="needs training, validation and test"):
        learnopt.DataSet(PROBLEM, DAYS, [], DAYS)
    with pytest.raises(learnopt.InputError, match="size is 5 in this DataSet"):
        learnopt.train(learnopt.DataSet(PROBLEM, DAYS, DAYS, DAYS), size=20)


class Unsqueezed(torch.nn.Linear):
    def forward(self, features, allowed):
        return super().forward(features)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (EXAMPLE["Tardiness"](), r"needs a method network\(\)"),
        (changed(network=lambda _: torch.nn.ReLU()), "with weights"),
        (changed(network=lambda _: Unsqueezed(6, 1)), "one logit for each item"),
    ],
)
def test_faults_in_a_network_are_named(problem, message):
    with pytest.raises(learnopt.InputError, match=message):
        learnopt.train(problem, policy="own", steps=1)
