"""Which constraints some values break. SCIP says only whether any is broken."""

from collections.abc import Iterator

from pyscipopt import Constraint, Model

from learnopt.backends.scip.solutions import is_feasible
from learnopt.core.arrays import Floats


def broken_others(model: Model, values: Floats, tolerance: float) -> Iterator[tuple[str, str]]:
    """The kind and name of each that is not linear, for values that keep every bound."""
    if is_feasible(model, values, tolerance):
        return iter(())
    every = model.getConss(False)
    for constraint in every:
        model.setCheck(constraint, False)

    def broken_among(some: list[Constraint]) -> Iterator[Constraint]:
        for constraint in some:
            model.setCheck(constraint, True)
        holds = is_feasible(model, values, tolerance)
        for constraint in some:
            model.setCheck(constraint, False)
        if not holds and len(some) == 1:
            yield some[0]
        elif not holds and some:
            yield from broken_among(some[: len(some) // 2])
            yield from broken_among(some[len(some) // 2 :])

    others = [constraint for constraint in every if constraint.getConshdlrName() != "linear"]
    return ((broken.getConshdlrName(), broken.name) for broken in broken_among(others))
