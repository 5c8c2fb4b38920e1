"""SCIP answers some questions only in some stages, and a solve can stop in any."""

from threading import Event

import pyscipopt
import pytest

import learnopt
from learnopt.api.generate import generate
from learnopt.backends.scip.library import strong_branching_lps
from learnopt.core.budget import Budget
from learnopt.problems.milp.training.decisions.episodes import EpisodeSpec, play, recording

COVER = next(generate("setcover", 50))
EARLY = [{"limits/time": 0}, {"limits/solutions": 1}, {"limits/nodes": 0}, {"limits/memory": 0}]


@pytest.mark.parametrize("limit", EARLY)
def test_a_solve_that_stops_before_the_tree_is_silent(limit, random_policy, capfd):
    result = learnopt.solve(COVER, set=limit)
    assert result.status == ("unknown" if result.solution is None else "feasible")
    assert (result.effort.finished, result.effort.strong_branching_lps) == (False, 0)
    episode = play(EpisodeSpec(COVER, limit, random_policy("branch"), (), seed=0))
    assert (episode.parents, episode.growth) == ([], 2)
    assert capfd.readouterr() == ("", "")


def test_an_episode_that_stops_in_a_restart_has_no_finished_subtree(packing, bare, capfd):
    class Stopper(pyscipopt.Presol):
        def presolexec(self, *_):
            if self.model.getNTotalNodes():
                self.model.interruptSolve()
            return {"result": pyscipopt.SCIP_RESULT.DIDNOTFIND}

    def act(decision, state):
        if len(trajectory.parents) == 4:
            session.model.restartSolve()
        return 0

    settings = bare | {"presolving/maxrounds": -1, "presolving/maxrestarts": -1}
    with recording(packing(0, 5, 20), settings, "branch", False, act, Event()) as (
        session,
        trajectory,
    ):
        session.model.includePresol(Stopper(), "stop", "", 10**8, -1)
        assert session.optimize() == "stopped"
        assert session.model.getStageName() in ("PRESOLVING", "PRESOLVED")
        assert trajectory.end() == {0, 1, 2, 3}
        strong_branching_lps(session.model)
        assert session.bound > 0
    assert capfd.readouterr() == ("", "")


def test_a_callback_may_find_the_time_up_in_a_stage_where_scip_will_not_stop(capfd):
    stages, budget = [], Budget()

    class Early(pyscipopt.Eventhdlr):
        def eventinitsol(self):
            budget.stop.set()
            stages.append(session.guard(self.model.getStageName, None))

    with COVER.opened(budget, {"presolving/maxrounds": 0}) as session:
        session.model.includeEventhdlr(Early(), "early", "")
        session.optimize()
    assert stages[0] == "INITSOLVE"
    assert capfd.readouterr() == ("", "")
