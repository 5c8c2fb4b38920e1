import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import learnopt
from learnopt.decode.scorer import Observation
from learnopt.problems.milp.decisions.branch_features import FEATURES, PSEUDOCOST_SCORE
from learnopt.problems.milp.decisions.policy import policies_of

INTERFACES = Path(__file__).parent.parent / "benchmarks/interfaces"


def test_the_interfaces_benchmark_runs_the_cases_that_are_named():
    words = [sys.executable, INTERFACES, "check knapsack", "read solomon"]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    rows = {row[0]: dict(zip(lines[0], row, strict=True)) for row in lines[2:]}
    assert rows.keys() == {"check knapsack .csv", "read solomon"}
    lost = [float(row["lost: ms"]) for row in rows.values()]
    assert lost == sorted(lost, reverse=True)
    assert float(rows["check knapsack .csv"]["objective"]) == pytest.approx(1)


def test_branching_with_learning_off_ranks_by_the_pseudocost_score():
    in_plain_order = runpy.run_path(INTERFACES.parent / "branching.py")["in_plain_order"]
    [policy] = policies_of(in_plain_order(learnopt.load_model("milp")))
    features = np.random.default_rng(0).uniform(-1, 1, (20, FEATURES)).astype(np.float32)
    scores = policy.scorer()(Observation(features))
    assert scores.argsort().tolist() == features[:, PSEUDOCOST_SCORE].argsort().tolist()
    assert policy.scorer_config.shortlist


def test_the_time_to_a_gap_is_read_off_the_line_through_the_efforts():
    time_to_reach = runpy.run_path(INTERFACES.parent / "tours.py")["time_to_reach"]
    gaps, times = np.array([1, 1 / 4, 1 / 16, 0]), np.array([1.0, 2, 4, 8])
    assert time_to_reach(1 / 9, gaps, times) == pytest.approx(3)
