"""A population's run, as Python drives it: members are annealed from one plan, and then bred."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.parallel.thread_pool import ThreadPool
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.fewest import annealed
from learnopt.problems.vrp.engine.drive.grace import Grace
from learnopt.problems.vrp.engine.drive.run import Annealer, Scored, better
from learnopt.problems.vrp.engine.drive.schedule import Schedule
from learnopt.problems.vrp.engine.population.generations import bred, breeding_for

_ANNEALING_SHARE = 0.5
_FEWEST_ROUTES, _MOST_STOPS = 4, 2500
_FEWEST_MEMBERS, _MOST_MEMBERS = 4, 200
_ITERATIONS_A_MEMBER = 15
"""The fewest that make a useful member: for each stop, times the stops of a usual route."""


class _Annealed(NamedTuple):
    plan: Scored
    penalties: Floats


def evolve(
    annealer: Annealer, start: Scored, hopeless: Ints, schedule: Schedule, effort: Effort
) -> Scored:
    """By a population or, where that would not pay, by annealing alone."""
    size = _population_size(annealer, start, schedule)
    if size < _FEWEST_MEMBERS:
        return annealed(annealer, start, hopeless, schedule, effort)
    made = _first_members(annealer, start, hopeless, schedule, effort.part(_ANNEALING_SHARE), size)
    best = min((each.plan for each in made), key=lambda plan: plan[:2])
    if effort.budget.exhausted:
        return best
    rest = effort.rest(1 - _ANNEALING_SHARE * len(made) / size)
    stops = annealer.prepared.without(hopeless)
    plans = [each.plan for each in made if annealer.prepared.serves_just(each.plan.plan, stops)]
    if len(plans) < _FEWEST_MEMBERS:
        return annealer.improve(best, hopeless, schedule, rest)
    penalties = np.median([each.penalties for each in made], axis=0)
    breeding = breeding_for(annealer.prepared, schedule, stops, penalties)
    return better(best, bred(annealer, plans, breeding, rest))


def _population_size(annealer: Annealer, start: Scored, schedule: Schedule) -> int:
    """Each thread makes equally many members."""
    stops, threads = len(annealer.prepared.clients), annealer.pool.size
    if len(start.plan.sizes) < _FEWEST_ROUTES or stops > _MOST_STOPS:
        return 1
    for_each = schedule.iterations / stops
    affordable = _ANNEALING_SHARE * for_each / (_ITERATIONS_A_MEMBER * schedule.route_size)
    return threads * round(min(_MOST_MEMBERS, math.sqrt(for_each) / 8, affordable) / threads)


def _first_members(
    annealer: Annealer, start: Scored, hopeless: Ints, schedule: Schedule, effort: Effort, size: int
) -> list[_Annealed]:
    """It makes no more once the best so far leaves out a required stop, which breeding needs."""
    prepared, threads = annealer.prepared, annealer.pool.size
    stops, iterations = prepared.without(hopeless), effort.rest(1 / size).iterations
    states = [annealer.state(worker) for worker in range(threads)]

    def work(generators: list[np.random.Generator], worker: int, budget: Budget) -> _Annealed:
        grace = Grace(budget, len(stops))
        alone = Annealer(prepared, ThreadPool(), generators[worker], grace, [states[worker]])
        if made and budget.progress:
            cost = best.cost if prepared.has_true_costs else None
            budget = replace(budget, progress=lambda *_: effort.budget.report(cost))
        plan = annealed(alone, start, hopeless, schedule, Effort(iterations, budget))
        return _Annealed(plan, alone.penalties)

    made: list[_Annealed] = []
    best = start
    for left in range(size // threads, 0, -1):
        turn = partial(work, annealer.rng.spawn(threads))
        for each in annealer.pool.run(turn, threads, effort.share(1 / left).budget):
            made.append(each)
            best = better(best, each.plan)
        if effort.budget.exhausted or not prepared.serves_just(best.plan, stops):
            break
    return made
