"""How much of the tree is open, which a node's own candidates do not tell."""

from typing import Any

import numpy as np

from learnopt.core.arrays import Floats

_POWERS = np.array([[0], [1], [2], [4]])
"""The first counts the nodes. The others weigh those that are far from being pruned."""


def summarise_open_nodes(scip: Any) -> Floats:
    """The logs of sums of powers of each open node's gap, as a share of the root's gap."""
    node = root = scip.getCurrentNode()
    while root.getDepth():
        root = root.getParent()
    waiting = (other for group in scip.getOpenNodes() for other in group)
    bounds = np.array([each.getLowerbound() for each in (root, node, *waiting)])
    gaps = np.maximum(scip.getCutoffbound() - bounds, 1e-30)
    shares = np.minimum(gaps[1:] / gaps[0], 1)
    summary: Floats = np.log((shares**_POWERS).sum(axis=1) + 1e-4)
    return summary
