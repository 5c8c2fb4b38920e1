"""A model's choice of back end, and its settings for each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from learnopt.core.errors import InputError
from learnopt.core.model import Model
from learnopt.core.user_code import UserCode


def backend_of(model: Model) -> str:
    return str(model.architecture.get("backend", "scip"))


def has_own_network(model: Model) -> bool:
    """Whether the weights of a decision are for a user's own torch module."""
    decisions = model.architecture.get("decisions")
    described = decisions.values() if isinstance(decisions, dict) else ()
    return any(isinstance(each, dict) and each.get("width") == 0 for each in described)


def has_periods(model: Model) -> bool:
    """Whether it learned from names with dates or running indices."""
    match model.architecture:
        case {"solution": {"predictor": {"dates": dates, "running": running}}}:
            return bool(dates or running)
    return False


def with_network(model: Model, network: UserCode | None) -> Model:
    """With the module of --network, if that was given."""
    if network is None:
        return model
    if not has_own_network(model):
        raise InputError(f"--network does not apply: {model.name} was not trained with one.")
    return replace(model, network=network)


def settings_alone(model: Model) -> Model:
    """Without its learned solution and decisions."""
    kept = {key: value for key, value in model.architecture.items() if key != "solution"}
    return replace(model, architecture={**kept, "decisions": {}}, weights={})


def with_settings(model: Model, backend: str, settings: Mapping[str, Any]) -> Model:
    """It chooses this back end, with these settings. Those for the other one stay."""
    architecture = {**model.architecture, "backend": backend}
    if backend == "scip":
        return replace(model, architecture=architecture, settings=dict(settings))
    return replace(model, architecture={**architecture, "highs": dict(settings)})
