import csv
import json
import signal
from dataclasses import replace

import pytest
import torch

from learnopt import InputError, Model, load_model
from learnopt.core.config import Run
from learnopt.core.options import TrainOptions
from learnopt.learn.loop.checkpoint import read_record
from learnopt.learn.loop.soap import Soap
from learnopt.learn.loop.trainer import LoopConfig, fit
from learnopt.learn.loop.weights import weights_of


class Line:
    """Learns y = 3a - b. At the step `trouble_at`, it calls `trouble`."""

    def __init__(self, trouble_at=None, trouble=None):
        self.layer = torch.nn.Linear(2, 1)
        self.networks = {"line": self.layer}
        self.calls, self.trouble_at, self.trouble = 0, trouble_at, trouble

    def loss(self, rng):
        self.calls += 1
        if self.calls == self.trouble_at:
            self.trouble(self)
        return self.error(torch.tensor(rng.normal(size=(8, 2)), dtype=torch.float32)), {}

    def error(self, x):
        return (self.layer(x)[:, 0] - (3 * x[:, 0] - x[:, 1])).square().mean()

    def validate(self):
        return {"error": self.error(torch.eye(2)).item()}

    def test(self):
        return self.validate()

    def export(self):
        return Model("", "line", {"kind": "line"}, weights_of(self.layer))


def train(path, *trouble, optimizer="soap", init=None, **options):
    config = LoopConfig(optimizer=optimizer, learning_rate=0.08, checkpoint_seconds=0, log_steps=10)
    run = Run("line", TrainOptions(**options), path / "line.safetensors", "train", init)
    return fit(lambda device: Line(*trouble), config, run)


def logged_steps(path):
    with (path / "line.run/log.csv").open() as file:
        return [int(row["step"]) for row in csv.DictReader(file) if row["name"] == "train/loss"]


def crash(_):
    raise SystemExit


def test_a_run_learns_and_leaves_its_model_logs_curve_and_report(tmp_path):
    model = train(tmp_path, steps=120)
    folder = tmp_path / "line.run"
    assert model.weights["weight"][0] == pytest.approx([3, -1], abs=0.1)
    assert load_model(tmp_path / "line.safetensors").describe() == model.describe()
    assert json.loads((folder / "report.json").read_text()) == model.describe()
    assert logged_steps(tmp_path) == list(range(10, 121, 10))
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert b"train/loss" in next((folder / "tensorboard").iterdir()).read_bytes()


@pytest.mark.parametrize("optimizer", ["soap", "adam"])
def test_a_killed_run_resumes_to_the_very_same_weights(tmp_path, optimizer):
    whole = train(tmp_path / "whole", steps=60, optimizer=optimizer)
    with pytest.raises(SystemExit):
        train(tmp_path, 34, crash, steps=60, optimizer=optimizer)
    assert read_record(tmp_path / "line.run/last.safetensors").step == 33
    with pytest.raises(InputError, match="unfinished run"):
        train(tmp_path, steps=60)
    resumed = train(tmp_path, resume=True, optimizer=optimizer)
    assert resumed.weights["weight"].tolist() == whole.weights["weight"].tolist()
    assert logged_steps(tmp_path) == [10, 20, 30, 40, 50, 60]
    with pytest.raises(InputError, match="ended after 60 steps"):
        train(tmp_path, resume=True)


def test_ctrl_c_leaves_a_checkpoint_and_the_model(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, 25, lambda _: signal.raise_signal(signal.SIGINT), time_limit=1000)
    assert read_record(tmp_path / "line.run/last.safetensors").step == 25
    assert load_model(tmp_path / "line.safetensors").training["best_step"] == 25


def test_the_model_has_the_best_weights_and_not_the_last(tmp_path):
    model = train(tmp_path, 70, lambda line: line.layer.weight.data.add_(100), steps=70)
    assert (model.training["best_step"], model.training["steps"]) == (50, 70)
    assert model.results == model.training["validation"]


def test_divergence_is_reported_and_spares_the_model(tmp_path):
    with pytest.raises(InputError, match="diverged at step 59"):
        train(tmp_path, 60, lambda line: line.layer.weight.data.fill_(torch.nan), steps=70)
    assert load_model(tmp_path / "line.safetensors").training["best_step"] == 50


def test_a_time_limit_ends_a_run_and_compute_adds_up_over_init(tmp_path):
    parent = Model("parent", "line", {"kind": "line"}, {}, training={"total_seconds": 100})
    training = train(tmp_path, time_limit=0.2, init=parent).training
    assert training["seconds"] >= 0.2
    assert training["total_seconds"] == pytest.approx(100 + training["seconds"], abs=0.11)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "line.run").mkdir()
    (tmp_path / "line.run/last.safetensors").write_bytes(b"half a file")
    with pytest.raises(InputError, match="checkpoint is damaged"):
        train(tmp_path, resume=True)


def test_the_rate_warms_up_decays_and_cools_down():
    config = LoopConfig(learning_rate=1, warmup_steps=9, cooldown=0.5, decay=0.5, decay_steps=100)
    rates = [config.rate(*at) for at in ((0, 0), (50, 0.2), (100, 0.4), (150, 0.75))]
    assert rates == [0.1, 1, 0.5, 0.25]


def test_snapshots_keep_the_model_of_each_validation(tmp_path):
    config = LoopConfig(learning_rate=0.08, validations=2, snapshots=True)
    run = Run("line", TrainOptions(steps=100), tmp_path / "line.safetensors", "train")
    best = fit(lambda device: Line(), config, run)
    kept = {path.stem: load_model(path) for path in (tmp_path / "line.run").glob("step-*")}
    assert set(kept) == {"step-0", "step-50", "step-100"}
    assert (kept["step-100"].weights["weight"] == best.weights["weight"]).all()
    assert kept["step-0"].training["validation"]["error"] > 1 > best.training["validation"]["error"]
    fit(lambda device: Line(), config, replace(run, options=TrainOptions(steps=2)))
    assert {path.stem for path in (tmp_path / "line.run").glob("step-*")} == {"step-0", "step-2"}
    assert {path.stem for path in (tmp_path / "line.run/previous-snapshots").iterdir()} == set(kept)


def test_a_checkpoint_is_not_called_a_damaged_model(tmp_path):
    train(tmp_path, steps=1)
    with pytest.raises(InputError, match="a checkpoint, which only --resume reads"):
        load_model(tmp_path / "line.run/best.safetensors")


def test_soap_moves_a_stack_of_parameters_as_it_moves_each_alone():
    torch.manual_seed(0)
    shapes = [(4, 3), (4, 3), (3,), (3,)]
    together, alone = ([torch.zeros(s, dtype=torch.float64) for s in shapes] for _ in range(2))
    optimizers = [Soap(together, 0.1), *(Soap([parameter], 0.1) for parameter in alone)]
    for _ in range(45):
        for one, other in zip(together, alone, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(together, alone, atol=1e-3, rtol=0)
    assert together[0].abs().max() > 0.1
