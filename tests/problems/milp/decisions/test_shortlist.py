from dataclasses import replace

import numpy as np
import pytest

import learnopt
from learnopt import InputError
from learnopt.backends.scip import relaxation as x
from learnopt.core.budget import Budget
from learnopt.nn.bipartite import Matrix
from learnopt.problems.milp.decisions.branch import Branching
from learnopt.problems.milp.decisions.policy import model_of, policies_of
from learnopt.problems.milp.decisions.protocol import Shortlist
from learnopt.problems.milp.decisions.shortlist import (
    HANDOVER_SHARE,
    LEAST_SHARE,
    RELIABLE,
    fill_shortlist,
)
from learnopt.problems.milp.generator import generate


def lp_with(history):
    ints, floats = np.zeros(0, np.int32), np.zeros(0)
    matrix = Matrix(ints, ints, floats.astype(np.float32))
    return x.Relaxation(
        matrix, ints, floats, floats, floats, np.zeros((0, 8)), ints, history, floats
    )


def test_the_shortlist_is_the_best_that_pseudocosts_do_not_rule_out():
    rng = np.random.default_rng(0)
    for _ in range(300):
        count = rng.integers(2, 9)
        history = rng.uniform(0.01, 1, (count, 8))
        history[:, x.BRANCHINGS : x.BRANCHINGS + 2] = rng.integers(0, 3 * RELIABLE, (count, 2))
        scores = rng.normal(size=count).astype(np.float32)
        reliable = history[:, x.BRANCHINGS : x.BRANCHINGS + 2].min(axis=1) >= RELIABLE
        products = history[:, x.PSEUDO_GAIN] * history[:, x.PSEUDO_GAIN + 1]
        poor = reliable & (products < LEAST_SHARE * products[reliable].max(initial=0))
        ranked = [place for place in np.argsort(-scores) if not poor[place]]
        shortlist = np.zeros(rng.integers(1, 5), np.int32)
        filled = fill_shortlist(lp_with(history), scores, shortlist)
        assert shortlist[:filled].tolist() == ranked[: 1 if reliable[ranked[0]] else len(shortlist)]


def test_scip_strong_branches_on_the_shortlist_alone_and_learns_pseudocosts(packing, bare):
    seen = {}

    def choose(decision):
        count = len(decision.observe(graph=False).features)
        seen["variables"] = decision.candidates()
        return Shortlist(np.arange(count, dtype=np.float32), 2)

    with packing(2, 5, 25).opened(Budget(), {**bare, "limits/totalnodes": 1}) as session:
        scip = session.model
        Branching(scip, choose, session.guard)
        session.optimize()
        tried = [scip.getVarStrongbranchNode(variable) == 1 for variable in seen["variables"]]
        taught = [scip.getVarPseudocost(variable, 1) for variable in seen["variables"]]
        [branched], _, _ = scip.getChildren()[0].getParentBranchings()
        assert len(tried) > 3
        assert tried == [False] * (len(tried) - 2) + [True, True]
        assert len(set(taught[:-2])) == 1
        assert len(set(taught)) == 3
        assert branched.name in [variable.name for variable in seen["variables"][-2:]]


def test_scips_rule_takes_over_once_enough_candidates_were_reliable(packing, bare):
    reliable, shares = [], []

    def choose(decision):
        observation = decision.observe(graph=False)
        if observation is None:
            return None
        lp, count = x.RelaxationReader(decision.scip).read()
        branchings = lp.history[:count, x.BRANCHINGS : x.BRANCHINGS + 2]
        reliable.extend(branchings.min(axis=1) >= RELIABLE)
        shares.append(np.mean(reliable))
        return Shortlist(np.zeros(count, np.float32), 2)

    with packing(2, 8, 35).opened(Budget(), bare) as session:
        Branching(session.model, choose, session.guard)
        session.optimize()
        assert session.model.getNNodes() > 4 * len(shares)
    assert max(shares[:-1]) <= HANDOVER_SHARE < shares[-1]


@pytest.mark.parametrize("family", ["multiknapsack", "cutstock", "mtz", "fixedcharge"])
def test_a_shortlist_of_random_guesses_keeps_the_optimum(family, random_policy, bare):
    instance = generate(family, 7, np.random.default_rng(1))
    model = model_of([random_policy("branch", shortlist=3)])
    result = learnopt.solve(instance, model=model, set=bare)
    assert result.effort.strong_branching_lps > 0
    assert result.objective == pytest.approx(learnopt.solve(instance).objective)


def test_a_network_that_is_always_wrong_costs_far_less_with_a_shortlist(bare):
    [policy] = policies_of(learnopt.load_model("milp"))
    weights = {**policy.weights, "last.weight": -policy.weights["last.weight"]}
    instance = generate("maxcut", 30, np.random.default_rng(0))

    def nodes(shortlist):
        config = replace(policy.scorer_config, shortlist=shortlist)
        model = model_of([replace(policy, weights=weights, scorer_config=config)])
        return learnopt.solve(instance, model=model, set=bare).effort.nodes

    assert nodes(0) > 2 * nodes(2)


def test_only_branching_has_a_shortlist(packing, random_policy):
    model = model_of([random_policy("node")])
    model.architecture["decisions"]["node"]["shortlist"] = 2
    with pytest.raises(InputError, match="only branching"):
        learnopt.solve(packing(0), model=model)
