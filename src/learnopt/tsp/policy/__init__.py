"""Tours built by a learned policy, with no local search."""

from learnopt.tsp.policy.methods import greedy as greedy
from learnopt.tsp.policy.methods import sample as sample
