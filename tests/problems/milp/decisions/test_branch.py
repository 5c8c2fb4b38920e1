from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csc_array

from learnopt.backends.scip import relaxation as x
from learnopt.backends.scip.files import load
from learnopt.backends.scip.session import open_session
from learnopt.core.budget import Budget
from learnopt.nn.bipartite import DEAD
from learnopt.problems.milp.decisions import rows as r
from learnopt.problems.milp.decisions.branch import Branching
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.generator import generate

MIXED = """Minimize
 3 a + 2 b - 4 c + d + 7 e + 5 f
Subject To
 2 a + 3 b + 5 c + 7 f = 43
 a - 2 b + 3 c >= 1.5
 4 a + 2 c - d + 3 f <= 17.3
 a + b - 1e9 e <= 0.5
 6 b + 4 f - 3 c >= 8.2
Bounds
 a <= 9
 b <= 1e15
 d >= -3
General
 a b c f
Binary
 e
End
"""


def visit(instance, settings, look, nodes=25):
    """What `look` returns at each state. It branches on the last candidate."""
    seen = []

    def choose(decision):
        state = decision.observe(graph=True)
        if state is not None:
            seen.append(look(decision, state))
            return len(state.features) - 1
        return None

    with open_session(Budget(), {**settings, "limits/totalnodes": nodes}) as session:
        load(session.model, instance.text, "mps")
        Branching(session.model, choose, session.guard)
        session.optimize()
    assert seen
    return seen


def dense(lp):
    shape = len(lp.limits), len(lp.columns)
    return csc_array((lp.matrix.values, lp.matrix.rows, lp.matrix.starts), shape).toarray()


def solved(lp, costs, bounds=None):
    bounds = lp.columns[:, [x.LOWER, x.UPPER]] if bounds is None else bounds
    return linprog(costs, dense(lp), lp.limits + 1e-6, bounds=bounds)


def costs_of(scip):
    return np.array([column.getObjCoeff() for column in scip.getLPColsData()])


@pytest.mark.parametrize("cuts", [False, True])
def test_the_copied_lp_is_scips_own(packing, bare, cuts):
    def look(decision, state):
        scip, (lp, count) = decision.scip, decision._reader.read()
        assert solved(lp, costs_of(scip)).fun == pytest.approx(scip.getLPObjVal(), rel=1e-4)
        theirs = [variable.getCol().getLPPos() for variable in scip.getLPBranchCands()[0]]
        assert lp.candidates[:count].tolist() == theirs
        free = lp.columns[:, x.LOWER] < lp.columns[:, x.UPPER]
        reduced = costs_of(scip) + lp.duals @ dense(lp)
        assert lp.columns[free, x.REDUCED_COST] == pytest.approx(reduced[free], abs=1e-2)
        return len(lp.limits)

    settings = {"presolving/maxrounds": 0, "separating/gomory/freq": 1} if cuts else bare
    heights = visit(packing(0, 5, 25), settings, look)
    assert (len(set(heights)) > 1) == cuts


def test_row_summaries_match_plain_sums(bare):
    def look(decision, state):
        lp, rows = decision._reader.read()[0], decision._rows
        matrix, (value, lower, upper) = dense(lp), lp.columns[:, :3].T
        moves = np.maximum(matrix * (upper - value), matrix * (lower - value))
        assert rows[:, r.SLACK] == pytest.approx(lp.limits - matrix @ value, abs=1e-5)
        assert rows[:, r.REACH] == pytest.approx(moves.sum(axis=1), rel=1e-5)
        assert rows[:, r.UNFIXED].tolist() == ((matrix != 0) & (lower < upper)).sum(1).tolist()
        live = (rows[:, r.REACH] > rows[:, r.SLACK] + 1e-5) & matrix[
            :, lp.candidates[: len(state.features)]
        ].any(axis=1)
        assert ((state.graph.places != DEAD) == live).all()
        assert sorted(state.graph.columns) == np.flatnonzero(lower < upper).tolist()
        return live.all()

    assert not all(visit(generate("setcover", 150, np.random.default_rng(3)), bare, look, 6))


def test_features_stay_within_one_with_big_numbers_and_equations(bare):
    def look(_, state):
        tables = state.features, state.graph.column_features, state.graph.row_features
        return max(np.abs(table).max() for table in tables)

    assert all(largest <= 1.0001 for largest in visit(parse_program(MIXED, "lp"), bare, look))


def test_features_ignore_the_units_of_costs_and_rows(packing_rows, bare):
    usual = packing_rows(1, 5, 25)
    usual = replace(usual, costs=usual.costs + np.linspace(0, 0.9, 25) ** 0.5)
    scaled = replace(
        usual, costs=usual.costs * 512, matrix=usual.matrix * 8, limits=usual.limits * 8
    )
    first, second = (
        visit(rows.as_instance("a"), bare, lambda _, state: state.features, 1)[0]
        for rows in (usual, scaled)
    )
    assert np.ptp(first, axis=0).max() > 0.5
    # Before any branching, SCIP's pseudocosts are 1 in any units.
    assert np.delete(first - second, 43, axis=1) == pytest.approx(0, abs=1e-3)


def test_the_expert_multiplies_what_the_two_children_gain(packing, bare):
    def look(decision, state):
        scip, (lp, count) = decision.scip, decision._reader.read()
        products = np.ones(count)
        for place, column in enumerate(lp.candidates[:count]):
            for fixed in (0, 1):
                bounds = lp.columns[:, [x.LOWER, x.UPPER]].copy()
                bounds[column] = fixed
                products[place] *= solved(lp, costs_of(scip), bounds).fun - scip.getLPObjVal()
        merits = decision.advise(np.arange(count))
        assert merits / merits.max() == pytest.approx(products / products.max(), abs=0.01)

    visit(packing(2, 5, 25), bare, look, 1)


def test_the_states_of_a_solve_share_one_matrix(packing, bare):
    matrices = visit(packing(0, 5, 25), bare, lambda _, state: state.graph.matrix)
    assert len(matrices) > 5
    assert all(matrix is matrices[0] for matrix in matrices)
