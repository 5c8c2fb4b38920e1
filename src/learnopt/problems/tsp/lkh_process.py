"""LKH in a worker process.

It holds the GIL, cannot be interrupted, and aborts the whole process on some inputs.
"""

import os
from importlib import import_module

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.parallel import Crashed
from learnopt.parallel.deadline import call_in_time

# LKH looks at its time limit only between trials, and has no tour to give before the first ends.
_GRACE_SECONDS = 1.0


def solve(parameters: str, problem: str, budget: Budget) -> list[int] | None:
    """LKH's tour of the nodes, which count from 1, or None if it had to be stopped."""

    def run(_: Budget) -> list[int]:
        from elkai import _elkai

        return list(_elkai.solve_problem(parameters, problem))

    try:
        return call_in_time("LKH", _prepare, run, budget, _GRACE_SECONDS)
    except (TypeError, Crashed) as error:
        why = "it crashed" if isinstance(error, Crashed) else " ".join(str(error).split())
        raise InputError(f"LKH cannot solve this instance: {why}. Use the method search.") from None


def _prepare() -> None:
    import_module("elkai")
    for stream in (1, 2):  # LKH prints as it goes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
