"""Breeding a population, in generations that the threads share.

Members must stay some legs apart, or all would soon be the same plan. That spacing falls to nothing
over the run, and the worst members are dropped, so the population converges just as the run ends.
"""

import math
from functools import partial

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.engine.drive.effort import Effort
from learnopt.problems.vrp.engine.drive.prepare import Prepared
from learnopt.problems.vrp.engine.drive.run import Annealer, Scored
from learnopt.problems.vrp.engine.drive.schedule import Schedule
from learnopt.problems.vrp.engine.drive.solution import load
from learnopt.problems.vrp.engine.moves.settings import HARD
from learnopt.problems.vrp.engine.population.breed import Breeding, breed, mean_legs_apart
from learnopt.problems.vrp.engine.population.crossover import new_child
from learnopt.problems.vrp.engine.population.members import new_members, solution_in, store_best

_GENERATIONS = 40
_FIRST_SPACING = 0.6
"""As a share of how far apart the first members are."""
_DROPPED = 0.7
"""The share of the members that is gone by the end."""
_MARGINS = 14.0, 10.0, 5.0, 2.5, 1.2
"""In usual costs of a leg."""
_PENALTY_FACTOR = 1.5
"""A child has little time to mend what it breaks, so it pays more than the members did."""
_ITERATIONS_AT_ONCE = 1000


def breeding_for(
    prepared: Prepared, schedule: Schedule, stops: Ints, penalties: Floats
) -> Breeding:
    """The penalties, for load and for time, are those at which the members' own runs settled."""
    usual = schedule.at(1, soft=False)._replace(
        penalty_rise=math.exp(0.05), penalty_fall=1.0, least_penalty=0.0, spread=len(stops)
    )
    hottest = schedule.cooler().at(0, soft=False).temperature
    temperatures = np.geomspace(hottest, 0.75 * usual.temperature, len(_MARGINS)).tolist()
    load_penalty, time_penalty = np.minimum(HARD, _PENALTY_FACTOR * penalties).tolist()
    return Breeding(
        stops=stops,
        fleet=prepared.fleet,
        most_mismatch=20 * math.sqrt(schedule.route_size),
        load_penalty=load_penalty,
        time_penalty=time_penalty,
        inserting=usual._replace(
            temperature=0.0, longest_string=0.0, blink_chance=0, penalty_rise=1.0
        ),
        stages=tuple(usual._replace(temperature=each) for each in temperatures),
        margins=schedule.leg * np.array(_MARGINS),
        iterations=7.0,
        least_gain=1e-7 * schedule.leg,
    )


def bred(annealer: Annealer, plans: list[Scored], breeding: Breeding, effort: Effort) -> Scored:
    """The best member at the end. For each generation, the threads draw their members anew."""
    prepared, (iterations, budget) = annealer.prepared, effort
    data, workers = prepared.data, min(annealer.pool.size, len(plans) // 2)
    states = [annealer.state(worker) for worker in range(workers)]
    children = [new_child(state) for state in states]
    seeds = np.zeros((workers, len(breeding.stops)), np.uint32)
    members = new_members(data, states[0], len(plans) + workers)
    for row, plan in enumerate(plans):
        load(data, states[0], plan.plan, breeding.stops, breeding.fleet)
        store_best(data, states[0], members, row)
    alive, spare = np.split(np.arange(len(plans) + workers), [len(plans)])
    first_spacing = _FIRST_SPACING * mean_legs_apart(data, members, len(plans))

    def work(groups: list[Ints], spacing: float, count: float, worker: int, own: Budget) -> int:
        state, rows, child, done = states[worker], groups[worker], children[worker], 0
        while done < count and not own.exhausted:
            step = math.ceil(min(_ITERATIONS_AT_ONCE, count - done))
            done += breed(data, state, members, rows, breeding, child, seeds[worker], spacing, step)
            own.report(None)
        return done

    done = 0
    for generation in range(_GENERATIONS):
        share = (generation + 1) / _GENERATIONS
        size = max(2 * workers, math.ceil(len(plans) * (1 - _DROPPED * share)))
        alive = annealer.rng.permutation(alive[members.costs[alive].argsort()[:size]])
        groups = list(map(np.append, np.array_split(alive, workers), spare))
        count = math.inf if iterations is None else (share * iterations - done) / workers
        turn = partial(work, groups, first_spacing * (1 - share), count)
        part = effort.share(1 / (_GENERATIONS - generation))
        done += sum(annealer.pool.run(turn, workers, part.budget))
        alive = np.concatenate([rows[:-1] for rows in groups])
        spare = np.array([rows[-1] for rows in groups])
        budget.report(float(members.costs[alive].min()) if prepared.has_true_costs else None)
        if budget.exhausted:
            break
    return annealer.mended(solution_in(members, int(alive[members.costs[alive].argmin()])))
