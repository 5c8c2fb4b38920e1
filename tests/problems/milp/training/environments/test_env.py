import gc
import threading

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import learnopt
from learnopt.problems.milp.formats.read import parse_program
from learnopt.problems.milp.training.environments.action_spaces import candidate_of

ENVS = [learnopt.BranchingEnv, learnopt.NodeSelectionEnv, learnopt.CutSelectionEnv]


def run(env, seed):
    observation, info = env.reset(seed=seed)
    first, rewards, ended = info["nodes"], [], False
    while not ended:
        assert observation in env.observation_space
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
        rewards.append(reward)
        ended = terminated or truncated
    assert sum(rewards) == first - info["nodes"]
    return rewards, terminated, info


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", ENVS)
def test_it_is_a_seeded_gymnasium_environment_that_reaches_the_optimum(make, packing):
    instance = packing(0, 5, 20)
    env = make(instance)
    check_env(env, skip_render_check=True)
    rewards, terminated, info = run(env, 1)
    assert terminated
    assert len(rewards) > 2
    assert info["primal"] == pytest.approx(learnopt.solve(instance).objective)
    assert run(env, 1)[0] == rewards


def test_the_mask_holds(packing):
    env = learnopt.BranchingEnv(packing(0, 5, 20))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    observation, _ = env.reset(seed=0)
    count = len(observation["candidates"])
    assert observation["action_mask"].tolist() == [1] * count + [0] * (
        len(observation["columns"]) - count
    )
    assert observation["edges"].max(axis=0).tolist() == [
        len(observation["columns"]) - 1,
        len(observation["rows"]) - 1,
    ]
    with pytest.raises(learnopt.InputError, match="masked"):
        env.step(count)
    env.step(count - 1)
    env.close()


def test_reset_close_and_dropping_it_end_the_solve(packing):
    before = set(threading.enumerate())
    env = learnopt.BranchingEnv(packing(0, 8, 40))
    for seed in range(3):
        env.reset(seed=seed)
        env.step(0)
    env.close()
    env.close()
    env.reset()
    del env
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


def test_a_limit_truncates(packing):
    assert not run(learnopt.BranchingEnv(packing(0, 8, 40), set={"limits/nodes": 5}), 0)[1]


@pytest.mark.parametrize(
    "body",
    [
        "x <= 1\nEnd",
        "x >= 1\nEnd",
        "x >= 2\n x <= 1\nGeneral\n x\nEnd",
        "2 x <= 3\nGeneral\n x\nEnd",
    ],
    ids=["lp", "unbounded", "infeasible", "root"],
)
def test_a_solve_without_a_decision_is_one_step(body):
    env = learnopt.BranchingEnv(parse_program(f"Maximize\n x\nSubject To\n {body}\n", "lp"))
    env.reset()
    assert env.step(0)[2:4] == (True, False)


def test_an_error_in_a_reward_is_itself(packing):
    class Broken:
        def __call__(self, before, after):
            raise ZeroDivisionError

    env = learnopt.BranchingEnv(packing(0, 5, 20), reward=Broken())
    env.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    env.close()


def test_a_family_gives_new_instances():
    env = learnopt.BranchingEnv("auction", size=30)
    assert env.reset(seed=0)[1]["dual"] != env.reset(seed=1)[1]["dual"]
    env.close()


@pytest.mark.parametrize("make", ENVS)
def test_reset_takes_the_instance_that_is_asked_for(make):
    env = make(
        [parse_program(f"Maximize\n x\nSubject To\n x <= {n}\nEnd\n", "lp") for n in range(5)]
    )
    assert [env.reset(seed=0, options={"instance": n})[1]["primal"] for n in range(5)] == [
        *range(5)
    ]
    for options in ({"instance": 5}, {"instance": -1}, {"instance": "a"}, {"instanse": 0}):
        with pytest.raises(learnopt.InputError, match="instance"):
            env.reset(options=options)
    env.close()


@pytest.mark.parametrize("make", ENVS)
def test_a_vector_environment_samples_every_candidate_and_no_other_action(make, packing):
    envs = gymnasium.vector.SyncVectorEnv([lambda n=n: make(packing(n, 5, 20)) for n in range(2)])
    envs.action_space.seed(0)
    observation, _ = envs.reset(seed=0)
    counts = []
    for _ in range(8):
        masked = [envs.action_space.sample(observation["action_mask"]) for _ in range(100)]
        free = [envs.action_space.sample() for _ in range(100)]
        assert all(actions in envs.action_space for actions in masked + free)
        for number, candidates in enumerate(observation["candidates"]):
            counts.append(count := len(candidates))
            assert {actions[number] for actions in masked} == {*range(count)}
            assert {candidate_of(actions[number], count) for actions in free} == {*range(count)}
        observation, *_ = envs.step(free[0])
    envs.close()
    assert max(counts) > 1
