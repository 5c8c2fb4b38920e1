from learnopt.learn import methods
from learnopt.tsp.policy.problem import Tours


def actor_critic(run):
    return methods.actor_critic(run, Tours(), entropy=0.02)


def supervised(run):
    return methods.supervised(run, Tours())
