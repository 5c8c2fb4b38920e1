"""What a release stored must open in every later one. Never regenerate these folders."""

import shutil
from pathlib import Path

import pytest

import learnopt
from learnopt.api.generate import generate
from learnopt.core.model import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    shutil.copytree(Path(__file__).parent / f"format-{request.param}", tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_a_stored_policy_solves_and_its_checkpoint_resumes(stored):
    model = stored / "old.safetensors"
    items = learnopt.Knapsack(weights=[4, 6, 1], values=[7, 9, 2], capacity=10)
    assert learnopt.solve(items, method="sample", model=model).objective == 16
    resumed = learnopt.train("knapsack", output=model, resume=True, steps=3)
    assert resumed.training["steps"] == 3


def test_a_stored_agent_solves_and_its_checkpoint_resumes(stored):
    model = stored / "agent.safetensors"
    [auction] = generate("auction", 30, 1)
    optimum = learnopt.solve(auction).objective
    assert learnopt.solve(auction, model=model).objective == pytest.approx(optimum)
    resumed = learnopt.train("auction", output=model, resume=True, steps=3)
    assert resumed.training["steps"] == 3


def test_a_stored_auto_run_resumes_from_its_node_stage(stored):
    model = stored / "auto.safetensors"
    resumed = learnopt.train("auction", output=model, resume=True, workers=1)
    assert resumed.results["parts"]["settings"].startswith("kept: 5.00x")
    assert list(resumed.results["parts"]) == ["settings", "branch", "solution"]
    assert (stored / "auto.run/report.html").exists()


def test_a_stored_guide_for_fleets_still_opens_whole(stored):
    guide = learnopt.load_model(stored / "fleet-guide.safetensors")
    assert (guide.problem, guide.kind) == ("vrp", "guide")
    assert sum(weights.size for weights in guide.weights.values()) > 10_000
