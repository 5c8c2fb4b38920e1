"""Time each feature as users call it, beside a peer or the plain library call that does the same.

    python benchmarks/interfaces [WORD ...] [--sizes small usual large] [--cold]

With words, it runs the cases whose names have one of them. Times are CPU seconds, of every thread
and child process. The case that loses the most time to its peer at the usual size is printed first.
"""

import argparse
import compileall
import sys
import tempfile
from contextlib import chdir
from importlib import import_module

from case import SCALES, measure

import learnopt

GROUPS = ("cases", "fleet_cases", "program_cases", "road_cases", "page_cases")


def known_cases():
    """Roads need another Python than some peers have, so a group may lack its packages."""
    cases = []
    for group in GROUPS:
        try:
            cases += import_module(group).CASES
        except ModuleNotFoundError as error:
            print(f"{group}.py is left out: it needs {error.name}.", file=sys.stderr)
    return cases


def milliseconds(seconds):
    return "" if seconds is None else f"{1000 * seconds:,.1f}"


def row_of(case, timings, sizes):
    cells = [case.name, case.peer, f"{case.size:,}"]
    for name in sizes:
        timing = timings.get(name)
        cells += map(milliseconds, timing[:2] if timing else [None, None])
    usual, large = timings.get("usual"), timings.get("large")
    cells.append(milliseconds(usual.lost if usual and usual.theirs else None))
    cells.append(f"{large.ours / usual.ours:.1f}" if usual and large else "")
    shares = dict.fromkeys(f"{t.objective:.2f}" for t in timings.values() if t.objective)
    return f"| {' | '.join([*cells, ', '.join(shares)])} |"


def print_table(results, sizes):
    main_size = "usual" if "usual" in sizes else sizes[0]
    times = (f"{name}: ms | peer's |" for name in sizes)
    print("| case | peer | usual size |", *times, "lost: ms | growth | objective |")
    print("| --- | --- | --: |", *["--: | --: |"] * len(sizes), "--: | --: | --: |")
    for case in sorted(results, key=lambda c: -getattr(results[c].get(main_size), "lost", 0)):
        print(row_of(case, results[case], sizes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="such as read, fleet or 'write tour .csv'")
    parser.add_argument(
        "--sizes", nargs="+", choices=SCALES, default=["usual"], help="a tenth, once or ten times"
    )
    parser.add_argument("--cold", action="store_true", help="add commands that must first compile")
    given = parser.parse_args()
    known = [case for case in known_cases() if given.cold or not case.name.startswith("cold")]
    cases = [case for case in known if any(word in case.name for word in given.words or [""])]
    if not cases:
        parser.error(f"no case has such a name. They are: {', '.join(c.name for c in known)}.")
    # An installed package has its bytecode, and a clone may not.
    compileall.compile_dir(learnopt.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        results = {}
        for case in cases:
            results[case] = measure(case, given.sizes)
            print(row_of(case, results[case], given.sizes), file=sys.stderr)
        print_table(results, given.sizes)


if __name__ == "__main__":
    main()
