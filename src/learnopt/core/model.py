"""The model file: weights and a description of them, in one safetensors file."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.core.files import replacing
from learnopt.core.user_code import UserCode

FORMAT_VERSION = 1
SUFFIX = ".safetensors"
MAX_BYTES = 256 * 2**20
SHIPPED = Path(__file__).parent.parent / "models"
READING_FAULTS = (SafetensorError, OSError, LookupError, TypeError, ValueError, RuntimeError)
"""What reading a damaged safetensors file and its JSON may raise."""


@dataclass(frozen=True, eq=False)
class Model:
    """Trained weights, with what they are for and how they were made."""

    name: str
    problem: str
    architecture: dict[str, Any]
    """`kind` names the network; the other keys are its sizes."""
    weights: dict[str, Floats] = field(repr=False)
    training: dict[str, Any] = field(default_factory=dict, repr=False)
    """The command, seed and configuration that trained it, and the compute spent."""
    results: dict[str, Any] = field(default_factory=dict, repr=False)
    """Measurements on held-out instances."""
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    """Solver settings that go with the weights."""
    network: UserCode | None = field(default=None, repr=False)
    """Makes the user's own module that the weights are for. No file holds it, or names code."""

    @property
    def kind(self) -> str:
        return str(self.architecture["kind"])

    def describe(self) -> dict[str, Any]:
        """Everything but the name and the weights: the file's metadata."""
        return {
            "format_version": FORMAT_VERSION,
            **{key: getattr(self, key) for key in _DESCRIPTION},
        }

    def save(self, path: str | Path) -> None:
        weights = {name: np.asarray(array, order="C") for name, array in self.weights.items()}
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(save(weights, {"learnopt": json.dumps(self.describe())}))

    def attach(self, scip_model: Any, keep: Iterable[str] = ()) -> None:
        """Add the learned settings and decisions to a PySCIPOpt model, before it is optimized.

        Parameters that are not at SCIP's defaults are left alone, and so are those in `keep`.
        """
        from learnopt.problems.milp.learned.attach import attach

        attach(self, scip_model, keep=keep)

    def check_shapes(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        """Refuse weights that do not fit the network: kernels do not check their bounds."""
        for name, shape in shapes.items():
            if name not in self.weights or self.weights[name].shape != shape:
                raise InputError(
                    f"The model {self.name} is damaged: it needs weights {name} of shape {shape}."
                )


ModelSource = str | Path | Model
_DESCRIPTION = {
    "problem": str,
    "architecture": dict,
    "training": dict,
    "results": dict,
    "settings": dict,
}


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def load_model(source: ModelSource, network: UserCode | None = None) -> Model:
    """Open a shipped model by its name, or a model file by its path.

    One that was trained with a `network` of the user's own needs that again.
    """
    if network is not None:
        from learnopt.problems.milp.learned.settings import with_network

        return with_network(load_model(source), network)
    if isinstance(source, Model):
        return source
    if isinstance(source, str) and source in _shipped_set():
        return _load_shipped(source)
    if not Path(source).is_file():
        raise InputError(
            f"{source}: no such model file. The shipped models are: {', '.join(shipped_names())}."
        )
    return _read(Path(source))


@cache
def _shipped_set() -> frozenset[str]:
    return frozenset(shipped_names())


@cache
def _load_shipped(name: str) -> Model:
    return _read(SHIPPED / f"{name}{SUFFIX}")


def _read(path: Path) -> Model:
    damaged = f"{path}: not a learnopt model, or a damaged one"
    try:
        if path.stat().st_size > MAX_BYTES:
            raise OSError(f"it is over the limit of {MAX_BYTES >> 20} MiB")
        with safe_open(path, framework="numpy") as file:
            if "checkpoint" in file.metadata():
                raise InputError(
                    f"{path} is a checkpoint, which only --resume reads. The run's model is the "
                    f"{SUFFIX} file beside its folder."
                )
            description = json.loads(file.metadata()["learnopt"])
            weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        version = description["format_version"]
        fields = {key: description[key] for key in _DESCRIPTION}
    except InputError:
        raise
    except READING_FAULTS as error:
        raise InputError(f"{damaged} ({error}).") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: model format {version} needs a newer learnopt.")
    well_typed = all(isinstance(fields[key], kind) for key, kind in _DESCRIPTION.items())
    if not well_typed or "kind" not in fields["architecture"]:
        raise InputError(f"{damaged} (its description is incomplete).")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise InputError(f"{damaged} (a weight is not a finite number).")
    # A stored model may switch off the heuristic through which SCIP takes a user's start.
    fields["settings"].pop("heuristics/completesol/freq", None)
    return Model(name=path.stem, weights=weights, **fields)
