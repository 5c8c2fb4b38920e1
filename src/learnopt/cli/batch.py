"""One run of `solve`: every instance is read and checked, then solved, printed and written."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.api.batch import Outcome, run_tasks
from learnopt.api.destinations import Destination, Destinations, output_of
from learnopt.api.problems import READING, SOLVING, spec_of, split_keywords
from learnopt.api.read import files_in, paths_among, read_all
from learnopt.api.task import Task
from learnopt.cli.messages import (
    BAD_INPUT,
    FAILED,
    INTERRUPTED,
    RULES_BROKEN,
    announcing_compilation,
    complain,
    tell,
)
from learnopt.cli.tables import print_table
from learnopt.core.budget import stop_on_interrupt
from learnopt.core.errors import InputError
from learnopt.core.options import SolveOptions
from learnopt.core.result import Result, gap_between
from learnopt.io.progress import progress_bar
from learnopt.io.text import printable, rounded, stem_of
from learnopt.parallel import Crashed


class _Entry(NamedTuple):
    file: Path
    work: Task | InputError
    """The error, if it cannot be solved."""
    destinations: list[Destination]


class Batch:
    """A bad file or instance is reported, and the rest are still solved."""

    def __init__(self, options: dict[str, Any], as_json: bool) -> None:
        self.reading, self.solving = split_keywords(options, READING, SOLVING)
        self.options = SolveOptions.among(self.solving)
        self.as_json = as_json
        self.entries: list[_Entry] = []
        self.complaints: set[str] = set()
        self.overview: list[dict[str, str]] = []
        """The rows of the table that ends a batch's summary."""
        self.several = self.crashed = self.partial = False

    def prepare(self, paths: list[Path], output: str | None, plot: str | None) -> None:
        found = [each for path in paths for each in self._read(path)]
        files = [file for file, _ in found]
        self.several = len(found) > 1 or files != paths
        named = paths_among([*self.reading.values(), self.solving.get("initial")])
        places = Destinations(output, plot, [*files, *named], self.several)
        for file, instance in found:
            name = places.unused_name(getattr(instance, "name", stem_of(file)))
            try:
                if isinstance(instance, InputError):
                    raise instance
                task = Task(instance, self.solving)
                self.entries.append(_Entry(file, task, places.of(task.instance, name)))
            except InputError as error:
                self._report(error)
                self.entries.append(_Entry(file, error, list(places.earlier(name))))

    def run(self) -> int:
        """Solve what was prepared, and return the exit status."""
        tasks = [entry.work for entry in self.entries if isinstance(entry.work, Task)]
        # This imports Numba, which is slow.
        announcing = announcing_compilation() if any(map(_uses_kernels, tasks)) else nullcontext()
        with announcing, stop_on_interrupt() as stop:
            self._solve(tasks, stop)
        if self.several and self.overview and not self.as_json:
            _print_overview(self.overview)
        if stop.is_set():
            tell("Interrupted: these are the best solutions so far.")
            return INTERRUPTED
        if self.complaints or self.crashed:
            return BAD_INPUT if self.complaints else FAILED
        return RULES_BROKEN if self.partial else 0

    def _read(self, path: Path) -> Iterator[tuple[Path, Any]]:
        """Each instance under a path, or the error in its place, with its file."""
        try:
            files = files_in(path)
        except InputError as error:
            yield path, error
            return
        for file in files:
            try:
                yield from [(file, instance) for instance in read_all(file, **self.reading)]
            except InputError as error:
                yield file, error

    def _solve(self, tasks: list[Task], stop: threading.Event) -> None:
        shares = dict.fromkeys(tasks, 0.0)
        done = 0.0
        alone = len(tasks) == 1
        label = printable(tasks[0].instance.name) if alone else f"{len(tasks):,} instances"
        with ExitStack() as bar:
            show = bar.enter_context(progress_bar(label))

            def watch(
                task: Task, share: float | None, best: float | None, bound: float | None = None
            ) -> None:
                nonlocal done
                text = _standing(best, bound)
                if alone:
                    show(share, text)
                else:
                    done += (share or 0) - shares[task]
                    shares[task] = share or 0
                    show(done / len(tasks), f"{printable(task.instance.name)} {text}")

            with closing(run_tasks(tasks, self.options, stop, watch)) as outcomes:
                try:
                    for entry in self.entries:
                        outcome = next(outcomes) if isinstance(entry.work, Task) else entry.work
                        if alone and outcome is not entry.work:
                            bar.close()
                        self._deliver(entry, outcome)
                except BaseException:
                    # Or threads would go on to their time limits, with nobody to read the results.
                    stop.set()
                    raise

    def _deliver(self, entry: _Entry, outcome: Outcome) -> None:
        if isinstance(outcome, Result):
            assert isinstance(entry.work, Task)
            instance = entry.work.instance
            self.partial |= outcome.status == "partial"
            self._add_to_overview(instance, outcome)
            lines = [json.dumps(outcome.to_json())] if self.as_json else _summary(instance, outcome)
            try:
                print("\n".join(lines), flush=True)
            finally:
                for destination in entry.destinations:
                    self._write(entry.file, destination, outcome)
            return
        if isinstance(outcome, Crashed):
            self.crashed = True
            complain(f"{entry.file} was skipped: {outcome}.")
        self._fail(entry.file, outcome, entry.destinations)

    def _add_to_overview(self, instance: Any, result: Result) -> None:
        overview = spec_of(instance.problem).overview
        if overview is not None and self.several:
            cells = {} if result.solution is None else overview(instance, result)
            self.overview.append({"name": result.name, "status": result.status, **cells})

    def _write(self, file: Path, destination: Destination, result: Result) -> None:
        if not destination.can_hold(result):
            tell(f"{destination.path} was not written: there is no solution.")
            self._withdraw(destination)
            return
        try:
            destination.write(result)
            tell(f"Wrote {destination.path}")
        except InputError as error:
            self._fail(file, error, [destination])

    def _fail(self, file: Path, error: Exception, destinations: list[Destination]) -> None:
        if isinstance(error, InputError):
            self._report(error)
        for destination in destinations:
            self._withdraw(destination)
        if self.as_json and self.several:
            print(json.dumps({"file": str(file), "error": str(error)}), flush=True)

    def _withdraw(self, destination: Destination) -> None:
        try:
            if stale := destination.withdraw():
                tell(f"{destination.path} is from an earlier run, so it is now {stale}.")
        except InputError as error:
            self._report(error)

    def _report(self, error: InputError) -> None:
        """A wrong option is wrong for every instance, and is said once."""
        if str(error) not in self.complaints:
            self.complaints.add(str(error))
            complain(error)


