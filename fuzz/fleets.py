"""Plan many random days with every mix of rules and options, and report what goes wrong.

python fuzz/fleets.py rules 20000    no traceback, and no plan that the checker rejects
python fuzz/fleets.py bred 2000      the same, with a population for each day
python fuzz/fleets.py optimum 1000   against brute force, with true reasons
"""

import sys
import traceback
from unittest import mock

import numpy as np
from brute_force import all_plans, score
from random_days import random_day

import learnopt
from learnopt.core.budget import Budget
from learnopt.problems.vrp.check.reasons import why_unserved
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.engine.population import evolve
from learnopt.problems.vrp.engine.search import search_plan


def keeps_rules(seed, efforts=(1, 100, 600)):
    """The search's own plan is checked, and not only the sound one that a user would get."""
    rng = np.random.default_rng(seed)
    instance = random_day(seed, int(rng.integers(1, 31)), int(rng.integers(1, 8)))
    options = {
        "iterations": int(rng.choice(efforts)),
        "seed": seed,
        "threads": int(rng.choice([1, 1, 2])),
        "balance": rng.choice([None, None, None, "stops", "duration"]),
        "fewest_vehicles": bool(rng.random() < 0.2),
    }
    if rng.random() < 0.2:
        calls = np.array_split(rng.permutation(instance.size), instance.vehicles)
        options["initial"] = {vehicle: each.tolist() for vehicle, each in enumerate(calls)}
    violations = check_plan(instance, search_plan(instance, Budget(), **options).plan).violations
    assert not violations, violations
    learnopt.solve(instance, iterations=1).table()
    return True


def breeds_soundly(seed):
    """Every day with a route gets a population, whose best is no worse when it is priced anew."""

    def size(annealer, start, schedule):
        return 4 * bool(len(start.plan.sizes))

    def bred(annealer, plans, *rest):
        best = unchecked(annealer, plans, *rest)
        assert best.missing == plans[0].missing
        assert best.cost <= min(plan.cost for plan in plans) + 1e-6
        return best

    unchecked = evolve.bred
    with mock.patch.multiple(evolve, _population_size=size, bred=bred):
        return keeps_rules(seed, efforts=[600, 3000])


def is_optimal(seed):
    """A broken rule or a false reason raises."""
    instance = random_day(seed, clients=4)
    plans = list(all_plans(instance))
    found = search_plan(instance, Budget()).plan
    servable = {stop for plan in plans for calls in plan.values() for stop in calls}
    for stop, reason in why_unserved(instance, check_plan(instance, found)).items():
        assert stop not in servable or "cannot be served" not in reason, (stop, reason)
    ours, best = score(instance, found), min(score(instance, plan) for plan in plans)
    return ours <= (*best[:2], best[2] + 1e-6)


def main(kind, days, first=0):
    check = {"rules": keeps_rules, "bred": breeds_soundly, "optimum": is_optimal}[kind]
    failed = 0
    for seed in range(int(first), int(first) + int(days)):
        try:
            if not check(seed):
                failed += 1
                print(f"day {seed}: not optimal")
        except Exception:
            failed += 1
            print(f"day {seed}: {traceback.format_exc(limit=-1).strip()}")
    print(f"{failed} of {days} days failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
