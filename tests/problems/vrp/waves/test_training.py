import math
from dataclasses import replace

import numpy as np
import pytest
import torch

import learnopt
from learnopt import VRP, InputError
from learnopt.learn.loop.weights import load_weights
from learnopt.problems.vrp.training.waves.network import PriceNetwork
from learnopt.problems.vrp.waves.features import FEATURES
from learnopt.problems.vrp.waves.policy import Policy


def day(seed, release=(0, 0, 0, 0, 60)):
    """The order at -10 should wait for its neighbour, and not join the urgent ones at 10."""
    points = np.array([[0, 0], [10, 0], [10, 1], [-10, 0], [-10, 1]]) + np.array([0, seed / 10])
    windows = [(0, math.inf), (0, 20), (0, 20), (0, 100), (0, 100)]
    return VRP.from_arrays(points, vehicles=4, windows=windows, release=release)


def eager():
    """Its price is a little over what the detour costs, so it never holds that order."""
    model = Policy.of(learnopt.load_model("waves")).model()
    weights = {name: np.zeros_like(values) for name, values in model.weights.items()}
    weights["spread"] += 1e6
    weights["linear"][-1] = math.log(10.5)
    return replace(model, weights=weights, training={"steps": 0})


def test_the_network_and_its_torch_twin_agree():
    model, network = learnopt.load_model("waves"), PriceNetwork()
    load_weights(network, model)
    features = np.random.default_rng(0).normal(size=(9, len(FEATURES))).astype(np.float32)
    expected = network(torch.tensor(features)).detach().numpy()
    assert Policy.of(model).log_prices(features) == pytest.approx(expected, abs=1e-4)


def test_the_policy_gradient_learns_to_hold_and_reports_the_saving(tmp_path):
    options = {"every": 60, "init": eager(), "config": {"held_out": 1, "learning_rate": 0.5}}
    output = tmp_path / "own.safetensors"
    model = learnopt.train([day(n) for n in range(4)], steps=6, output=output, **options)
    assert learnopt.solve(day(9), every=60, model=eager()).objective > 60
    assert learnopt.solve(day(9), every=60, model=output).objective < 45
    assert model.results["saving_on_the_starting_policy"].startswith("19.")
    assert "release times of 8 past orders" in model.architecture["holds"]
    assert (
        learnopt.train(
            [day(n) for n in range(4)], resume=True, steps=7, output=output, **options
        ).training["steps"]
        == 7
    )


def test_a_policy_that_gains_nothing_is_not_kept(tmp_path):
    config = {"held_out": 1, "learning_rate": 1e-9}
    days, output = [day(n) for n in range(4)], tmp_path / "own.safetensors"
    model = learnopt.train(days, every=60, init=eager(), steps=1, output=output, config=config)
    assert "did not win" in model.results["outcome"]
    assert "history.points" not in model.weights


def test_imitation_comes_closer_to_hindsight(tmp_path):
    config = {"size": 60, "held_out": 1, "hindsight_iterations": 100, "log_steps": 15, "uses": 30}
    learnopt.train(
        "vrp", method="waves", steps=45, output=tmp_path / "new.safetensors", config=config
    )
    rows = (tmp_path / "new.run" / "log.csv").read_text().splitlines()
    wrong = [float(row.split(",")[-1]) for row in rows if "train/wrong" in row]
    assert wrong[-1] < wrong[0]


@pytest.mark.parametrize(
    ("release", "every", "message"),
    [(0, 60, "have no release"), (5, 60, "known at one wave"), (5, None, "need --every")],
)
def test_days_with_nothing_to_learn_are_refused(release, every, message, tmp_path):
    days, output = [day(n, release) for n in range(4)], tmp_path / "own.safetensors"
    with pytest.raises(InputError, match=message):
        learnopt.train(days, method="waves", every=every, output=output)
    assert not output.exists()
