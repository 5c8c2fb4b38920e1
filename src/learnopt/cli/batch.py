"""One run of `solve`: every instance is read and checked, then solved, printed and written."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.api.read import files_in, read_all
from learnopt.api.solve import Task
from learnopt.cli.destinations import Destinations, module_for
from learnopt.cli.messages import BAD_INPUT, INTERRUPTED, announce_compiling, complain, tell
from learnopt.core.budget import stop_on_interrupt
from learnopt.core.errors import InputError
from learnopt.core.executor import run_all
from learnopt.core.options import SolveOptions
from learnopt.core.progress import Show, progress_bar
from learnopt.core.result import Result
from learnopt.core.text import printable, rounded


class _Entry(NamedTuple):
    task: Task
    output: Path | None
    plot: Path | None


@dataclass
class Batch:
    """A bad file or instance is reported, and the rest are still solved."""

    options: SolveOptions
    as_json: bool
    entries: list[_Entry] = field(default_factory=list)
    complaints: set[str] = field(default_factory=set)

    def prepare(
        self, paths: list[Path], reading: dict[str, Any], output: str | None, plot: str | None
    ) -> None:
        files, instances = [], []
        for path in paths:
            with self._reporting():
                files += files_in(path)
        for file in files:
            with self._reporting():
                instances += read_all(file, **reading)
        inputs = [*files, *filter(None, [reading["matrix"]])]
        several = len(paths) > 1 or files != paths or len(instances) > 1
        destinations = Destinations(output, plot, inputs, several)
        for instance in instances:
            with self._reporting():
                task = Task(instance, self.options)
                self.entries.append(_Entry(task, *destinations.of(task.instance)))

    def run(self) -> int:
        """Solve what was prepared, and return the exit status."""
        if not self.entries:
            return BAD_INPUT
        announce_compiling()
        with stop_on_interrupt() as stop:
            if len(self.entries) == 1:
                self._run_one(self.entries[0], stop)
            else:
                self._run_many(stop)
        if stop.is_set():
            tell("Interrupted: these are the best solutions so far.")
            return INTERRUPTED
        return BAD_INPUT if self.complaints else 0

    def _run_one(self, entry: _Entry, stop: threading.Event) -> None:
        with progress_bar(printable(entry.task.instance.name)) as show:
            outcome = _attempt(entry.task, stop, show)
        self._deliver(entry, outcome)

    def _run_many(self, stop: threading.Event) -> None:
        count, shares = len(self.entries), dict.fromkeys((e.task for e in self.entries), 0.0)
        done = 0.0
        with progress_bar(f"{count:,} instances") as show:

            def work(task: Task) -> Result | InputError:
                def advance(share: float | None, text: str) -> None:
                    nonlocal done
                    done += (share or 0) - shares[task]
                    shares[task] = share or 0
                    show(done / count, f"{printable(task.instance.name)} {text}")

                outcome = _attempt(task, stop, advance)
                advance(1, "done")
                return outcome

            outcomes = run_all(work, list(shares), self.options.threads)
            try:
                for entry, outcome in zip(self.entries, outcomes, strict=True):
                    self._deliver(entry, outcome)
            except BaseException:
                # Or the threads would go on to their time limits, with nobody to read the results.
                stop.set()
                raise

    def _deliver(self, entry: _Entry, outcome: Result | InputError) -> None:
        if isinstance(outcome, InputError):
            self._report(outcome)
            return
        instance = entry.task.instance
        lines = [json.dumps(outcome.to_json())] if self.as_json else _summary(instance, outcome)
        try:
            print("\n".join(lines), flush=True)
        finally:
            self._write(entry.output, "output", "write_result", instance, outcome)
            self._write(entry.plot, "plot", "plot_result", instance, outcome)

    def _write(
        self, path: Path | None, module: str, function: str, instance: Any, result: Result
    ) -> None:
        if path is not None and result.solution is None:
            tell(f"{path} was not written: there is no solution.")
        elif path is not None:
            with self._reporting():
                getattr(module_for(instance, module), function)(instance, result, path)
                tell(f"Wrote {path}")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._report(error)

    def _report(self, error: InputError) -> None:
        """A wrong option is wrong for every instance, and is said once."""
        if str(error) not in self.complaints:
            self.complaints.add(str(error))
            complain(error)


def _attempt(task: Task, stop: threading.Event, show: Show) -> Result | InputError:
    def progress(share: float | None, best: float | None) -> None:
        show(share, "" if best is None else f"best {rounded(best)}")

    try:
        return task.run(stop, progress)
    except InputError as error:
        return error


def _summary(instance: Any, result: Result) -> list[str]:
    how = result.method + (f" with {result.model}" if result.model else "")
    details = [result.reason] if result.reason else []
    if result.solution is not None:
        details += module_for(instance, "output").summary(instance, result)
    if result.bound is not None and result.status != "optimal":
        details.append(f"proven bound {rounded(result.bound)}")
    headline = f"{result.name}: {result.status}, by {how} in {result.seconds:.3f} s"
    return [printable(headline), *(f"  {printable(line)}" for line in details)]
