"""A peer with a hard time limit. Its compiled code can loop without looking at the clock."""

from collections.abc import Callable
from importlib import import_module

from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.parallel import Crashed
from learnopt.parallel.deadline import call_in_time
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes

Peer = Callable[[VRP, Budget, int], Routes]

_GRACE_SECONDS = 5.0
"""A peer may take twice its limit and this much more, since a first plan cannot be cut short."""


def in_worker(solve: Peer, instance: VRP, budget: Budget, seed: int) -> Routes:
    """No routes if it had to be stopped."""
    module = solve.__module__

    def prepare() -> None:
        import_module(module)

    grace = _GRACE_SECONDS + (budget.time_limit or 0)
    try:
        plan = call_in_time(module, prepare, lambda own: solve(instance, own, seed), budget, grace)
    except Crashed:
        raise InputError(f"{instance.name}: the peer crashed. Use the method search.") from None
    return plan or {}
