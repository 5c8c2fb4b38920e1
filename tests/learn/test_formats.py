"""What a release stored must open in every later one. Never regenerate these folders."""

import shutil
from pathlib import Path

import pytest

import learnopt
from learnopt.core.model import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_solves_and_its_checkpoint_resumes(version, tmp_path):
    shutil.copytree(Path(__file__).parent / f"format-{version}", tmp_path, dirs_exist_ok=True)
    model = tmp_path / "old.safetensors"
    items = learnopt.Knapsack(weights=[4, 6, 1], values=[7, 9, 2], capacity=10)
    assert learnopt.solve(items, method="sample", model=model).objective == 16
    resumed = learnopt.train("knapsack", output=model, resume=True, steps=3)
    assert resumed.training["steps"] == 3
