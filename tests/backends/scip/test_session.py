import math
import signal

import numpy as np
import pytest

from learnopt.backends.scip.files import load
from learnopt.backends.scip.progress import Progress
from learnopt.backends.scip.session import open_session
from learnopt.core.budget import Budget, stop_on_interrupt
from learnopt.problems.milp.generator import generate

HARD = generate("setcover", 1000, np.random.default_rng(0))


def press_ctrl_c_once_there_is_a_solution(progress):
    if math.isfinite(progress.best):
        signal.raise_signal(signal.SIGINT)


def test_ctrl_c_stops_plain_scip_with_its_incumbent():
    with stop_on_interrupt() as stop:
        budget = Budget(None, stop)
        with open_session(budget, {}) as session:
            load(session.model, HARD.text, "mps")
            progress = Progress(session)
            ending = session.optimize(lambda: press_ctrl_c_once_there_is_a_solution(progress))
            assert ending == "stopped"
            assert session.model.getStatus() == "userinterrupt"
            assert -math.inf < session.bound < session.model.getObjVal()


def test_ctrl_c_with_no_handler_is_raised():
    with open_session(Budget(), {}) as session:
        load(session.model, HARD.text, "mps")
        progress = Progress(session)
        with pytest.raises(KeyboardInterrupt):
            session.optimize(lambda: press_ctrl_c_once_there_is_a_solution(progress))


@pytest.mark.parametrize(("budget", "own"), [(None, 0.05), (600, 0.05), (0.05, 600)])
def test_the_shorter_time_limit_holds(budget, own):
    with open_session(Budget(budget), {"limits/time": own}) as session:
        load(session.model, HARD.text, "mps")
        assert session.optimize() == "stopped"
        assert session.model.getParam("limits/time") <= 0.05
