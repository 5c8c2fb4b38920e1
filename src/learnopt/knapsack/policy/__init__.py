"""Knapsacks packed by a learned policy."""

from learnopt.knapsack.policy.methods import greedy as greedy
from learnopt.knapsack.policy.methods import sample as sample
