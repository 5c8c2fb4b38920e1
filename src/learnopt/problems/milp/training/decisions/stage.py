"""Learning to branch, as a part of `auto`: imitation, then double Q-learning from its weights."""

from dataclasses import replace
from functools import partial

from learnopt.core.model import Model
from learnopt.problems.milp.decisions.policy import Policy, model_of, policies_of, with_policies
from learnopt.problems.milp.decisions.shortlist import USUAL_LENGTH
from learnopt.problems.milp.training.auto.budget_allocation import BudgetAllocation
from learnopt.problems.milp.training.decisions.methods import DecisionTrainer, usual_config

MOST_STEPS = 10_000
"""A scorer this small learns no more after that."""
_IMITATION_SHARE = 0.6
_FEWEST_AGENT_SECONDS = 8


def learn_branching(allocation: BudgetAllocation, start: Model) -> None:
    """`start` has the weights that imitation starts from, if any."""
    evaluator = allocation.evaluator
    pipeline = evaluator.pipeline
    present = evaluator.pipeline.models()[-1]
    training, validation = allocation.for_branching()
    if reason := allocation.why_no_branching(training, present):
        pipeline.conclude("branch", f"not tried: {reason}")
        return
    proof = present.architecture.get("solution", {}).get("proof")
    settings = proof["settings"] if proof else present.settings
    trainer = DecisionTrainer(evaluator.corpus, evaluator.executor, pipeline.stop)

    def trained(part: str, method: str, init: Model, seconds: float) -> Model:
        warm = _branching(init)
        first = replace(model_of(warm, settings), training=init.training if warm else {})
        config = replace(usual_config(method, "branch", bool(warm)), lean=False, test_instances=0)
        train = partial(trainer.train, method, "branch", config)
        return pipeline.train_part(part, seconds, first, train, MOST_STEPS)

    agent_seconds = (1 - _IMITATION_SHARE) * training
    agent_seconds *= agent_seconds >= _FEWEST_AGENT_SECONDS
    imitator = trained("branch", "imitation", start, training - agent_seconds)
    if not (policies := _branching(imitator)):
        pipeline.conclude("branch", "not tried: no solve had such a decision to learn from")
        return
    rules = {"imitation of strong branching": policies}
    if agent_seconds:
        agent = trained("branch-ddqn", "ddqn", imitator, agent_seconds)
        # Its own validation may have found no step to be better than the imitator.
        if agent.training["best_step"]:
            rules["imitation, and then double Q-learning"] = _branching(agent)
    if allocation.can_compare(len(rules) + 2, validation / 2):
        rules["imitation, checked by strong branching"] = [_with_shortlist(policies[0])]
    candidates = [with_policies(present, rule) for rule in rules.values()]
    best, verdict = evaluator.validate(candidates, present, validation)
    pipeline.notes["branch"] = list(rules)[best]
    pipeline.decide("branch", candidates[best], verdict)


def _branching(model: Model) -> list[Policy]:
    return [policy for policy in policies_of(model) if policy.decision == "branch"]


def _with_shortlist(policy: Policy) -> Policy:
    return replace(policy, scorer_config=replace(policy.scorer_config, shortlist=USUAL_LENGTH))
