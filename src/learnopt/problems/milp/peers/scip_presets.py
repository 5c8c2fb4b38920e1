"""SCIP with its other branching rules and with hand-tuned settings, to measure against."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from learnopt.backends.scip.parameters import LEAN
from learnopt.problems.milp.formats.rows import Rows
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.solve.method import scip


def _rule(name: str) -> dict[str, Any]:
    return {f"branching/{name}/priority": 1_000_000}


_PRESETS = {
    "pscost": _rule("pscost"),
    "random": _rule("random"),
    "strong": _rule("fullstrong"),
    "lean": LEAN,
    "lean-pscost": {**LEAN, **_rule("pscost")},
    "lean-pscost-cuts": {**LEAN, **_rule("pscost"), "separating/emphasis": "fast"},
}
PEERS = {name: partial(scip, preset=preset) for name, preset in _PRESETS.items()}


def warm_up_program() -> MILP:
    """Tiny, yet it takes cuts and branching, so that every learned decision runs."""
    weights = np.random.default_rng(0).integers(10, 100, (5, 25)).astype(float)
    values = weights.sum(axis=0) + np.arange(25)
    limits = weights.sum(axis=1) // 2
    return Rows(values, csc_array(weights), limits, False, maximise=True).as_instance("warm-up")
