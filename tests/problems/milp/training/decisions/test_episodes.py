import gc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyscipopt
import pytest

from learnopt.core.errors import InputError
from learnopt.problems.milp.training.decisions.episodes import EpisodeSpec, play
from learnopt.problems.milp.training.decisions.rewards import REWARDS, nodes, subtree_size
from learnopt.problems.milp.training.decisions.trajectory import NOBODY
from learnopt.problems.milp.training.decisions.transitions import TARGETS, by_subtree, step_by_step


@pytest.fixture(scope="module")
def spec(packing, bare, random_policy):
    policy = random_policy("branch", graph_width=16)
    return EpisodeSpec(packing(0, 5, 20), bare, policy, (), seed=0, epsilon=0.5, keeps_states=True)


@pytest.fixture(scope="module")
def episode(spec):
    return play(spec)


def test_a_states_return_is_minus_the_size_of_its_subtree(episode):
    transitions = {id(t.state): t for t in by_subtree(episode, nodes)}

    def value(state):
        transition = transitions[id(state)]
        return transition.reward + sum(map(value, transition.successors))

    total = episode.marks[-1].counters.nodes
    assert total > 30
    assert episode.parents.count(NOBODY) == 1
    assert value(episode.states[0]) == -(total - 1)
    assert any(not transition.successors for transition in transitions.values())


def test_steps_follow_the_solver_and_the_last_is_terminal(episode):
    transitions = step_by_step(episode, nodes)
    assert [len(t.successors) for t in transitions] == [1] * (len(transitions) - 1) + [0]
    assert all(a.successors[0] is b.state for a, b in pairwise(transitions))
    assert sum(t.reward for t in transitions) == -(episode.marks[-1].counters.nodes - 1)


def test_a_summary_counts_the_open_nodes_and_weighs_them_by_their_gaps(spec):
    whole = play(replace(spec, summarises=True))
    sums = np.exp(whole.summaries)
    assert sums[0] == pytest.approx(1, rel=1e-3)
    # Until there is an incumbent, each branching opens one node more.
    assert sums[:6, 0] == pytest.approx(np.arange(1, 7), rel=1e-3)
    assert (np.diff(sums, axis=1) <= 0).all()
    assert sums[-1, 1] < sums[-1, 0] / 2
    steps = step_by_step(whole, nodes)
    assert all(a.summaries[1] is b.summaries[0] for a, b in pairwise(steps))


def test_subtree_size_counts_each_node_once_for_each_ancestor(episode):
    depths = {mark.counters.nodes: mark.counters.depth for mark in episode.marks}
    assert sum(t.reward for t in step_by_step(episode, subtree_size)) == -sum(depths.values())


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", REWARDS)
def test_every_reward_pays_something_under_both_targets(episode, name, target):
    total = sum(transition.reward for transition in TARGETS[target](episode, REWARDS[name]))
    assert total > 0 if name == "bounds" else total < 0


def test_what_was_cut_short_is_not_taken_for_an_end(spec, episode):
    short = play(replace(spec, settings={**spec.settings, "limits/totalnodes": 20}))
    whole = {episode.states[step].features.tobytes(): step for step in range(len(episode.states))}
    assert short.growth > 1
    assert all(transition.successors for transition in step_by_step(short, nodes))
    complete, kept = by_subtree(episode, nodes), by_subtree(short, nodes)
    assert 0 < len(kept) < len(short.states)
    for transition in kept:
        twin = complete[whole[transition.state.features.tobytes()]]
        assert (transition.reward, len(transition.successors)) == (
            twin.reward,
            len(twin.successors),
        )


def test_a_reward_that_is_not_finite_is_named(episode):
    with pytest.raises(InputError, match="finite"):
        by_subtree(episode, lambda before, after: after.primal - before.primal)


def test_labels_are_for_the_favourites_and_some_others(spec):
    labelled = play(replace(spec, label_share=1, favourites=2, outsiders=1)).labelled
    scorer = spec.policy.scorer()
    assert max(len(merits) for _, merits in labelled) == 3
    assert all(np.argmax(scorer(state)) == 0 for state, _ in labelled)


def test_episodes_leave_no_solver_behind(spec):
    def living():
        gc.collect()
        return sum(type(thing) is pyscipopt.Model for thing in gc.get_objects())

    before = living()
    for seed in range(3):
        play(replace(spec, seed=seed))
    assert living() <= before
