"""The LP at SCIP's present node, copied into arrays.

Every row is rewritten as `a @ x <= limit` with `a` of length 1, so an equation gives two.
Costs are those of SCIP's own minimisation.
"""

from typing import NamedTuple

import numpy as np
from pyscipopt import Model

from learnopt.backends.scip.library import pointer_of
from learnopt.backends.scip.native import INFINITY, OKAY, address, double_at, function, pointer_at
from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.core.arrays import Floats, Ints
from learnopt.nn.bipartite import Matrix

# The fields of `Relaxation.columns`. Those after UPPER are read only for unfixed columns.
VALUE, LOWER, UPPER, FRACTION, COST, REDUCED_COST, INTEGRAL, INCUMBENT = range(8)
# The fields of `Relaxation.history`. Each of the first three is a pair: down, then up.
PSEUDO_GAIN = 0
BRANCHINGS = 2
INFERENCES = 4
MEAN_VALUE = 6
ROOT_VALUE = 7
# The fields of `Relaxation.node`. GAP is from this LP to the cutoff, and RISE from the root's LP.
DEPTH, NODES, GAP, RISE = range(4)

_columns = function("SCIPgetLPCols", "p", "p")
_column_count = function("SCIPgetNLPCols", "p", "i")
_rows = function("SCIPgetLPRows", "p", "p")
_row_count = function("SCIPgetNLPRows", "p", "i")
_lp_status = function("SCIPgetLPSolstat", "p", "i")
_objective = function("SCIPgetLPObjval", "p", "d")
_root_objective = function("SCIPgetLPRootObjval", "p", "d")
_cutoff = function("SCIPgetCutoffbound", "p", "d")
_depth = function("SCIPgetDepth", "p", "i")
_nodes = function("SCIPgetNNodes", "p", "l")
_best_solution = function("SCIPgetBestSol", "p", "p")
_solution_value = function("SCIPgetSolVal", "ppp", "d")
_candidates = function("SCIPgetLPBranchCands", "ppppppp", "i")
_branch = function("SCIPbranchVar", "ppppp", "i")
_reliability_branching = function("SCIPexecRelpscostBranching", "ppppiip", "i")

_row_index = function("SCIProwGetIndex", "p", "i")
_row_position = function("SCIProwGetLPPos", "p", "i")
_row_lhs = function("SCIProwGetLhs", "p", "d")
_row_rhs = function("SCIProwGetRhs", "p", "d")
_row_constant = function("SCIProwGetConstant", "p", "d")
_row_norm = function("SCIProwGetNorm", "p", "d")
_row_dual = function("SCIProwGetDualsol", "p", "d")

_column_length = function("SCIPcolGetNNonz", "p", "i")
_column_rows = function("SCIPcolGetRows", "p", "p")
_column_values = function("SCIPcolGetVals", "p", "p")
_column_position = function("SCIPcolGetLPPos", "p", "i")
_column_value = function("SCIPcolGetPrimsol", "p", "d")
_column_lower = function("SCIPcolGetLb", "p", "d")
_column_upper = function("SCIPcolGetUb", "p", "d")
_column_cost = function("SCIPcolGetObj", "p", "d")
_column_reduced_cost = function("SCIPgetColRedcost", "pp", "d")
_column_is_integral = function("SCIPcolIsIntegral", "p", "i")
_column_variable = function("SCIPcolGetVar", "p", "p")

_variable_column = function("SCIPvarGetCol", "p", "p")
_pseudo_gain = function("SCIPgetVarPseudocostVal", "ppd", "d")
_branchings = function("SCIPgetVarPseudocostCount", "ppi", "d")
_inferences = function("SCIPgetVarAvgInferences", "ppi", "d")
_mean_value = function("SCIPvarGetAvgSol", "p", "d")
_root_value = function("SCIPvarGetRootSol", "p", "d")

_LP_OPTIMAL = 1


class Relaxation(NamedTuple):
    matrix: Matrix
    sources: Ints
    """For each row, the position of SCIP's row."""
    scales: Floats
    """For each row, what SCIP's row was multiplied by."""
    limits: Floats
    duals: Floats
    """What a unit more of a row's limit would save."""
    columns: Floats
    candidates: Ints
    """Columns. Only the first few are in use, and likewise in `history`."""
    history: Floats
    node: Floats


