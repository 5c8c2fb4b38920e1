"""The instances to learn from: a user's own, or a family's, made where they are needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from learnopt.core.errors import InputError
from learnopt.evaluation.split import Split, split
from learnopt.problems.milp.generator import GENERAL_SIZES, USUAL_SIZES, generate
from learnopt.problems.milp.instance import MILP
from learnopt.problems.milp.learned.profile import Profile, range_of

_ENDLESS = 2**40
_PROFILED_FILES = 24
_PROFILED_RECIPES = 4


class Recipe(NamedTuple):
    """An instance to generate. Checkpoints hold a digest of its repr, so its names must stay."""

    family: str
    size: int
    seed: int
    part: int
    number: int

    @property
    def name(self) -> str:
        return f"{self.family}-{self.size}-{self.number}"


Entry = MILP | Recipe


@lru_cache(maxsize=64)
def _generated(recipe: Recipe) -> MILP:
    # `generate` and `bench` use keys of two numbers, so they never make these instances.
    sequence = np.random.SeedSequence(recipe.seed, spawn_key=(0, recipe.part, recipe.number))
    return generate(recipe.family, recipe.size, np.random.default_rng(sequence))


def opened(entry: Entry) -> MILP:
    return entry if isinstance(entry, MILP) else _generated(entry)


def content_of(entry: Entry) -> str | Recipe:
    return entry.digest if isinstance(entry, MILP) else entry


@dataclass(frozen=True)
class _Recipes(Sequence[Entry]):
    """The families take turns."""

    sizes: dict[str, int]
    seed: int
    part: int

    def __len__(self) -> int:
        return _ENDLESS

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(_ENDLESS)[index]]
        family = list(self.sizes)[index % len(self.sizes)]
        return Recipe(family, self.sizes[family], self.seed, self.part, int(index))


def generated(kind: str, size: int | None, seed: int) -> Split[Entry]:
    """`milp` stands for the families of the general model."""
    if kind == "milp" and size:
        raise InputError("--size counts something else in each family. Name one family with it.")
    sizes = GENERAL_SIZES if kind == "milp" else {kind: size or USUAL_SIZES[kind]}
    return Split(*(_Recipes(sizes, seed, part) for part in range(3)))


def corpus_of(
    source: str | Sequence[MILP], test: Sequence[MILP], size: int | None, seed: int, least: int
) -> Split[Entry]:
    """`least` is the fewest instances that will do for each part."""
    if isinstance(source, str):
        parts = generated(source, size, seed)
        return parts._replace(test=test) if test else parts
    if size:
        raise InputError("--size does not apply to a folder of instances.")
    return split(source, test, content_of, seed, least)


def profile_of_corpus(source: str | Sequence[MILP], corpus: Split[Entry]) -> Profile | None:
    """The general model is for any program, so it has none."""
    if source == "milp":
        return None
    most = _PROFILED_RECIPES if isinstance(source, str) else _PROFILED_FILES
    entries = [*corpus.train[:most], *corpus.validation[:most]][:most]
    return range_of(opened(entry).linear_part for entry in entries)
