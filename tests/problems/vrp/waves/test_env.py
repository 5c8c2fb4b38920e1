import math

import pytest
from gymnasium.utils.env_checker import data_equivalence

import learnopt
from learnopt import VRP, InputError


def day():
    """Two orders at one place, an hour apart. Sent together they cost 20, and else 40."""
    windows = [(0, math.inf), (0, 200), (0, 80)]
    points = [[0, 0], [10, 0], [10, 0]]
    return VRP.from_arrays(points, vehicles=2, windows=windows, release=[0, 0, 60])


@pytest.mark.parametrize(("price", "rewards"), [(0, [0, -20]), (math.inf, [-20, -20])])
def test_the_rewards_are_the_cost_of_each_wave(price, rewards):
    env = learnopt.WavesEnv([day()], every=60)
    observation, info = env.reset(seed=0)
    assert observation in env.observation_space
    assert (observation.shape, info["latest"].tolist()) == ((1, len(env.features)), [60])
    steps = [env.step([price]), env.step(price)]
    assert [(reward, is_over) for _, reward, is_over, _, _ in steps] == [
        (rewards[0], False),
        (rewards[1], True),
    ]


def test_a_seed_names_a_generated_day_and_a_wrong_action_is_refused():
    env = learnopt.WavesEnv(size=30)
    assert data_equivalence(env.reset(seed=3)[0], env.reset(seed=3)[0])
    for action in ([1] * 99, -1, math.nan):
        with pytest.raises(InputError, match="An action is"):
            env.step(action)
