"""Plain functions as SCIP's branching rule, node selector and cut selector."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from pyscipopt import SCIP_EVENTTYPE, SCIP_RESULT, Branchrule, Model, Nodesel
from pyscipopt.scip import Cutsel

from learnopt.backends.scip.library import c_library, pointer_of

Outcome = TypeVar("Outcome")

BRANCHED: int = SCIP_RESULT.BRANCHED
NOT_RUN: int = SCIP_RESULT.DIDNOTRUN

_NAME = "learnopt"
_PRIORITY = 1_000_000
"""Above all of SCIP's own plugins, and above the priorities that tuned settings give them."""


class Guard(Protocol):
    """Runs a callback's body, and gives the fallback if it fails. `Session.guard` is one."""

    def __call__(self, callback: Callable[[], Outcome], fallback: Outcome) -> Outcome: ...


def unguarded(callback: Callable[[], Outcome], fallback: Outcome) -> Outcome:
    return callback()


def is_open(model: Model) -> bool:
    """Whether plugins can still be added."""
    return bool(model.getStageName() in ("INIT", "PROBLEM"))


def has_plugins(model: Model) -> bool:
    groups = ("branching", "nodeselection", "cutselection")
    return any(name.startswith(f"{g}/{_NAME}/") for name in model.getParams() for g in groups)


def branching_candidates(model: Model) -> list[Any]:
    """The variables that are fractional in this node's LP, of the highest branching priority."""
    variables, _, _, _, count, _ = model.getLPBranchCands()
    return list(variables[:count])


def include_branching(
    model: Model,
    branch: Callable[[], int],
    begin_run: Callable[[], None],
    guard: Guard,
    users: bool = False,
) -> None:
    """`branch` gives SCIP's result. If that is NOT_RUN, the next rule takes the node.

    A user's rule comes before a learned one, and SCIP's own come last.
    """

    class Rule(Branchrule):
        def branchinitsol(self) -> None:
            begin_run()

        def branchexeclp(self, _: bool) -> dict[str, Any]:
            return {"result": guard(branch, NOT_RUN)}

        def branchexecps(self, _: bool) -> dict[str, Any]:
            return {"result": SCIP_RESULT.DIDNOTRUN}

        def branchexecext(self, _: bool) -> dict[str, Any]:
            return {"result": SCIP_RESULT.DIDNOTRUN}

    about = ("user", "the user's", _PRIORITY + 1) if users else (_NAME, "learned", _PRIORITY)
    model.includeBranchrule(Rule(), *about, maxdepth=-1, maxbounddist=1)


def include_node_selection(model: Model, select: Callable[[], Any], guard: Guard) -> None:
    """`select` gives the next node. Waiting leaves are kept in order of their estimates."""

    class Selector(Nodesel):
        def nodeselect(self) -> dict[str, Any]:
            return {"selnode": guard(select, None) or model.getBestNode()}

        def nodecomp(self, first: Any, second: Any) -> int:
            ours = first.getEstimate()
            theirs = second.getEstimate()
            return int(ours > theirs) - int(ours < theirs)

    # When memory runs short, SCIP's depth-first selector takes over.
    model.includeNodesel(Selector(), _NAME, "learned", _PRIORITY, memsavepriority=0)


def include_cut_selection(
    model: Model, select: Callable[[list[Any]], Sequence[int] | None], guard: Guard
) -> None:
    """`select` gets the cuts that SCIP would add, best first, and gives the places of those to add.

    If it gives None, SCIP selects.
    """

    class Selector(Cutsel):
        def cutselselect(
            self, cuts: list[Any], forced: list[Any], _: bool, most: int
        ) -> dict[str, Any]:
            def reply() -> dict[str, Any]:
                usual = _usual_cuts(model, len(cuts), len(forced), most)
                places = select([cuts[index] for index in usual]) if usual else None
                if places is None:
                    return declined
                first = [usual[place] for place in places]
                order = dict.fromkeys([*first, *range(len(cuts))])
                chosen = {"cuts": [cuts[index] for index in order], "nselectedcuts": len(first)}
                return {**chosen, "result": SCIP_RESULT.SUCCESS}

            declined = {"cuts": cuts, "result": SCIP_RESULT.DIDNOTFIND}
            return guard(reply, declined)

    model.includeCutsel(Selector(), _NAME, "learned", _PRIORITY)


def on_each_node(model: Model, notify: Callable[[Any], None], guard: Guard) -> None:
    """Call `notify` with each node, before SCIP works on it."""
    model.attachEventHandlerCallback(
        lambda _, event: guard(lambda: notify(event.getNode()), None), [SCIP_EVENTTYPE.NODEFOCUSED]
    )


_STORED_CUTS = ctypes.CFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.c_void_p)
_SELECT_HYBRID = ctypes.CFUNCTYPE(
    ctypes.c_int,
    *[ctypes.c_void_p] * 4,
    *[ctypes.c_double] * 8,
    *[ctypes.c_int] * 3,
    ctypes.c_void_p,
)
# SCIP's defaults: the shares that make a score good and bad, the most parallelism for a good cut
# and for any other, and the weights of cutoff distance, efficacy, objective and integer support.
_HYBRID = (0.9, 0.0, 0.5, 0.1, 0.0, 1.0, 0.1, 0.1)


def _usual_cuts(model: Model, count: int, forced: int, most: int) -> list[int]:
    """The choice of SCIP's own selector. It drops near-parallel cuts, which Python does slowly."""
    scip = pointer_of(model)
    # The store holds the forced cuts, then those that the selector was given.
    stored = _STORED_CUTS(("SCIPgetCuts", c_library()))(scip)
    offered = stored[forced : forced + count]
    ranked = (ctypes.c_void_p * count)(*offered)
    selected = ctypes.c_int()
    _SELECT_HYBRID(("SCIPselectCutsHybrid", c_library()))(
        scip, ranked, stored, None, *_HYBRID, count, forced, most, ctypes.byref(selected)
    )
    places = {cut: place for place, cut in enumerate(offered)}
    return [places[cut] for cut in ranked[: selected.value]]
