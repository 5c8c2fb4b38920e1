"""How many times as long one thread needs to plan as cheaply as two.

    python benchmarks/threads.py FOLDER    # of VRPLIB files

It needs two idle cores.
"""

import argparse

import numpy as np

import learnopt
from learnopt.evaluation.statistics import estimate

LONGER = 2
"""One thread also gets this many times the time, which shows what time is worth."""


def log_costs(day, seconds, seed):
    runs = ((1, seconds), (1, LONGER * seconds), (2, seconds))
    plans = [learnopt.solve(day, threads=n, time_limit=limit, seed=seed) for n, limit in runs]
    return np.log([plan.objective for plan in plans])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()

    days = learnopt.read_all(options.folder)
    log_costs(days[0], options.seconds, seed=0)  # Loads the compiled code.
    costs = np.array(
        [log_costs(day, options.seconds, seed) for day in days for seed in range(options.seeds)]
    )
    savings = 100 * (costs[:, :1] - costs[:, 1:])
    from_time, from_threads = map(estimate, savings.T.tolist())
    print(f"{LONGER} times the time saves {from_time:.3f} percent.")
    print(f"A second thread saves {from_threads:.3f} percent.")
    # Over so short a range, the cost is taken to fall in line with the logarithm of the time.
    print(f"That is worth {LONGER ** (from_threads.mean / from_time.mean):.2f} times the time.")


if __name__ == "__main__":
    main()
