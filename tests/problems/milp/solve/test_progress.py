import threading
from dataclasses import replace

import numpy as np
import pyscipopt
import pytest
from pyscipopt import SCIP_EVENTTYPE

from learnopt import MILP
from learnopt.backends.interface import Request
from learnopt.backends.scip.progress import Progress
from learnopt.backends.scip.solutions import start_from
from learnopt.core.budget import Budget
from learnopt.problems.milp.solve.retries import solve_program


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("given", ["nothing", "start", "cutoff"])
def test_the_copied_numbers_are_scips_own_at_every_node(sign, given, packing):
    instance = packing(0, 6, 24)  # large enough for the search to improve its best
    optimum = solve_program(instance, Request(), Budget()).objective
    program = instance.linear_part
    program = replace(program, costs=sign * program.costs, offset=70.0, maximise=sign > 0)
    copied, own = [], []

    def compare(*_):
        copied.append((progress.best, progress.bound))
        own.append((session.best, session.bound))

    with MILP.from_linear(program).opened(Budget(), {}) as session:
        if given == "start":
            start_from(session, 1.0 * (np.arange(len(program.costs)) < 4))
        if given == "cutoff":
            session.model.setObjlimit((70 + sign * 0.99 * optimum) * session.objective_scale)
        progress = Progress(session)
        session.model.attachEventHandlerCallback(compare, [SCIP_EVENTTYPE.NODEFOCUSED])
        assert session.optimize() == "optimal"
    assert len(set(own)) > 5
    assert np.array(copied) == pytest.approx(np.array(own))
    assert not progress.lacks_root_bound


def test_no_other_thread_reads_a_model_that_is_being_solved(packing, monkeypatch):
    readers, bounds, reported = set(), [], threading.Event()

    def report(_, bound):
        if bound is not None:
            bounds.append(bound)
            reported.set()

    def wait_for_a_report(*_):
        reported.wait(30)
        reported.set()

    class Model(pyscipopt.Model):
        solver = None

        def optimizeNogil(self):
            self.attachEventHandlerCallback(wait_for_a_report, [SCIP_EVENTTYPE.NODEBRANCHED])
            self.solver = threading.current_thread()
            super().optimizeNogil()
            self.solver = None

        def __getattribute__(self, name):
            solver = super().__getattribute__("solver")
            if name.startswith("get") and solver is not None:
                readers.add("solver" if threading.current_thread() is solver else name)
            return super().__getattribute__(name)

    monkeypatch.setattr(pyscipopt, "Model", Model)
    solved = solve_program(packing(1), Request(progress=report), Budget())
    assert readers == {"solver"}
    assert bounds[0] > solved.objective
