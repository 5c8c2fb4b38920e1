from typing import NamedTuple

import numpy as np
import pytest

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.references import Reference
from learnopt.core.clock import clock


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


@pytest.mark.parametrize("python_first", [True, False])
def test_a_kernel_that_python_and_a_kernel_both_call_is_looked_up_once(python_first):
    @kernel
    def first_tail(ends):
        return ends.tails[0]

    @kernel
    def through(tails):
        return first_tail(Ends(tails, tails))

    tails = np.arange(3, 6)
    calls = [lambda: first_tail(Ends(tails, tails)), lambda: through(tails)]
    assert [call() for call in calls[:: 1 if python_first else -1]] == [3, 3]
    spent_loading = clock.lost
    assert [call() for call in calls] == [3, 3]
    assert clock.lost == spent_loading
