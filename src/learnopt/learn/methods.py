from learnopt.learn.actor_critic import ActorCritic, ActorCriticConfig
from learnopt.learn.loop import fit
from learnopt.learn.supervised import Supervised, SupervisedConfig


def actor_critic(run, problem, **defaults):
    config = run.configure(ActorCriticConfig(learning_rate=5e-3, **defaults))
    return fit(lambda device: ActorCritic(problem, config, run, device), config, run)


def supervised(run, problem):
    config = run.configure(SupervisedConfig(learning_rate=5e-3, instances=128))
    return fit(lambda device: Supervised(problem, config, run, device), config, run)
