"""Random instances that a seed names."""

from collections.abc import Iterator
from copy import copy
from importlib import import_module
from typing import Any

import numpy as np

from learnopt.api.problems import PROBLEMS
from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import check_count

MAX_SIZE = 1_000_000


def generate(
    kind: str,
    size: int = 100,
    count: int = 1,
    seed: int = 0,
    shape: str | None = None,
    first: int = 0,
) -> Iterator[Any]:
    """Named instances, made one at a time, from number `first` of a seed's sequence."""
    check_choice("kind", kind, PROBLEMS)
    check_count("size", size, least=1)
    check_count("count", count, least=1)
    check_count("seed", seed, least=0)
    if size > MAX_SIZE:
        raise InputError(f"--size {size:,} is over the limit of {MAX_SIZE:,}.")
    generator = import_module(f"{PROBLEMS[kind].package}.generator")
    shape = shape or next(iter(generator.SHAPES))
    check_choice(f"{kind} shape", shape, generator.SHAPES)

    def instance(index: int) -> Any:
        # The spawn key keeps these apart from any stream that training seeds with a plain number.
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(size, index)))
        named = copy(generator.generate(size, rng, shape))
        vars(named)["name"] = f"{kind}-{shape}-{size}-seed{seed}-{index:04}"
        return named

    return map(instance, range(first, first + count))
