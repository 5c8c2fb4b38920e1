"""One run of annealing, as Python drives it: in epochs, each shared among the threads."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.vrp.engine.data import Data
from learnopt.problems.vrp.engine.drive.anneal import anneal
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.epochs import Epoch
from learnopt.problems.vrp.engine.drive.grace import Grace
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.schedule import Schedule
from learnopt.problems.vrp.engine.drive.solution import Solution, best, current, load
from learnopt.problems.vrp.engine.drive.start import mended
from learnopt.problems.vrp.engine.drive.threads import FEWEST_ROUTES, partition
from learnopt.problems.vrp.engine.moves.settings import HARD
from learnopt.problems.vrp.engine.route.nodes import UNSERVED, State, new_state

_COOLING_SECONDS = 0.2


class Scored(NamedTuple):
    """A plan that keeps every rule. The lower its first two fields, the better."""

    missing: tuple[float, ...]
    cost: float
    plan: Solution


def better(a: Scored, b: Scored | None) -> Scored:
    return b if b is not None and b[:2] < a[:2] else a


@dataclass
class Annealer:
    """It holds a state for each thread."""

    prepared: Prepared
    pool: ThreadPool
    rng: np.random.Generator
    grace: Grace
    states: list[State] = field(default_factory=list)
    penalties: Floats = field(default_factory=lambda: np.full(2, HARD))
    """For load and for time: the usual ones, part of the way through its last run."""

    def state(self, worker: int = 0) -> State:
        prepared = self.prepared
        vehicles = min(prepared.instance.vehicles, len(prepared.clients))
        while len(self.states) <= worker:
            self.states.append(new_state(prepared.data, vehicles, self.rng))
        return self.states[worker]

    def mended(self, plan: Solution) -> Scored:
        state = self.state()
        plan = mended(self.prepared, state, plan, self.grace)
        return Scored(self.prepared.missing(plan), float(state.totals["cost"]), plan)

    def improve(self, start: Scored, hopeless: Ints, schedule: Schedule, effort: Effort) -> Scored:
        """Routes may break rules at a penalty, until near the end.

        The `hopeless` stops wait until then, as they would be forced into routes.
        """
        prepared, budget = self.prepared, effort.budget
        best = start
        plan = start.plan.with_penalty(schedule.first_penalty)
        may_break_rules = True
        stops = prepared.without(hopeless)
        least_missing = prepared.missing(plan._replace(stops=stops))
        for first, last in schedule.epochs(self._workers(plan) > 1):
            # Stops that are left out though any rule may be broken will not all fit.
            has_too_many = first >= schedule.GIVES_UP and prepared.missing(plan) > least_missing
            if may_break_rules and (first >= schedule.soft_until or has_too_many):
                sound = self.mended(plan)
                best = better(best, sound)
                plan, stops = sound.plan, prepared.clients
                may_break_rules = False
            elif may_break_rules and first == schedule.GIVES_UP and best.missing > least_missing:
                best = better(best, self.mended(plan))
                if best.missing > least_missing:
                    schedule = schedule.stricter()
            epoch = Epoch(schedule, first, last, may_break_rules)
            factor = schedule.prize_factor(first)
            plan, found = self.run_epoch(self._with_prizes(factor), plan, stops, epoch, effort)
            best = better(best, found if factor == 1 else None)
            if last == schedule.GIVES_UP and len(plan.sizes):
                self.penalties = np.median(plan.penalties, axis=0)
            budget.report(best.cost if prepared.has_true_costs else None, last)
            if budget.exhausted:
                break
        if budget.stop.is_set():
            return better(best, self._cooled(plan, schedule))
        return better(best, self.mended(plan)) if may_break_rules else best

    def _with_prizes(self, factor: float) -> Data:
        data = self.prepared.data
        if factor == 1:
            return data
        stops = data.stops.copy()
        stops["prize"] *= factor
        return data._replace(stops=stops)

    def _cooled(self, plan: Solution, schedule: Schedule) -> Scored:
        """After Ctrl-C the search may still be hot, and a moment's cooling gains much."""
        sound, clients = self.mended(plan), self.prepared.clients
        effort = Effort(None, Budget(_COOLING_SECONDS))
        epoch = Epoch(schedule.cooler(), 0, 1, soft=False)
        _, cooled = self.run_epoch(self.prepared.data, sound.plan, clients, epoch, effort)
        return better(sound, cooled)

    def _workers(self, plan: Solution) -> int:
        return max(1, min(self.pool.size, len(plan.sizes) // FEWEST_ROUTES))

    def run_epoch(
        self, data: Data, plan: Solution, stops: Ints, epoch: Epoch, effort: Effort
    ) -> tuple[Solution, Scored | None]:
        """The plan that it ended on, and the best that kept every rule, if any did."""
        parts = partition(self.prepared, plan, stops, self._workers(plan), self.rng)
        states = [self.state(worker) for worker in range(len(parts))]
        iterations, budget = effort
        knows_objective = len(parts) == 1 and data is self.prepared.data
        knows_objective &= self.prepared.has_true_costs

        def work(worker: int, own: Budget) -> None:
            part, state = parts[worker], states[worker]
            load(data, state, part.plan, part.stops, part.fleet)
            if len(part.stops):
                seeds = self._seeds(state, part.stops)
                count = iterations and round(iterations * len(part.stops) / len(stops))
                for share, first, last in epoch.steps(Effort(count, own)):
                    anneal(data, state, epoch.schedule.at(share, epoch.soft), seeds, first, last)
                    cost = float(state.totals["best_cost"])
                    own.report(cost if knows_objective and cost < math.inf else None)

        seconds = (budget.time_limit or 0) * epoch.last - budget.elapsed
        self.pool.run(work, len(parts), budget.part(seconds))
        plan = Solution.joined([current(data, state) for state in states])
        cost = sum(float(state.totals["best_cost"]) for state in states)
        if cost == math.inf:
            return plan, None
        found = Solution.joined([best(data, state) for state in states]).with_penalty(HARD)
        return plan, Scored(self.prepared.missing(found), cost, found)

    def _seeds(self, state: State, stops: Ints) -> Ints:
        """Where ruins begin: every stop in turn. Missing ones get a tenth of all turns."""
        required = self.prepared.data.stops["weight"][stops] > 0
        missing = required & (state.nodes["route"][stops] == UNSERVED)
        repeats = len(stops) // (10 * max(1, int(missing.sum())))
        return np.repeat(stops, 1 + repeats * missing)
