"""Where `auto` spends its time: on the parts that could matter, and enough on evaluating them."""

from dataclasses import dataclass
from statistics import median

from learnopt.core.model import Model
from learnopt.evaluation.split import LEAST_TO_COMPARE
from learnopt.learn.pipeline.stages import would_do
from learnopt.problems.milp.learned.settings import backend_of
from learnopt.problems.milp.solve.checked import BACKENDS
from learnopt.problems.milp.training.auto.evaluator import PATIENCE, Evaluator
from learnopt.problems.milp.training.tuning.racing import Tuner

SETTINGS_SHARE, BRANCHING_SHARE, TEST_SHARE = 0.5, 0.34, 0.16
"""Of the budget. A part's share includes its validation."""
GRAPH_SHARE = 0.15
"""It is taken from the first two, where it pays for enough solves."""
SOLVING_SHARE, FIXING_SHARE = 0.25, 0.14
"""The most for solving one plant's days, and for choosing what to fix."""
FEWEST_SOLVES = 40
"""The solves by a default solver that a budget should pay for."""
FEWEST_NODES = 5
_FEWEST_RUNS = LEAST_TO_COMPARE + 1
_FEWEST_SECONDS = 4
_FEWEST_GRAPH_SECONDS = 20
_LEAST_BUDGET = 15
_VALIDATION_WITH_STARTS = SETTINGS_SHARE / 8


def solve_limit(seconds: float, workers: int) -> float:
    """The longest solve that a budget can afford."""
    return seconds * min(workers / FEWEST_SOLVES, 1 / 12)


def check_budget(evaluator: Evaluator) -> None:
    """Time the default solvers on a few instances, and say so if the budget is too small."""
    pipeline = evaluator.pipeline
    asked = evaluator.rule.get("limits/time")
    probed, cut_off = evaluator.probe(pipeline.seconds / 15)
    pipeline.check_stop()
    faster = min(probed, key=lambda backend: (probed[backend], backend != "scip"))
    seconds = probed[faster]
    pipeline.notes |= {"default_seconds": evaluator.limit if cut_off else seconds, "probed": probed}
    pipeline.notes["hard"] = cut_off
    pipeline.notes["backends"] = sorted(probed, key=lambda backend: backend != faster)
    takes = "over" if cut_off else "about"
    why = f"default {BACKENDS[faster]} takes {takes} {seconds:.3g} s an instance"
    pipeline.tell(f"{why[0].upper()}{why[1:]}.")
    if cut_off and asked:
        seconds = asked
        why = f"each solve may take {asked:g} s"
    elif cut_off:
        seconds = 2 * seconds
        why = f"{why}, so give --instance-time-limit if you stop it sooner"
    pipeline.warn_if_short(
        max(_LEAST_BUDGET, seconds / solve_limit(1, evaluator.executor.workers)), why
    )


