"""Making any policy's network, new or from a model."""

from typing import Any

from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.decode.architecture import read_sizes
from learnopt.decode.local import LocalSizes, view_of
from learnopt.decode.pointer import PointerSizes
from learnopt.decode.problem import Problem
from learnopt.decode.rollout import Decoder
from learnopt.decode.spec import OWN
from learnopt.learn.loop.hardware import find_device
from learnopt.learn.loop.weights import load_weights
from learnopt.learn.policy.local import LocalNetwork
from learnopt.learn.policy.own import OwnNetwork
from learnopt.learn.policy.pointer import PointerNetwork

Network = LocalNetwork | PointerNetwork | OwnNetwork


def count_features(problem: Problem, instance: Any) -> int:
    return int(problem.features(problem.start([instance])).shape[2])


def new_network(problem: Problem, kind: str, instance: Any, **sizes: Any) -> Network:
    """Random weights, from torch's generator, for instances like this one."""
    features = count_features(problem, instance)
    if kind == OWN:
        return OwnNetwork(problem, features)
    if kind == "pointer":
        return PointerNetwork(problem, PointerSizes(features, **sizes))
    view = view_of(problem, None, features)
    return LocalNetwork(problem, LocalSizes(view.features, **sizes), view)


def torch_decoder(problem: Problem, model: Model, device: str | None) -> Decoder:
    """For what no kernel can run: a user's own network, or any on a GPU."""
    return load_network(problem, model).to(find_device(device)).freeze()


def load_network(problem: Problem, model: Model) -> Network:
    """A network with its own copy of the model's weights."""
    network: Network
    if model.kind == OWN:
        network = OwnNetwork(problem, model.architecture.get("features", 0))
    elif model.kind == "pointer":
        network = PointerNetwork(problem, read_sizes(PointerSizes(), model))
    else:
        sizes = read_sizes(LocalSizes(), model)
        network = LocalNetwork(problem, sizes, view_of(problem, model, sizes.features))
    try:
        load_weights(network, model)
    except InputError as error:
        if model.kind != OWN:
            raise
        raise InputError(
            f"The weights of {model.name} do not fit {problem.name}'s network(). Make that as it "
            "was in training, or train anew."
        ) from error
    return network
