from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.references import Reference


class Ends(NamedTuple):
    tails: np.ndarray
    heads: np.ndarray


class Mixed(NamedTuple):
    flag: bool
    ends: Ends
    small: np.float32
    pair: tuple
    table: np.ndarray


def mixed():
    table = np.arange(24.0).reshape(2, 3, 4)[:, ::2]
    return Mixed(True, Ends(np.arange(3), np.arange(3, 6)), np.float32(0.5), (7, np.ones(2)), table)


@subroutine
def last_head(ends):
    return ends.heads[-1]


@inlined
def turned(ends):
    return Ends(ends.heads, ends.tails)


def test_every_kind_of_field_is_read_as_python_reads_it():
    @kernel
    def read(given):
        flag, ends, small = given[:3]
        tails, _ = ends
        return flag, tails[1], small, given[-2][0], given.pair[1][1], given.table[1, 1, 3]

    assert read(mixed()) == read.py_func(mixed()) == (True, 1, 0.5, 7, 1, 23)
    [(kind,)] = read.signatures
    assert isinstance(kind, Reference)


def test_a_reference_and_a_tuple_made_in_the_kernel_may_share_a_name():
    @kernel
    def either(given, turn):
        return last_head(turned(given.ends) if turn else given.ends), last_head(given.ends)

    assert [either(mixed(), turn) for turn in (True, False)] == [(2, 5), (5, 5)]


def test_a_store_is_seen_through_another_field_that_holds_the_same_array():
    @kernel
    def count(ends):
        for _ in range(10):
            ends.tails[0] = ends.heads[0] + 1

    shared = np.zeros(1, np.int64)
    count(Ends(shared, shared))
    assert shared[0] == 10
