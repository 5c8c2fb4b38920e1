"""Random instances that a seed names."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from learnopt.api.problems import KINDS, PROBLEMS
from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import check_count

SIZE, MAX_SIZE = 100, 1_000_000


def generate(
    kind: str,
    size: int | None = None,
    count: int = 1,
    seed: int = 0,
    shape: str | None = None,
    first: int = 0,
) -> Iterator[Any]:
    """Named instances, made one at a time, from number `first` of a seed's sequence."""
    check_choice("kind", kind, KINDS)
    check_count("size", size, least=1)
    check_count("count", count, least=1)
    check_count("seed", seed, least=0)
    generator = import_module(f"{PROBLEMS[KINDS[kind]].package}.generator")
    if KINDS[kind] == kind:
        shape = shape or next(iter(generator.SHAPES))
        check_choice(f"{kind} shape", shape, generator.SHAPES)
        make, label = partial(generator.generate, shape=shape), f"{kind}-{shape}"
        usual, largest = SIZE, MAX_SIZE
    elif shape is None:
        make, label = partial(generator.generate, kind), kind
        usual, largest = generator.SMALL_SIZES[kind], generator.MAX_SIZES[kind]
    else:
        raise InputError(f"--shape does not apply to {kind}.")
    chosen = size or usual
    if chosen > largest:
        raise InputError(f"--size {chosen:,} is over the limit of {largest:,}.")

    def instance(index: int) -> Any:
        # The spawn key keeps these apart from any stream that training seeds with a plain number.
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(chosen, index)))
        named = copy(make(chosen, rng))
        vars(named)["name"] = f"{label}-{chosen}-seed{seed}-{index:04}"
        return named

    return map(instance, range(first, first + count))
