"""A GPU computes what the CPU does. These tests are skipped where torch finds none."""

from copy import deepcopy

import numpy as np
import pytest
import torch

import learnopt
from learnopt.api.generate import generate
from learnopt.decode.rollout import Plan
from learnopt.learn.policy.networks import new_network
from learnopt.problems.knapsack.policy.problem import Packing
from learnopt.problems.tsp.policy.problem import Tours

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def twins(problem, size, **sizes):
    instances = [problem.generate(size, np.random.default_rng(seed)) for seed in range(5)]
    torch.manual_seed(0)
    policy = new_network(problem, "pointer", instances[0], **sizes)
    return instances, policy, deepcopy(policy).cuda()


@pytest.mark.parametrize(
    ("problem", "size", "width", "residual", "temperature"),
    [
        (Tours(), 20, 64, True, 1.0),
        (Tours(), 37, 128, False, 0.5),
        (Tours(), 20, 64, True, 0.0),
        (Tours(), 9, 48, True, 1.0),
        (Packing(), 20, 64, True, 1.0),
    ],
)
def test_a_gpu_draws_the_cpus_solutions(problem, size, width, residual, temperature):
    instances, *policies = twins(problem, size, width=width, residual=residual)
    on_cpu, on_gpu = (
        policy.freeze()(instances, Plan(8, temperature, starts=np.arange(5))) for policy in policies
    )
    # Rounding may tip a choice, and then the rest of that solution differs.
    same = np.array([np.array_equal(on_cpu.solution(r), on_gpu.solution(r)) for r in range(40)])
    assert same.mean() >= 0.75
    np.testing.assert_allclose(on_gpu.costs[same], on_cpu.costs[same])


@pytest.mark.parametrize("width", [48, 64])
def test_a_gpu_gives_the_cpus_gradient(width):
    instances, *policies = twins(Tours(), 21, width=width)
    tours = np.random.default_rng(0).random((15, 21)).argsort()
    gradients = []
    for policy in policies:
        rollouts = policy.freeze()(instances, Plan(3, 1.0, forced=tours, record=True))
        loss = policy.log_likelihood(rollouts) @ policy.tensor(rollouts.costs).float()
        parts = torch.autograd.grad(loss, policy.parameters())
        gradients.append(torch.cat([part.ravel().cpu() for part in parts]))
    assert (gradients[1] - gradients[0]).norm() < 0.01 * gradients[0].norm()


@pytest.mark.parametrize("method", ["sample", "active-search"])
def test_solving_on_a_gpu_finds_a_good_tour(method):
    instance = next(generate("tsp", 20))
    result = learnopt.solve(
        instance, method=method, model="pointer-tsp20", samples=600, device="cuda"
    )
    assert result.objective < 1.02 * learnopt.solve(instance).objective


@pytest.mark.parametrize(
    "options",
    [
        {"method": "actor-critic", "policy": "pointer"},
        {"method": "supervised", "policy": "local"},
        {"method": "guide"},
    ],
    ids=str,
)
def test_a_run_on_a_gpu_learns_and_resumes_on_the_cpu(options, tmp_path):
    output, few = tmp_path / "model.safetensors", {"validation_instances": 64, "test_instances": 4}
    config = {"snapshots": True} | ({"held_out": 8} if options["method"] == "guide" else few)
    run = {"size": 12, "output": output, "config": config, **options}
    model = learnopt.train("tsp", steps=60, device="cuda", **run)
    untrained = learnopt.load_model(tmp_path / "model.run" / "step-0.safetensors")
    before, after = (next(iter(m.training["validation"].values())) for m in (untrained, model))
    assert after < 0.95 * before
    assert learnopt.train("tsp", steps=62, resume=True, **run).training["steps"] == 62
