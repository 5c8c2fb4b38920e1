"""The bipartite state of Gasse et al., cut down to what can reach a candidate's score.

That is the unfixed columns, and the rows that hold a candidate and could still be broken.
"""

import numpy as np

from learnopt.backends.scip import relaxation as x
from learnopt.backends.scip.relaxation import Relaxation
from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.nn.activations import squash
from learnopt.nn.bipartite import DEAD, Graph
from learnopt.problems.milp.decisions import rows as r

COLUMN_FEATURES = 9
ROW_FEATURES = 8


def live_graph(lp: Relaxation, rows: Floats, candidates: int, unit: float) -> Graph:
    columns = np.empty(len(lp.columns), np.int32)
    places = np.full(len(rows), DEAD, np.int32)
    taken = np.zeros(len(columns), np.bool_)
    column_count, row_count = _find_live(lp, rows, candidates, taken, columns, places)
    graph = Graph(
        lp.matrix,
        columns[:column_count],
        places,
        np.empty((column_count, COLUMN_FEATURES), np.float32),
        np.empty((row_count, ROW_FEATURES), np.float32),
    )
    _describe(lp, rows, unit, graph)
    return graph


@kernel
def _find_live(
    lp: Relaxation, rows: Floats, candidates: int, taken: Bools, columns: Ints, places: Ints
) -> tuple[int, int]:
    matrix = lp.matrix
    row_count = 0
    column_count = candidates
    for candidate in range(candidates):
        column = columns[candidate] = lp.candidates[candidate]
        taken[column] = True
        for row in matrix.rows[matrix.starts[column] : matrix.starts[column + 1]]:
            if places[row] == DEAD and r.is_live(rows[row]):
                places[row] = row_count
                row_count += 1
    for column in range(len(columns)):
        if not taken[column] and lp.columns[column, x.LOWER] < lp.columns[column, x.UPPER]:
            columns[column_count] = column
            column_count += 1
    return column_count, row_count


@kernel
def _describe(lp: Relaxation, rows: Floats, unit: float, graph: Graph) -> None:
    gap = max(lp.node[x.GAP], 1e-30)
    for place, column in enumerate(graph.columns):
        fields = lp.columns[column]
        of_column = (
            squash(fields[x.COST], unit),
            squash(fields[x.REDUCED_COST], unit / 4),
            squash(fields[x.REDUCED_COST], gap),
            fields[x.INTEGRAL],
            2 * r.fractionality(fields),
            squash(fields[x.VALUE] - fields[x.LOWER], 0.5),
            squash(fields[x.UPPER] - fields[x.VALUE], 0.5),
            1.0 * (fields[x.LOWER] + r.TOLERANCE < fields[x.VALUE] < fields[x.UPPER] - r.TOLERANCE),
            squash(fields[x.INCUMBENT] - fields[x.VALUE], 1.0),
        )
        for index in range(COLUMN_FEATURES):
            graph.column_features[place, index] = of_column[index]
    for row, place in enumerate(graph.places):
        if place != DEAD:
            sums = rows[row]
            of_row = (
                squash(lp.limits[row], 0.5),
                squash(lp.duals[row], unit),
                squash(sums[r.SLACK], 0.1),
                1.0 * (sums[r.SLACK] < r.TOLERANCE),
                squash(sums[r.REACH], 1.0),
                squash(sums[r.UNFIXED], 8.0),
                squash(sums[r.FRACTIONAL], 4.0),
                squash(sums[r.PRICE], unit),
            )
            for index in range(ROW_FEATURES):
                graph.row_features[place, index] = of_row[index]
