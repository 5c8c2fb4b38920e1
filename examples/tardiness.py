"""A problem of your own: order jobs on one machine so that their weighted lateness is least.

Run it with `python examples/tardiness.py [STEPS]`. It trains tardiness.safetensors, and compares
that policy with the usual dispatching rule on instances that it has not seen.
"""

import sys
from types import SimpleNamespace

import numpy as np

import learnopt


class Tardiness:
    """An instance has a row for each job: its duration, its weight and its due time."""

    name = "tardiness"

    def generate(self, size, rng):
        durations, weights = rng.uniform(0.02, 2, (2, size))
        tightness, spread = rng.uniform(0.3, 0.8), rng.uniform(0.2, 1)
        due = durations.sum() * (1 - tightness + spread * rng.uniform(-0.5, 0.5, size))
        return np.column_stack([durations, weights, np.maximum(due, 0)])

    def start(self, instances):
        durations, weights, due = np.moveaxis(np.array(instances, dtype=float), 2, 0)
        now, cost = np.zeros((2, len(instances)))
        waiting = np.ones(due.shape, bool)
        return SimpleNamespace(
            durations=durations, weights=weights, due=due, waiting=waiting, now=now, cost=cost
        )

    def features(self, state):
        slack = state.due - state.now[:, None] - state.durations
        work_left = (state.durations * state.waiting).sum(axis=1, keepdims=True)
        urgency = [np.tanh(slack), np.tanh(slack / 4), np.tanh(slack / (work_left + 1))]
        ratio = np.log(state.weights / state.durations)
        return np.stack([state.durations - 1, state.weights - 1, ratio, *urgency], axis=2)

    def allowed(self, state):
        return state.waiting

    def step(self, state, choices):
        chosen = np.arange(len(choices)), choices
        state.waiting[chosen] = False
        state.now += state.durations[chosen]
        state.cost += state.weights[chosen] * np.maximum(state.now - state.due[chosen], 0)
        return state

    def finished(self, state):
        return ~state.waiting.any(axis=1)

    def cost(self, state):
        return state.cost


def apparent_tardiness_cost(jobs, patience=1.5):
    """The usual rule: the most weight per duration first, discounted by the job's slack."""
    durations, weights, due = jobs.T
    order, now = [], 0.0
    for _ in jobs:
        slack = np.maximum(due - now - durations, 0)
        priority = weights / durations * np.exp(-slack / (patience * durations.mean()))
        priority[order] = -1
        order.append(int(priority.argmax()))
        now += durations[order[-1]]
    return np.array(order)


def main(steps=300, **config):
    problem, rng = Tardiness(), np.random.default_rng(1)
    learnopt.check_problem(problem)
    model = learnopt.train(problem, size=20, steps=steps, config=config)
    cases = [learnopt.Case(problem, problem.generate(20, rng)) for _ in range(200)]
    rule = np.mean([case.evaluate(apparent_tardiness_cost(case.instance)) for case in cases])
    policy = np.mean([learnopt.solve(case, model=model).objective for case in cases])
    print(f"Mean weighted tardiness: the rule {rule:.2f}, the policy {policy:.2f}")
    return rule, policy


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