@dataclass(frozen=True)
class BudgetAllocation:
    evaluator: Evaluator
    tuner: Tuner
    wants_graph: bool = False

    def first_tuning(self) -> float:
        """It shows whether branching could matter, and so how long tuning may go on."""
        return self._for_parts() * SETTINGS_SHARE / 3

    def more_tuning(self) -> float:
        pipeline = self.evaluator.pipeline
        whole = pipeline.seconds - self._for_test() - self.for_graph()
        spent = pipeline.seconds - pipeline.remaining
        validations = self.scip_validation()
        validations += 0 if self.start_goes_first() else self.settings_validation()
        if self.tuner.starts:
            whole = whole - spent - validations - self.start_validation()
            spent = 0.0
            validations = 0.0
        share = pipeline.seconds * BRANCHING_SHARE
        if self.tuner.incumbent["back end"] == "scip" and not self._why_not(
            self._divided(share)[0]
        ):
            whole *= SETTINGS_SHARE / (SETTINGS_SHARE + BRANCHING_SHARE)
        return whole - validations - spent

    def settings_validation(self) -> float:
        default = self.evaluator.default_seconds
        own = 0.6 * default if self.tuner.starts else self.usual_solve()
        return self._validation(own + min(default, PATIENCE * own))

    def start_goes_first(self) -> bool:
        """Whether to validate settings on their own only if the start loses.

        Beside a start, HiGHS's serve only the odd day with no prediction. SCIP's serve
        `model.attach` too, and wait only if every solve takes the whole limit.
        """
        evaluator = self.evaluator
        dear = self.seconds_for_both() > evaluator.pipeline.seconds
        can_wait = evaluator.backends[0] == "highs" or evaluator.is_hard
        return bool(self.tuner.starts) and can_wait and dear

    def seconds_for_both(self) -> float:
        """The budget whose usual share pays for that validation."""
        return self._fewest_runs(1.6 * self.evaluator.default_seconds) / _VALIDATION_WITH_STARTS

    def start_validation(self) -> float:
        own = self.usual_solve()
        return self._validation(own + min(self.evaluator.default_seconds, PATIENCE * own))

    def scip_validation(self) -> float:
        """For SCIP's own settings, where HiGHS is chosen. Zero if that cannot be afforded."""
        pipeline = self.evaluator.pipeline
        if "highs" not in (self.evaluator.backends[0], self.tuner.incumbent["back end"]):
            return 0.0
        needed = self._fewest_runs(1.6 * pipeline.notes["probed"]["scip"])
        return needed if needed < 0.1 * pipeline.seconds else 0.0

    def can_compare(self, models: int, seconds: float) -> bool:
        return seconds >= 1.5 * self._fewest_runs(models * self.usual_solve())

    def for_branching(self) -> tuple[float, float]:
        """The seconds of training and of validation."""
        return self._divided(self._for_parts())

    def for_graph(self) -> float:
        seconds = GRAPH_SHARE * self.evaluator.pipeline.seconds
        return seconds if self.wants_graph and seconds >= self._graph_needs() else 0.0

    def why_no_graph(self) -> str:
        return f"the time limit is too small for it. {would_do(self._graph_needs() / GRAPH_SHARE)}"

    def why_no_branching(self, seconds: float, present: Model) -> str | None:
        """Why it is not worth training for so long."""
        proof = present.architecture.get("solution", {}).get("proof")
        if (proof["backend"] if proof else backend_of(present)) != "scip":
            return "HiGHS is the faster back end, and takes no branching rule"
        return self._why_not(seconds)

    def usual_solve(self) -> float:
        """The seconds under the best settings so far."""
        solves = self.tuner.recent_solves()
        recent = [stats.seconds if stats.finished else self.evaluator.limit for stats in solves]
        return median(recent) if recent else self.evaluator.default_seconds

    def _why_not(self, seconds: float) -> str | None:
        nodes = sorted(stats.nodes for stats in self.tuner.recent_solves())
        if nodes and nodes[3 * len(nodes) // 4] < FEWEST_NODES:
            return "the trees are too small for it to matter"
        needed = max(self.usual_solve() / self.evaluator.executor.workers, _FEWEST_SECONDS)
        if seconds >= needed:
            return None
        longer = self.evaluator.pipeline.seconds + 2 * (needed - seconds) / BRANCHING_SHARE
        return f"the time limit is too small for it. {would_do(longer)}"

    def _graph_needs(self) -> float:
        solves = 2 * FEWEST_SOLVES * self.usual_solve() / self.evaluator.executor.workers
        return max(solves, _FEWEST_GRAPH_SECONDS)

    def _validation(self, one_run: float) -> float:
        seconds = self.evaluator.pipeline.seconds
        usual = seconds * (_VALIDATION_WITH_STARTS if self.tuner.starts else SETTINGS_SHARE / 6)
        return min(max(usual, self._fewest_runs(one_run)), 0.3 * seconds)

    def _divided(self, seconds: float) -> tuple[float, float]:
        validation = max(0.4 * seconds, self._fewest_runs(2 * self.usual_solve()))
        return seconds - validation, validation

    def _for_parts(self) -> float:
        return max(0.0, self.evaluator.pipeline.remaining - self._for_test() - self.for_graph())

    def _for_test(self) -> float:
        seconds = self.evaluator.pipeline.seconds
        default = self.evaluator.default_seconds
        needed = self._fewest_runs((3 if self.tuner.starts else 1) * default + self.usual_solve())
        most = 0.2 if self.tuner.starts and not self.evaluator.is_hard else 0.3
        return min(max(TEST_SHARE * seconds, needed), most * seconds)

    def _fewest_runs(self, seconds: float) -> float:
        """What the fewest paired runs that prove anything take, if each takes these seconds."""
        return seconds * -(-_FEWEST_RUNS // self.evaluator.executor.workers)