def _print_overview(rows: list[dict[str, str]]) -> None:
    header = list(dict.fromkeys(column for row in rows for column in row))
    print()
    print_table(header, [[row.get(column, "") for column in header] for row in rows], labels=2)


def _standing(best: float | None, bound: float | None) -> str:
    gap = gap_between(best, bound)
    parts = [
        f"{word} {rounded(n)}" for word, n in (("best", best), ("bound", bound)) if n is not None
    ]
    return ", ".join(parts if gap is None else [*parts, f"gap {gap:.2%}"])


def _uses_kernels(task: Task) -> bool:
    has_weights = any(model.weights for model in task.models)
    return has_weights or spec_of(task.instance.problem).uses_kernels


def _summary(instance: Any, result: Result) -> list[str]:
    how = result.method + (f" with {result.model}" if result.model else "")
    reason = result.reason or spec_of(instance.problem).hints.get(result.status)
    details = [reason] if reason else []
    if result.solution is not None:
        details += output_of(instance).summary(instance, result)
    if result.bound is not None and result.status != "optimal":
        details.append(f"proven bound {rounded(result.bound)}")
    headline = f"{result.name}: {result.status}, by {how} in {result.seconds:.3f} s"
    return [printable(headline), *(f"  {printable(line)}" for line in details)]
