"""Train on a plant's past days, and time its new days against the faster default solver.

    python benchmarks/daily.py heat
    python benchmarks/daily.py roster --names stamp hour --seconds 120
    python benchmarks/daily.py network --seeds 5 --busy
    python benchmarks/daily.py FOLDER    # which has the folders past/ and new/

Times are CPU seconds, without reading the file. Pin it to one core, as with `taskset -c 0`.
"""

import argparse
import datetime as dt
import json
import logging
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import heat_plant
import roster

import learnopt
from learnopt.api.generate import generate
from learnopt.evaluation.statistics import speedup

GAP = 0.001
MODELS = {"heat": heat_plant, "roster": roster}
FIRST_DAYS = 4
"""Both default solvers get these. One that is clearly the slower gets no more."""


class Timed(NamedTuple):
    seconds: float
    objective: float
    method: str
    stopped_by: str


def timed(day, **options):
    began = time.process_time()
    result = learnopt.solve(day, gap=GAP, threads=1, **options)
    return Timed(time.process_time() - began, result.objective, result.method, result.stopped_by)


def from_pyomo(model, folder):
    model.write(str(folder / "day.lp"), io_options={"symbolic_solver_labels": True})
    return learnopt.read(folder / "day.lp")


def dated(day, number):
    """A generated family's day, with its date in every name."""
    date = dt.date(2026, 1, 5) + dt.timedelta(number)
    names = [f"{name}_{date}" for name in day.linear_part.names]
    return learnopt.MILP(replace(day.linear_part, names=names))


def days_of(options, names, folder):
    """The past days, and the new ones."""
    if Path(options.plant).is_dir():
        return [learnopt.read_all(Path(options.plant, part)) for part in ("past", "new")]
    count = options.past + options.new
    if options.plant in MODELS:
        build = MODELS[options.plant].build
        days = [from_pyomo(build(number, names), folder) for number in range(count)]
    else:
        days = generate(options.plant, options.size, count, seed=1)
        days = [dated(day, n) if names == "stamp" else day for n, day in enumerate(days)]
    return days[: options.past], days[options.past :]


def faster_default(days, time_limit):
    runs = {"highs": [], "scip": []}
    for number, day in enumerate(days, 1):
        for method, own in runs.items():
            own.append(timed(day, method=method, time_limit=time_limit))
        usual = {method: geometric_mean(run.seconds for run in own) for method, own in runs.items()}
        if number == FIRST_DAYS:
            print("On the first days:", {name: round(usual[name], 2) for name in usual})
            runs = {name: runs[name] for name in runs if usual[name] < 1.5 * min(usual.values())}
    faster = min(runs, key=usual.get)
    unfinished = sum(run.stopped_by == "time" for run in runs[faster])
    print(f"Default {faster} takes {usual[faster]:.2f} s. It was cut off on {unfinished} days.")
    print("   ", *(f"{run.seconds:.2f}" for run in runs[faster]), flush=True)
    return runs[faster]


def default_runs(days, options):
    path = options.defaults
    if path and path.exists():
        return [Timed(*run) for run in json.loads(path.read_text())]
    runs = faster_default(days, options.time_limit)
    if path:
        path.write_text(json.dumps(runs))
    return runs


@contextmanager
def other_work():
    """Another process keeps the core busy for 5 s in every 8."""
    code = "import time\nwhile True:\n    if time.time() % 8 > 5: time.sleep(3)"
    process = subprocess.Popen([sys.executable, "-c", code])
    try:
        yield
    finally:
        process.kill()
        process.wait()


def trained(days, options, seed, output):
    is_busy = options.busy and seed == options.seeds - 1
    with other_work() if is_busy else nullcontext():
        how = {"time_limit": options.seconds, "seed": seed, "output": output}
        learnopt.train(days, gap=GAP, workers=1, **how)
    print(f"Model {output.stem}{', trained on a busy core' * is_busy}:")
    print((output.with_suffix(".run") / "progress.log").read_text(), end="")
    return output


def excess(run, *others):
    """Over the best solution of these runs. Every plant here minimises."""
    best = min(one.objective for one in (run, *others))
    return (run.objective - best) / abs(best)


def report(model, days, defaults, time_limit):
    proofs = [timed(day, model=model, time_limit=time_limit) for day in days]
    print_speedup("with proof", proofs, defaults)
    if "solution" not in model.architecture:
        print("  It learned no solutions.")
        return
    predictions = [timed(day, model=model, method="predict", time_limit=time_limit) for day in days]
    print_speedup("predict", predictions, defaults)
    excesses = list(map(excess, predictions, proofs, defaults))
    stood = sum(run.method == "predict" for run in predictions)
    print(f"  excess: mean {fmean(excesses):.3%}, worst {max(excesses):.3%}; {stood} predicted")


def print_speedup(title, runs, defaults):
    ours = [run.seconds for run in runs]
    theirs = [run.seconds for run in defaults]
    worst = min(before / after for before, after in zip(theirs, ours, strict=True))
    unfinished = sum(run.stopped_by == "time" for run in runs)
    print(f"  {title}: {speedup(theirs, ours)}, worst day {worst:.2f}x, cut off on {unfinished}")
    print("   ", *(f"{seconds:.2f}" for seconds in ours), flush=True)


def report_changes(model, options, names, folder):
    """Days on which one cost or one limit is three times its usual size, or a third."""
    plant = MODELS[options.plant]
    excesses = []
    stood = 0
    for number, change in enumerate(plant.THREEFOLD, options.past):
        day = from_pyomo(plant.build(number, names, **change), folder)
        run = timed(day, model=model, method="predict", time_limit=options.time_limit)
        excesses.append(excess(run, timed(day, model=model, time_limit=options.time_limit)))
        stood += run.method == "predict"
    worst = max(excesses)
    print(f"  {len(excesses)} threefold changes: at most {worst:.3%} too dear; {stood} predicted")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("plant", help="heat, roster, a generated family, or a folder")
    parser.add_argument("--names", nargs="+", choices=["stamp", "hour"], default=["stamp"])
    parser.add_argument("--seconds", type=float, default=180, help="of each training")
    parser.add_argument("--seeds", type=int, default=1, help="how many trainings")
    parser.add_argument("--busy", action="store_true", help="the last one shares its core")
    parser.add_argument("--model", help="time this model, and train none")
    parser.add_argument("--defaults", type=Path, help="a file that keeps the default's times")
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    parser.add_argument("--size", type=int, help="of a generated family")
    parser.add_argument("--past", type=int, default=40)
    parser.add_argument("--new", type=int, default=20)
    parser.add_argument("--time-limit", type=float, default=60, help="of each new day's solve")
    options = parser.parse_args()
    logging.getLogger("learnopt").setLevel(logging.ERROR)

    defaults = None
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for names in options.names:
            past, new = days_of(options, names, folder)
            defaults = defaults or default_runs(new, options)
            for seed in range(options.seeds):
                output = (options.keep or folder) / f"{names}-{seed}.safetensors"
                model = learnopt.load_model(options.model or trained(past, options, seed, output))
                report(model, new, defaults, options.time_limit)
                if options.plant in MODELS and (names, seed) == (options.names[0], 0):
                    report_changes(model, options, names, folder)


if __name__ == "__main__":
    main()
