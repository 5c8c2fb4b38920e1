"""Evening out the drivers' days: routes pay for a workload outside a band, which follows them."""

import math
from itertools import pairwise

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.problems.vrp.engine.data import Balance
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.epochs import Epoch
from learnopt.problems.vrp.engine.drive.run import Annealer, Scored
from learnopt.problems.vrp.engine.drive.schedule import Schedule
from learnopt.problems.vrp.engine.drive.solution import Solution, load

EVEN_MINUTES, EVEN_SHARE, EVEN_STOPS = 30.0, 0.05, 1.0
"""The longest and the shortest day count as even within these. The share is for other times."""
_EPOCHS = 32
_RISE, _FALL, _HIGHEST = 1.35, 0.9, 60.0


def balanced(
    annealer: Annealer, start: Scored, by: str, schedule: Schedule, effort: Effort
) -> Scored:
    """The most even plan found and, of those that are even enough, the cheapest."""
    prepared, by_stops = annealer.prepared, by == "stops"
    measuring = Balance(float(not by_stops), float(by_stops), 0.0, math.inf, 0.0)

    def measured(plan: Solution) -> tuple[Scored, Floats]:
        state = annealer.state()
        data = prepared.data._replace(balance=measuring)
        load(data, state, plan, prepared.clients, prepared.fleet)
        workloads = state.routes["workload"][state.routes["size"] > 0]
        return Scored(prepared.missing(plan), float(state.totals["cost"]), plan), workloads

    plan = start.plan
    best, workloads = measured(plan)
    if len(workloads) < 2:
        return best
    minutes = EVEN_MINUTES if prepared.instance.clock else EVEN_SHARE * workloads.mean()
    even = EVEN_STOPS if by_stops else float(minutes)
    unevenness, pressure = max(0.0, np.ptp(workloads) - even), 0.3
    if not unevenness:
        return best
    leg_price = schedule.leg / (1.0 if by_stops else prepared.data.time_unit)
    for first, last in pairwise(np.linspace(0, 1, _EPOCHS + 1)):
        width = even if by_stops else 0.97 * even
        # This band has as many routes above it as below.
        least = float(np.median([workloads, workloads - width]))
        least = float(math.floor(workloads.mean())) if by_stops else least
        band = measuring._replace(least=least, most=least + width, cost=pressure * leg_price)
        data, epoch = prepared.data._replace(balance=band), Epoch(schedule, first, last, False)
        plan, found = annealer.run_epoch(data, plan, prepared.clients, epoch, effort)
        if found is None:
            plan = best.plan
            continue
        scored, workloads = measured(found.plan)
        excess = max(0.0, np.ptp(workloads) - even)
        if (scored.missing, excess, scored.cost) < (best.missing, unevenness, best.cost):
            best, unevenness = scored, excess
        pressure = min(_HIGHEST, pressure * (_RISE if excess else _FALL))
        effort.budget.report(best.cost, last)
        if effort.budget.exhausted:
            break
    return best
