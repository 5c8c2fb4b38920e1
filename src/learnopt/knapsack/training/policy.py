from learnopt.knapsack.policy.problem import Packing
from learnopt.learn import methods


def actor_critic(run):
    return methods.actor_critic(run, Packing(), entropy=0.002)


def supervised(run):
    return methods.supervised(run, Packing())
