"""The features of branching candidates. All lie in -1..1, whatever the program's units."""

import math

from learnopt.backends.scip import relaxation as x
from learnopt.backends.scip.relaxation import Relaxation
from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.core.arrays import Floats
from learnopt.nn.activations import squash
from learnopt.nn.lanes import LANES, load, splat, store
from learnopt.problems.milp.decisions import rows as r

MEASURES = 32
"""These come first: sizes, each given against its mean over the node's candidates."""
FEATURES = MEASURES + 16
PSEUDOCOST_SCORE = 3
"""The measure by which pseudocost branching would choose."""
_OWN = 12
_PER_SIDE = 10


@kernel
def describe_candidates(lp: Relaxation, rows: Floats, features: Floats) -> float:
    """Fill `features`, which is zero, and return a unit of cost that suits the node."""
    unit = mean_gain = 1e-30
    for candidate in range(len(features)):
        unit += _measure(lp, rows, candidate, features[candidate]) / len(features)
        mean_gain += features[candidate, PSEUDOCOST_SCORE] / len(features)
    for candidate in range(len(features)):
        _locate(lp, candidate, len(features), unit, mean_gain, features[candidate, MEASURES:])
    for lane in range(0, MEASURES, LANES):
        sums = splat(1e-20)
        for candidate in range(len(features)):
            sums = sums + load(features, candidate, lane)
        mean = sums / splat(len(features))
        for candidate in range(len(features)):
            size = load(features, candidate, lane)
            store(features, candidate, lane, (size - mean) / (size + mean))
    return unit


@subroutine
def _measure(lp: Relaxation, rows: Floats, candidate: int, sizes: Floats) -> float:
    """Write the candidate's measures, and return the value that flows through it."""
    column = lp.candidates[candidate]
    fields = lp.columns[column]
    history = lp.history[candidate]
    matrix = lp.matrix
    fraction = fields[x.FRACTION]
    flow = flow_squares = largest_flow = 0.0
    for entry in range(matrix.starts[column], matrix.starts[column + 1]):
        row = rows[matrix.rows[entry]]
        value = matrix.values[entry]
        if r.is_live(row):
            up = int(value > 0)
            dual = lp.duals[matrix.rows[entry]]
            side = sizes[_OWN + up * _PER_SIDE :]
            _press(row, dual, abs(value), abs(up - fraction), side)
            flow += dual * abs(value)
            flow_squares += (dual * value) ** 2
            largest_flow = max(largest_flow, dual * abs(value))
    down_gain = history[x.PSEUDO_GAIN]
    up_gain = history[x.PSEUDO_GAIN + 1]
    own = (
        fraction * (1 - fraction),
        down_gain,
        up_gain,
        math.sqrt(down_gain * up_gain),
        abs(fields[x.COST]),
        history[x.INFERENCES],
        history[x.INFERENCES + 1],
        flow,
        math.sqrt(flow_squares),
        largest_flow,
        flow * fraction * (1 - fraction),
        float(matrix.starts[column + 1] - matrix.starts[column]),
    )
    for index in range(_OWN):
        sizes[index] = own[index]
    for index in range(MEASURES):
        sizes[index] = min(sizes[index], 1e30)
    return float(flow + abs(fields[x.COST]))


@inlined
def _press(row: Floats, dual: float, size: float, move: float, side: Floats) -> None:
    """Add a row to the measures of the branch that presses on it."""
    slack = max(0.0, row[r.SLACK])
    excess = max(0.0, size * move - slack)
    tightness = size / (size + 4 * slack)
    price = row[r.PRICE] if row[r.PRICE] < 1e20 else dual
    side[0] += 1
    side[1] += size * (slack < r.TOLERANCE)
    side[2] += tightness
    side[3] += excess
    side[4] += excess * price
    side[5] += excess * dual
    side[6] += 1 / row[r.UNFIXED]
    side[7] += tightness * max(0.0, row[r.FRACTIONAL] - 1)
    side[8] += tightness * row[r.FRACTIONAL_COST]
    side[9] += tightness / row[r.FRACTIONAL] if row[r.FRACTIONAL] else 0.0


@subroutine
def _locate(
    lp: Relaxation, candidate: int, count: int, unit: float, mean_gain: float, features: Floats
) -> None:
    """Where the candidate and the node stand in the search."""
    fields = lp.columns[lp.candidates[candidate]]
    history = lp.history[candidate]
    node = lp.node
    value = fields[x.VALUE]
    gap = max(node[x.GAP], 1e-30)
    values = (
        2 * fields[x.FRACTION] - 1,
        squash(fields[x.COST], unit),
        squash(history[x.PSEUDO_GAIN], gap),
        squash(history[x.PSEUDO_GAIN + 1], gap),
        squash(history[x.BRANCHINGS], 2.0),
        squash(history[x.BRANCHINGS + 1], 2.0),
        squash(fields[x.INCUMBENT] - value, 1.0),
        squash(history[x.MEAN_VALUE] - value, 1.0),
        squash(history[x.ROOT_VALUE] - value, 1.0),
        1 / max(1.0, fields[x.UPPER] - fields[x.LOWER]),
        squash(gap, unit),
        squash(gap, 8 * mean_gain),
        squash(node[x.RISE], gap),
        squash(node[x.DEPTH], 8.0),
        squash(node[x.NODES], 100.0),
        squash(count, 50.0),
    )
    for index in range(FEATURES - MEASURES):
        features[index] = values[index]
