"""One run of annealing, as Python drives it: in epochs, each shared among the threads."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.vrp.search import solution
from learnopt.problems.vrp.search.annealing import anneal
from learnopt.problems.vrp.search.data import Data
from learnopt.problems.vrp.search.epochs import Epoch, Limits
from learnopt.problems.vrp.search.partition import FEWEST_ROUTES, partition
from learnopt.problems.vrp.search.prepare import Prepared
from learnopt.problems.vrp.search.schedule import Schedule
from learnopt.problems.vrp.search.solution import Solution
from learnopt.problems.vrp.search.start import mended
from learnopt.problems.vrp.search.state import UNSERVED, State, new_state

_COOLING_SECONDS = 0.2


class Scored(NamedTuple):
    """A plan that keeps every rule. The lower its first two fields, the better."""

    missing: float
    cost: float
    plan: Solution


@dataclass
class Annealer:
    """It holds a state for each thread."""

    prepared: Prepared
    pool: ThreadPool
    rng: np.random.Generator
    states: list[State] = field(default_factory=list)

    def state(self, worker: int = 0) -> State:
        prepared = self.prepared
        vehicles = min(prepared.instance.vehicles, len(prepared.clients))
        while len(self.states) <= worker:
            self.states.append(new_state(prepared.data, prepared.windows, vehicles, self.rng))
        return self.states[worker]

    def mended(self, plan: Solution) -> Scored:
        plan, totals = mended(self.prepared, self.state(), plan), self.state().totals
        return Scored(totals["missing"], totals["cost"], plan)

    def improve(self, start: Scored, hopeless: Ints, schedule: Schedule, limits: Limits) -> Scored:
        """Routes may break rules at a penalty, until near the end.

        The `hopeless` stops wait until then, as they would be forced into routes.
        """
        best, plan, soft = start, start.plan.with_penalty(schedule.first_penalty), True
        stops: Ints = np.setdiff1d(self.prepared.clients, hopeless).astype(np.uint32)
        least_missing = self.prepared.data.stops["weight"][hopeless].sum()
        for first, last in schedule.epochs(self._workers(plan) > 1):
            required = self.prepared.data.stops["weight"] > 0
            too_many = (
                first >= schedule.GIVES_UP and required[stops].sum() > required[plan.stops].sum()
            )
            if soft and (first >= schedule.soft_until or too_many):
                sound = self.mended(plan)
                best, plan, soft = better(best, sound), sound.plan, False
                stops = self.prepared.clients
            elif soft and first == schedule.GIVES_UP and best.missing > least_missing:
                best = better(best, self.mended(plan))
                schedule = schedule.stricter() if best.missing > least_missing else schedule
            epoch = Epoch(schedule, first, last, soft)
            plan, found = self.run_epoch(self.prepared.data, plan, stops, epoch, limits)
            if found is not None:
                best = better(best, found)
            limits.budget.report(best.cost, last)
            if limits.budget.exhausted:
                break
        if limits.budget.stop.is_set():
            return better(best, self._cooled(plan, schedule))
        return best if last == 1 else better(best, self.mended(plan))

    def _cooled(self, plan: Solution, schedule: Schedule) -> Scored:
        """After Ctrl-C the search may still be hot, and a moment's cooling gains much."""
        sound, clients = self.mended(plan), self.prepared.clients
        limits = Limits(None, Budget(_COOLING_SECONDS))
        epoch = Epoch(schedule.cooler(), 0, 1, soft=False)
        cooled = self.run_epoch(self.prepared.data, sound.plan, clients, epoch, limits)[1]
        return better(sound, cooled or sound)

    def _workers(self, plan: Solution) -> int:
        return max(1, min(self.pool.size, len(plan.sizes) // FEWEST_ROUTES))

    def run_epoch(
        self, data: Data, plan: Solution, stops: Ints, epoch: Epoch, limits: Limits
    ) -> tuple[Solution, Scored | None]:
        """The plan that it ended on, and the best that kept every rule, if any did."""
        parts = partition(self.prepared, plan, stops, self._workers(plan), self.rng)
        states = [self.state(worker) for worker in range(len(parts))]
        iterations, budget = limits

        def work(worker: int, own: Budget) -> None:
            part, state = parts[worker], states[worker]
            solution.load(data, state, *part)
            if len(part.stops):
                seeds = self._seeds(state, part.stops)
                count = iterations and round(iterations * len(part.stops) / len(stops))
                for share, first, last in epoch.steps(Limits(count, own)):
                    anneal(data, state, epoch.schedule.at(share, epoch.soft), seeds, first, last)
                    own.report(None)

        self.pool.run(
            work, len(parts), budget.part((budget.time_limit or 0) * epoch.last - budget.elapsed)
        )
        plan = Solution.joined([solution.current(data, state) for state in states])
        if any(state.totals["best_cost"] == math.inf for state in states):
            return plan, None
        missing, cost = (
            sum(s.totals[key] for s in states) for key in ("best_missing", "best_cost")
        )
        missing += data.stops["weight"].sum() - data.stops["weight"][stops].sum()
        return plan, Scored(
            missing, cost, Solution.joined([solution.best(data, s) for s in states])
        )

    def _seeds(self, state: State, stops: Ints) -> Ints:
        """Where ruins begin: every stop in turn. Missing ones get a tenth of all turns."""
        required = self.prepared.data.stops["weight"][stops] > 0
        missing = required & (state.visits["route"][stops] == UNSERVED)
        repeats = len(stops) // (10 * max(1, int(missing.sum())))
        return np.repeat(stops, 1 + repeats * missing)


def better(a: Scored, b: Scored) -> Scored:
    return b if b[:2] < a[:2] else a