class RelaxationReader:
    """Reads the matrix again only when cuts, new columns or a restart have changed it."""

    def __init__(self, model: Model) -> None:
        self.scip = pointer_of(model)
        self._scratch = np.zeros(2, np.intp)
        self.forget()

    def forget(self) -> None:
        """Call it when a run begins: a new run numbers its rows afresh."""
        self._signature: int | None = None

    def read(self) -> tuple[Relaxation, int]:
        """The LP and its number of candidates: none unless it was solved to optimality.

        The next call writes over all but the matrix.
        """
        signature = _signature(self.scip)
        if signature != self._signature:
            self._signature, self.lp = signature, self._read_matrix()
        return self.lp, _read_solution(self.scip, self.lp, self._scratch)

    def branch(self, candidate: int) -> None:
        if _branch_on(self.scip, self.lp.candidates[candidate]) != OKAY:
            raise RuntimeError("SCIP could not branch on a candidate.")

    def branch_among(self, candidates: Ints) -> int:
        """SCIP's reliability branching, as if there were no other candidates. Gives its result.

        It strong-branches on those whose pseudocosts are not yet reliable, and learns from that.
        So it may tighten a bound, or cut off the node, in place of branching.
        """
        count = len(candidates)
        variables = np.empty(count, np.intp)
        numbers = np.empty((2, count))
        result = np.empty(1, np.int32)
        if _branch_among(self.scip, self.lp, candidates, variables, numbers, result) != OKAY:
            raise RuntimeError("SCIP could not branch among the candidates.")
        return int(result[0])

    def _read_matrix(self) -> Relaxation:
        rows, columns, entries = _sizes(self.scip)
        sources = np.empty(2 * rows, np.int32)
        scales = np.empty(2 * rows)
        firsts = np.empty(rows + 1, np.int32)
        count = _split_rows(self.scip, firsts, sources, scales)
        starts = np.empty(columns + 1, np.int32)
        room = 2 * entries
        matrix = Matrix(starts, np.empty(room, np.int32), np.empty(room, np.float32))
        used = _fill_matrix(self.scip, firsts, scales, matrix)
        return Relaxation(
            Matrix(starts, matrix.rows[:used].copy(), matrix.values[:used].copy()),
            sources[:count],
            scales[:count],
            limits=np.empty(count),
            duals=np.empty(count),
            columns=np.zeros((columns, INCUMBENT + 1)),
            candidates=np.empty(columns, np.int32),
            history=np.empty((columns, ROOT_VALUE + 1)),
            node=np.empty(RISE + 1),
        )


@kernel
def _signature(scip: int) -> int:
    signature = 0
    rows = _rows(scip)
    columns = _columns(scip)
    for position in range(_row_count(scip)):
        signature = signature * 1_000_003 + _row_index(pointer_at(rows, position)) + 1
    for position in range(_column_count(scip)):
        signature = signature * 1_000_003 + pointer_at(columns, position)
    return signature


@kernel
def _sizes(scip: int) -> tuple[int, int, int]:
    entries = 0
    for position in range(_column_count(scip)):
        entries += _column_length(pointer_at(_columns(scip), position))
    return _row_count(scip), _column_count(scip), entries


@kernel
def _split_rows(scip: int, firsts: Ints, sources: Ints, scales: Floats) -> int:
    """Make a row for each finite side. Those of SCIP's row i start at `firsts[i]`."""
    count = firsts[0] = 0
    for position in range(len(firsts) - 1):
        row = pointer_at(_rows(scip), position)
        for sign, side in ((1.0, _row_rhs(row)), (-1.0, _row_lhs(row))):
            if abs(side) < INFINITY:
                sources[count] = position
                scales[count] = sign / max(_row_norm(row), 1e-12)
                count += 1
        firsts[position + 1] = count
    return count


