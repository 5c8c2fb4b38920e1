"""An integer program: a linear part as arrays, and whatever else it has."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar, NamedTuple

import numpy as np

from learnopt.backends.entry_names import EntryValues
from learnopt.backends.feasibility import TOLERANCE, broken_rows, broken_special, broken_variables
from learnopt.backends.linear import LinearProgram, Row
from learnopt.backends.scaling import Scaled, scaled
from learnopt.backends.scip import arrays, solutions, special
from learnopt.backends.scip.copying import ScipText, copy_of
from learnopt.backends.scip.scaling import load_scaled
from learnopt.backends.scip.session import Session, open_session
from learnopt.backends.special import SpecialParts
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.errors import InputError
from learnopt.io.text import printable
from learnopt.problems.milp.formats.mps_writer import mps_text


class Values(NamedTuple):
    """A method's solution."""

    by_name: Mapping[str, float]
    """The variables that are not zero."""
    tolerance: float
    """By how much they may break a constraint."""


@dataclass(frozen=True, eq=False)
class MILP:
    """It holds no object of a solver, so it can be sent to a worker."""

    problem: ClassVar[str] = "milp"
    unit: ClassVar[None] = None

    linear_part: LinearProgram = field(repr=False)
    """Every variable and linear row. Arrays of values follow the order of its names."""
    name: str = "milp"
    special: SpecialParts = field(default_factory=SpecialParts, repr=False)
    scip_text: ScipText | None = field(default=None, repr=False)
    """Of a PySCIPOpt model that is not linear. Only SCIP's own format holds all of its kinds."""

    @classmethod
    def from_linear(cls, program: LinearProgram, name: str = "milp") -> "MILP":
        if not program.names:
            raise InputError(f"The program {name} has no variables.")
        return cls(program, name)

    @classmethod
    def from_scip(cls, model: Any) -> "MILP":
        """A copy of a PySCIPOpt model's program, without its parameters, plugins or solutions."""
        program, text = copy_of(model)
        return cls(program, model.getProbName(), scip_text=text)

    @cached_property
    def text(self) -> bytes:
        """As an MPS file."""
        if self.scip_text is not None:
            raise InputError(f"{self.name} is a PySCIPOpt model that MPS cannot hold.")
        return mps_text(self.linear_part, self.special).encode()

    @cached_property
    def digest(self) -> str:
        """The same for two programs only if they are the same, whatever they are called."""
        program = self.linear_part
        digest = hashlib.sha256(repr((program.offset, program.maximise)).encode())
        digest.update("\n".join([*program.names, *program.row_names]).encode())
        limits = program.lower, program.upper, program.row_lower, program.row_upper
        for array in (program.costs, program.integer, *limits, *program.rows):
            digest.update(array.tobytes())
        if self.scip_text is not None:
            digest.update(self.scip_text.content)
        elif not self.is_linear:
            digest.update(self.text)
        return digest.hexdigest()

    @property
    def size(self) -> int:
        """The number of variables."""
        return len(self.linear_part.names)

    @property
    def is_linear(self) -> bool:
        return self.scip_text is None and not self.special.kinds

    @cached_property
    def scaled(self) -> Scaled:
        """The linear part, as solvers get it."""
        products = self.special.objective
        return scaled(self.linear_part, None if products is None else products.values)

    def objective(self, values: Floats) -> float:
        products = self.special.objective
        return self.linear_part.objective(values) + (0 if products is None else products.at(values))

    def restricted(
        self, lower: Floats | None = None, upper: Floats | None = None, rows: Sequence[Row] = ()
    ) -> "MILP":
        """The same variables with other bounds, and more rows."""
        return replace(self, linear_part=self.linear_part.restricted(lower, upper, rows))

    def without_objective(self) -> "MILP":
        program = replace(self.linear_part, costs=np.zeros(self.size), offset=0.0)
        return replace(self, linear_part=program, special=replace(self.special, objective=None))

    def warn(self, message: str) -> None:
        logging.getLogger("learnopt").warning(printable(f"{self.name}: {message}"))

    def check_linear(self, solver: str) -> None:
        if kinds := (self.scip_text or self.special).kinds:
            raise InputError(
                f"{self.name} has {' and '.join(kinds)}, and {solver} takes only linear programs. "
                "Use --method scip."
            )

    @contextmanager
    def opened(self, budget: Budget, settings: Mapping[str, Any]) -> Iterator[Session]:
        """A SCIP session that holds this program, ready to solve."""
        with open_session(budget, settings) as session:
            session.objective_scale = self.scaled.objective_factor
            if self.scip_text is None:
                arrays.load(session.model, self.scaled.program)
                session.helpers = special.load(session.model, self.special, session.objective_scale)
            else:
                load_scaled(session.model, self.scip_text.content, self.scaled)
            yield session

    def holds(self, values: Floats, tolerance: float = TOLERANCE) -> bool:
        """Whether these values keep every bound, integrality and constraint."""
        program = self.scaled.program
        if (
            not np.isfinite(values).all()
            or broken_variables(program, values, tolerance).any()
            or broken_rows(program, values, tolerance).any()
            or any(broken_special(self.special, values, tolerance))
        ):
            return False
        if self.scip_text is None:
            return True
        with self.opened(Budget(), {}) as session:
            return solutions.is_feasible(session.model, values, tolerance)

    def values_of(self, solution: Mapping[str, float], missing: float = 0.0) -> Floats:
        """An array in the order of the variables. Names of no variable are passed over."""
        names = self.linear_part.names
        if isinstance(solution, EntryValues) and solution.names is names and missing == 0:
            return solution.array
        return np.fromiter(map(solution.get, names, repeat(missing)), float, len(names))

    def evaluate(self, solution: Mapping[str, float], tolerance: float = TOLERANCE) -> float:
        """The objective, by the program as it was given. Raises AssertionError if infeasible."""
        values = self.values_of(solution)
        # The count is quicker than comparing the names, and is nearly always enough.
        are_known = (
            np.count_nonzero(values) == len(solution)
            or solution.keys() <= self.linear_part.places.keys()
        )
        if not (are_known and self.holds(values, tolerance)):
            raise AssertionError(f"This is not a feasible solution of {self.name}.")
        return self.objective(values)
