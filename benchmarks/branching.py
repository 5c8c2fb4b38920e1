"""What the general branching model gains over SCIP's own rule, and how much of that is learned.

    python benchmarks/branching.py SOURCE... [--lean] [--count 20] [--seeds 1] [--against plain]

A source is a family or a folder. `plain` is the model's own rule with its network replaced by
the pseudocost score. An instance's time is its mean over SCIP's seeds. Ratios are of shifted
geometric means, with 95% intervals.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import learnopt
from learnopt.api.generate import generate
from learnopt.backends.scip.parameters import LEAN
from learnopt.bench.contenders import Contender
from learnopt.bench.race import race
from learnopt.bench.speed import stats_of
from learnopt.core.model import Model
from learnopt.evaluation.statistics import shifted_geometric_mean, speedup
from learnopt.problems.milp.decisions.branch_features import PSEUDOCOST_SCORE
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.options import ProgramOptions


def in_plain_order(model: Model) -> Model:
    """With weights that pass one feature through."""
    weights = {name: np.zeros_like(values) for name, values in model.weights.items()}
    weights["branch.first.weight"][0, PSEUDOCOST_SCORE] = 1
    weights["branch.first.bias"][0] = 1
    weights["branch.second.weight"][0, 0] = 1
    weights["branch.last.weight"][0, 0] = 1
    return replace(model, weights=weights)


def report(title: str, seconds: np.ndarray, rivals: list[str]) -> None:
    """`seconds` has a row for each instance. The model's column is first."""
    ours = seconds[:, 0]
    cells = [f"{title:14} {len(ours):3} in {shifted_geometric_mean(ours, 1):5.2f} s"]
    for name, theirs in zip(rivals, seconds.T[1:], strict=True):
        ratio, low, high = speedup(theirs, ours)
        cells.append(f"over {name} {ratio:.2f} ({low:.2f} to {high:.2f})")
    worst = (ours / seconds[:, 1]).argmax()
    cells.append(f"worst {ours[worst]:.2f} s against {seconds[worst, 1]:.2f}")
    print(" | ".join(cells), flush=True)


def timed(
    instances: list[MILP], entrants: dict[str, ProgramOptions], settings: dict[str, Any]
) -> np.ndarray:
    """Shape (instances, entrants)."""
    contenders = [
        Contender(name, "milp", replace(options, set=settings))
        for name, options in entrants.items()
    ]
    runs = map(stats_of, race(instances, contenders))
    return np.array([[solve.counted_seconds for solve in run] for run in runs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--lean", action="store_true")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--against", nargs="*", choices=["plain", "pscost"], default=["plain"])
    parser.add_argument("--time-limit", type=float, default=20)
    parser.add_argument("--model", default="milp")
    given = parser.parse_args()

    model = learnopt.load_model(given.model)
    options = ProgramOptions(time_limit=given.time_limit, method="scip")
    known = {
        "model": replace(options, model=model),
        "scip": options,
        "pscost": replace(options, method="pscost"),
        "plain": replace(options, model=in_plain_order(model)),
    }
    rivals = ["scip", *given.against]
    entrants = {name: known[name] for name in ["model", *rivals]}
    settings = LEAN if given.lean else {}
    seeded = [{**settings, "randomization/randomseedshift": seed} for seed in range(given.seeds)]
    tables = []
    for source in given.sources:
        if Path(source).is_dir():
            instances = list(learnopt.read_all(source))
        else:
            instances = list(generate(source, None, given.count, 0))
        tables.append(np.mean([timed(instances, entrants, each) for each in seeded], axis=0))
        report(Path(source).name, tables[-1], rivals)
    if len(tables) > 1:
        report("all", np.vstack(tables), rivals)


if __name__ == "__main__":
    main()