@kernel
def _fill_matrix(scip: int, firsts: Ints, scales: Floats, matrix: Matrix) -> int:
    used = matrix.starts[0] = 0
    for position in range(len(matrix.starts) - 1):
        column = pointer_at(_columns(scip), position)
        rows = _column_rows(column)
        values = _column_values(column)
        for entry in range(_column_length(column)):
            source = _row_position(pointer_at(rows, entry))
            if source >= 0:
                for row in range(firsts[source], firsts[source + 1]):
                    matrix.rows[used] = row
                    matrix.values[used] = double_at(values, entry) * scales[row]
                    used += 1
        matrix.starts[position + 1] = used
    return used


@kernel
def _read_solution(scip: int, lp: Relaxation, scratch: Ints) -> int:
    if _lp_status(scip) != _LP_OPTIMAL:
        return 0
    objective = _objective(scip)
    lp.node[DEPTH] = _depth(scip)
    lp.node[NODES] = _nodes(scip)
    lp.node[GAP] = _cutoff(scip) - objective
    # Until the root is left, SCIP gives a huge number for its objective.
    lp.node[RISE] = max(0.0, objective - _root_objective(scip))
    _read_rows(scip, lp)
    _read_columns(scip, lp.columns)
    # SCIP writes a pointer to the first word, and an int to the second.
    variables = address(scratch)
    count = address(scratch) + scratch.itemsize
    if _candidates(scip, variables, 0, 0, 0, count, 0) != OKAY:
        return 0
    for candidate in range(scratch[1]):
        _read_candidate(scip, pointer_at(scratch[0], candidate), lp, candidate)
    return int(scratch[1])


@subroutine
def _read_rows(scip: int, lp: Relaxation) -> None:
    rows = _rows(scip)
    for index, scale in enumerate(lp.scales):
        row = pointer_at(rows, lp.sources[index])
        side = _row_rhs(row) if scale > 0 else _row_lhs(row)
        lp.limits[index] = (side - _row_constant(row)) * scale
        lp.duals[index] = max(0.0, -_row_dual(row) / scale)


@subroutine
def _read_columns(scip: int, table: Floats) -> None:
    columns = _columns(scip)
    incumbent = _best_solution(scip)
    for index in range(len(table)):
        column = pointer_at(columns, index)
        fields = table[index]
        fields[VALUE] = _column_value(column)
        fields[LOWER] = _column_lower(column)
        fields[UPPER] = _column_upper(column)
        if fields[LOWER] < fields[UPPER]:
            fields[COST] = _column_cost(column)
            fields[REDUCED_COST] = _column_reduced_cost(scip, column)
            fields[INTEGRAL] = _column_is_integral(column)
            fields[FRACTION] = fields[INTEGRAL] * (fields[VALUE] - np.floor(fields[VALUE]))
            fields[INCUMBENT] = fields[VALUE]
            if incumbent:
                fields[INCUMBENT] = _solution_value(scip, incumbent, _column_variable(column))


@inlined
def _read_candidate(scip: int, variable: int, lp: Relaxation, candidate: int) -> None:
    column = lp.candidates[candidate] = _column_position(_variable_column(variable))
    fraction = lp.columns[column, FRACTION]
    history = lp.history[candidate]
    for up in range(2):
        history[PSEUDO_GAIN + up] = _pseudo_gain(scip, variable, up - fraction)
        history[BRANCHINGS + up] = _branchings(scip, variable, up)
        history[INFERENCES + up] = _inferences(scip, variable, up)
    history[MEAN_VALUE] = _mean_value(variable)
    history[ROOT_VALUE] = _root_value(variable)


@kernel
def _branch_on(scip: int, column: int) -> int:
    return int(_branch(scip, _column_variable(pointer_at(_columns(scip), column)), 0, 0, 0))


@kernel
def _branch_among(
    scip: int, lp: Relaxation, candidates: Ints, variables: Ints, numbers: Floats, result: Ints
) -> int:
    values, fractions = numbers[0], numbers[1]
    for place, candidate in enumerate(candidates):
        column = lp.candidates[candidate]
        variables[place] = _column_variable(pointer_at(_columns(scip), column))
        values[place] = lp.columns[column, VALUE]
        fractions[place] = lp.columns[column, FRACTION]
    arrays = address(variables), address(values), address(fractions)
    return int(_reliability_branching(scip, *arrays, len(candidates), 1, address(result)))
