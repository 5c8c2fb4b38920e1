"""The Pyomo example and the manual's page on modelling tools."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import learnopt
from learnopt.problems.milp.generator import generate
from learnopt.problems.milp.instance import MILP

ROOT = Path(__file__).parents[2]


def test_the_commitment_example_is_the_family():
    plan_for = runpy.run_path(ROOT / "benchmarks/commitment_in_pyomo.py")["plan_for"]
    instances = learnopt.read(plan_for(3, 4)), generate("commitment", 4, np.random.default_rng(3))
    ours, theirs = (learnopt.solve(each, method="highs").objective for each in instances)
    assert ours == pytest.approx(theirs)
    programs = [each.linear_part for each in instances]
    assert programs[0].matrix.shape == programs[1].matrix.shape
    assert programs[0].maximise == programs[1].maximise
    relaxed = [MILP.from_linear(replace(each, integer=each.integer & False)) for each in programs]
    ours, theirs = (learnopt.solve(each, method="highs").objective for each in relaxed)
    assert ours == pytest.approx(theirs)


def test_the_page_runs(tmp_path, monkeypatch, capsys):
    """A shipped model stands in for the one that its command trains."""
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/how-to/modelling.md").read_text(), {}
    for code, printed in re.findall(
        r"^```python\n(.*?)^```\n(?:\n```\n(.*?)^```)?", page, re.M | re.S
    ):
        exec(
            code.replace("range(40)", "range(2)").replace("brewery.safetensors", "facility"), names
        )
        assert capsys.readouterr().out == printed
    assert len(list(tmp_path.glob("days/*.sol"))) >= 2
