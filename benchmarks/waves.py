"""The policy of waves: on the competition's cases, on generated days, and its speed.

    python benchmarks/waves.py competition DATA [--first N] [--count N] [--train S] [--seconds S]
    python benchmarks/waves.py wholesaler|generated|pricing [--count N] [--seconds S]

DATA has the folders `waves` and `groceries` of the EURO Meets NeurIPS 2022 competition. A case's
past is 20 other days, drawn from its customers by the competition's rule. Each line of the output
is a day, as JSON, with each policy's cost, lost orders and CPU seconds.
"""

import argparse
import csv
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import learnopt
from learnopt.problems.vrp.generator import generate, waves_day
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.training.waves.cases import generated_case
from learnopt.problems.vrp.waves.days import wholesalers_days
from learnopt.problems.vrp.waves.history import History
from learnopt.problems.vrp.waves.part import Effort
from learnopt.problems.vrp.waves.policy import Policy, no_prices, send_all
from learnopt.problems.vrp.waves.replay import Replay

HOUR, DRAWS, PAST_DAYS = 3600, 100, 20


def day_of(town, customers, release, windows, demand, service):
    fleet = (replace(town.fleet[0], count=len(customers)),)
    day = with_rows(town, np.append(0, customers), fleet)
    day.stops.release[1:] = release
    day.stops.windows[1:] = windows
    day.stops.deliveries[1:, 0] = demand
    day.stops.service[1:] = service
    return day


def past_day(town, waves, rng):
    release, rules = np.repeat(waves, DRAWS), town.stops
    place, window, load, service = rng.choice(town.clients, (4, len(release)))
    start = np.maximum(release + town.legs(np.array(0), place)[1], rules.windows[window, 0])
    back = start + rules.service[service] + town.legs(place, np.array(0))[1]
    kept = (start <= rules.windows[window, 1]) & (back <= rules.windows[0, 1])
    drawn = (
        place,
        release,
        rules.windows[window],
        rules.deliveries[load, 0],
        rules.service[service],
    )
    return day_of(town, *(each[kept] for each in drawn))


def measured(day, **options):
    began = time.process_time()
    result = learnopt.solve(day, **options)
    seconds = round(time.process_time() - began, 1)
    return {"cost": result.objective, "lost": len(result.unserved), "cpu": seconds}


def competition(arguments):
    with (arguments.data / "waves" / "results.csv").open() as file:
        cases = list(csv.DictReader(file))[arguments.first :][: arguments.count]
    for case in cases:
        name, first, last = case["name"], int(case["first_wave"]), int(case["last_wave"])
        town = learnopt.read(arguments.data / "groceries" / f"{name}.vrp.gz")
        rows = np.loadtxt(arguments.data / "waves" / f"{name}.csv", int, delimiter=",", skiprows=1)
        day = day_of(town, rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4], rows[:, 5])
        waves, models = {"every": HOUR, "until": last}, {"shipped": "waves", "none": "none"}
        line = {"name": name, "winner": float(case["winner"]), "all": float(case["send_all"])}
        if arguments.train:
            rng, began = np.random.default_rng(0), time.process_time()
            past = [past_day(town, range(first, last + 1, HOUR), rng) for _ in range(PAST_DAYS)]
            with tempfile.TemporaryDirectory() as folder:
                output = Path(folder, "own.safetensors")
                own = learnopt.train(past, time_limit=arguments.train, output=output, **waves)
            line["training_cpu"] = round(time.process_time() - began, 1)
            line["was_kept"] = "history.points" in own.weights
            models["trained"] = own
        for label, model in models.items():
            line[label] = measured(day, model=model, time_limit=arguments.seconds, **waves)
        print(json.dumps(line), flush=True)


def wholesaler(arguments):
    """8 vans for four weeks of 80 orders a day, which fill 50 to 80% of them."""
    for seed in range(arguments.count or 10):
        rng = np.random.default_rng([seed, 2])
        use = rng.uniform(0.5, 0.8)
        day, waves = wholesalers_days(generate(400, rng, "roads"), 80, 20, 8, use, rng)
        line = {"name": seed, "use": round(use, 2)}
        for model in ("waves", "none"):
            line[model] = measured(
                day, model=model, every=waves.every, time_limit=arguments.seconds
            )
        print(json.dumps(line), flush=True)


def generated(arguments):
    """Days of the kinds that the shipped policy was trained on, with seeds that it never saw."""
    policy = Policy.of(learnopt.load_model("waves"))
    for seed in range(arguments.count or 100):
        day, _ = generated_case(2**32 + seed, 450)
        line = {"name": seed, "vehicles": day.instance.vehicles, "every": day.waves.every}
        for label, pricing in ("waves", policy.prices), ("none", no_prices), ("all", send_all):
            plan = Replay(*day).run(pricing, lambda: Effort(iterations_a_stop=50))
            line[label] = {"cost": plan.objective, "lost": len(plan.missing)}
        print(json.dumps(line), flush=True)


def pricing(arguments):
    """1,000 open orders, with the work of finding how long each can wait."""
    rng = np.random.default_rng(0)
    day, waves = waves_day(1000, rng)
    history = History.of([day] * 3, rng)
    day.stops.release[:] = 0
    for past in (None, history):
        policy, seconds = Policy.of(learnopt.load_model("waves"))._replace(history=past), []
        for _ in range(20):
            began = time.process_time()
            policy.prices(Replay(day, waves).wave)
            seconds.append(time.process_time() - began)
        print(json.dumps({"history": past is not None, "ms": 1000 * np.median(seconds)}))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (competition, wholesaler, generated, pricing)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int)
    parser.add_argument("--train", type=float, default=60, help="seconds for each case, or 0")
    parser.add_argument("--seconds", type=float, default=2, help="for each wave")
    given = parser.parse_args()
    parts[given.part](given)
