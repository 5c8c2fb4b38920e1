"""The make-up of a program, by which a model notices one unlike those that it learned from."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from learnopt.backends.linear import LinearProgram
from learnopt.core.arrays import Bools
from learnopt.core.errors import InputError
from learnopt.core.model import Model

Profile = dict[str, list[float]]
"""The least and the most of each share."""

UNLIKE = "it is unlike what the model {} learned from, so that is not used."
_MARGIN = 0.15
_SHORT_ROW = 3


def profile_of(program: LinearProgram) -> dict[str, float]:
    """Shares from 0 to 1, which depend neither on the program's size nor on its names."""
    values = program.rows.values
    return {
        "maximised": float(program.maximise),
        "integer variables": _share(program.integer),
        "unbounded variables": _share(np.isinf(program.upper - program.lower)),
        "variables with a cost": _share(program.costs != 0),
        "equations": _share(program.row_lower == program.row_upper),
        "short rows": _share(np.diff(program.rows.starts) <= _SHORT_ROW),
        "unit coefficients": _share(np.abs(values) == 1),
    }


def range_of(programs: Iterable[LinearProgram]) -> Profile:
    profiles = [profile_of(program) for program in programs]
    return {
        name: [round(extreme(one[name] for one in profiles), 2) for extreme in (min, max)]
        for name in profiles[0]
    }


def with_profile(model: Model, profile: Profile | None) -> Model:
    """With None, the model is for any program."""
    others = {key: value for key, value in model.architecture.items() if key != "profile"}
    return replace(model, architecture=others | ({"profile": profile} if profile else {}))


def is_like(model: Model, program: LinearProgram) -> bool:
    """A model with no profile is for any program."""
    if "profile" not in model.architecture:
        return True
    known = model.architecture["profile"]
    shares = profile_of(program)
    try:
        # A stored model of several families may have a list, with a profile for each.
        return any(_within(one, shares) for one in (known if isinstance(known, list) else [known]))
    except (LookupError, TypeError) as error:
        raise InputError(f"The model {model.name} is damaged: its profile.") from error


def _within(known: Profile, shares: dict[str, float]) -> bool:
    return all(
        known[name][0] - _MARGIN <= share <= known[name][1] + _MARGIN
        for name, share in shares.items()
    )


def _share(holds: Bools) -> float:
    return float(holds.mean()) if len(holds) else 0.0
