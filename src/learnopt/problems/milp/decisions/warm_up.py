"""Loading the kernels before a solve, since SCIP's clock would count that against its limit."""

from functools import cache

import numpy as np

from learnopt.backends.scip.files import load
from learnopt.backends.scip.parameters import LEAN, parse_settings
from learnopt.backends.scip.session import open_session
from learnopt.core.budget import Budget
from learnopt.core.clock import clock
from learnopt.problems.milp.decisions.policy import Policy, ScorerConfig

# Its LP has all three variables at a half.
_TRIANGLE = b"Max\n a + b + c\nST\n a + b <= 1\n b + c <= 1\n a + c <= 1\nBinary\n a b c\nEnd\n"
_BARE = {**LEAN, "heuristics/emphasis": "off", "presolving/emphasis": "off"}


@cache
def warm_up(graph: bool) -> None:
    scorer_config = ScorerConfig(width=16, graph_width=16 * graph, shortlist=2)
    shapes = scorer_config.shape("branch").weight_shapes()
    policy = Policy(
        "branch", scorer_config, {name: np.zeros(shape) for name, shape in shapes.items()}
    )
    with clock.paused(), open_session(Budget(), parse_settings(_BARE)) as session:
        load(session.model, _TRIANGLE, "lp")
        policy.install(session.model, session.guard)
        session.optimize()
