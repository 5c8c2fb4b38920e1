"""The cities from which a move is worth trying, first come first served."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Bools, Ints


class Queue(NamedTuple):
    ring: Ints
    waiting: Bools
    front: Ints
    """Shape (1,), as is `length`."""
    length: Ints


def new_queue(size: int) -> Queue:
    front, length = np.zeros(1, np.int64), np.zeros(1, np.int64)
    return Queue(np.empty(size, np.int64), np.zeros(size, bool), front, length)


@inlined
def enqueue(queue: Queue, city: int) -> None:
    if not queue.waiting[city]:
        queue.waiting[city] = True
        # A negative index counts from the end of the ring.
        queue.ring[queue.front[0] + queue.length[0] - len(queue.ring)] = city
        queue.length[0] += 1


@inlined
def dequeue(queue: Queue) -> int:
    city = queue.ring[queue.front[0]]
    queue.front[0] = 0 if queue.front[0] + 1 == len(queue.ring) else queue.front[0] + 1
    queue.length[0] -= 1
    queue.waiting[city] = False
    return int(city)
