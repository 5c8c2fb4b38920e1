"""The methods `greedy` and `sample` for tours."""

from collections.abc import Callable
from dataclasses import replace

from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.decode.methods import Attempt, decode_greedily, decode_samples
from learnopt.decode.spec import PolicyOptions
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.policy.problem import Tours
from learnopt.routing.sparse import count_usable

MOST_STOPS = 10_000
"""Each choice looks at every unvisited stop."""
_ACTIVE_ENTROPY = {"pointer": 0.3}


def greedy(instance: TSP, job: Job) -> Answer:
    return solve_by(decode_greedily, instance, job)


def sample(instance: TSP, job: Job) -> Answer:
    return solve_by(decode_samples, instance, job)


def solve_by(method: Callable[[Attempt], Answer], instance: TSP, job: Job) -> Answer:
    if obstacle := _obstacle(instance, job):
        raise InputError(f"{instance.name}: {obstacle}. Use --method search.")
    answer = method(Attempt(Tours(), instance, job, entropy=_ACTIVE_ENTROPY))
    if answer.solution is None:
        return answer
    return replace(answer, solution=instance.as_solution(answer.solution))


def _obstacle(instance: TSP, job: Job) -> str | None:
    if instance.size > MOST_STOPS:
        return f"a policy takes at most {MOST_STOPS:,} stops, not {instance.size:,}"
    if instance.open:
        return "a policy builds round trips, not paths"
    if instance.fixed_edges:
        return "a policy cannot keep fixed edges"
    legs = instance.size * (instance.size - 1)
    if instance.costs is not None and (
        not instance.symmetric or count_usable(instance.costs) < legs
    ):
        return "a policy needs every leg to be usable, and to cost the same both ways"
    kinds = [PolicyOptions.among(job.options).policy, *(model.kind for model in job.models)]
    if "pointer" in kinds and not _is_flat(instance):
        return "a pointer network reads x and y, not a matrix, three dimensions or the globe"
    return None


def _is_flat(instance: TSP) -> bool:
    has_two_axes = instance.points is not None and instance.points.shape[1] == 2
    return has_two_axes and instance.costs is None and instance.latlon is None
