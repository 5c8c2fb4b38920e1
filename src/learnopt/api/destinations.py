"""Where `solve` writes. Every path is checked before any time is spent on solving."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.api.problems import PROBLEMS, Spec, spec_of
from learnopt.core.errors import InputError, check_choice
from learnopt.core.result import Result
from learnopt.core.spec import Output, Plot
from learnopt.io.files import check_writable, is_own, mark_as_own, replacing, set_aside

PathLike = str | os.PathLike[str]
JSON = ".json"
"""Every problem's --output may be the result itself, as --json prints it."""


def output_of(instance: Any) -> Output[Any]:
    spec = spec_of(instance.problem)
    if spec.output is None:
        raise InputError(f"--output does not apply to {spec.plural}. Use the result's solution.")
    return spec.output()


def plot_of(instance: Any) -> Plot[Any]:
    spec = spec_of(instance.problem)
    if spec.plot is None:
        raise InputError(f"--plot does not apply to {spec.plural}.")
    return spec.plot()


class Destination(NamedTuple):
    """One file to write for an instance."""

    path: Path
    in_folder: bool
    """Its name was not the user's choice."""
    writer: Callable[[Result, Path], Any] | None = None

    def can_hold(self, result: Result) -> bool:
        """Only JSON can say that there is no solution."""
        return result.solution is not None or self.writer is _write_json

    def write(self, result: Result) -> Any:
        """Gives the figure, if it drew one."""
        assert self.writer is not None
        figure = self.writer(result, self.path)
        if self.in_folder:
            mark_as_own(self.path)
        return figure

    def withdraw(self) -> Path | None:
        """With nothing to write, a folder's earlier output must not pass for this run's."""
        return set_aside(self.path) if self.in_folder else None


class Destinations:
    """Gives each instance its paths for --output and --plot."""

    def __init__(
        self, output: PathLike | None, plot: PathLike | None, inputs: Iterable[Path], batch: bool
    ) -> None:
        """No path among `inputs` is ever written."""
        given = {"--output": output, "--plot": plot}
        self.given = {option: os.fspath(path) for option, path in given.items() if path is not None}
        self.batch = batch
        self.inputs = set(map(_identity, inputs if self.given else ())) - {None}
        self.names: set[str] = set()

    def of(self, instance: Any, name: str | None = None) -> list[Destination]:
        name = name or self.unused_name(instance.name)
        return [self._checked(option, instance, name) for option in self.given]

    def earlier(self, name: str) -> Iterator[Destination]:
        """Where a file that cannot be solved may have been written before."""
        for option, given in self.given.items():
            for suffix in {
                each for spec in PROBLEMS.values() for each in _suffixes(option, spec)[:1]
            }:
                path = Path(given, name + suffix)
                if given and _identity(path) not in self.inputs:
                    yield Destination(path, in_folder=True)

    def unused_name(self, name: str) -> str:
        """A file name that no earlier instance has, even where letter case does not count."""
        stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)[:150]
        name = stem
        copy = 1
        while name.casefold() in self.names:
            copy += 1
            name = f"{stem}-{copy}"
        self.names.add(name.casefold())
        return name

    def _checked(self, option: str, instance: Any, name: str) -> Destination:
        given = self.given[option]
        if not given:
            raise InputError(f"{option} is empty. Give a path.")
        path = Path(given)
        suffixes = _suffixes(option, spec_of(instance.problem))
        if not suffixes:
            raise InputError(f"{option} does not apply to {spec_of(instance.problem).plural}.")
        in_folder = os.path.isdir(path) or given.endswith(("/", os.sep))  # noqa: PTH112 (it never raises)
        if self.batch and not in_folder and path.suffix.lower() in suffixes:
            raise InputError(f"With several instances, {option} names a folder, not {given}.")
        if in_folder := in_folder or self.batch:
            path /= name + suffixes[0]
        check_choice(f"{option} extension", path.suffix.lower(), suffixes)
        if _identity(path) in self.inputs:
            raise InputError(f"{option} would overwrite the input {path}. Choose another path.")
        check_writable(path)
        if in_folder and path.exists() and not is_own(path):
            raise InputError(
                f"{option} would replace {path}, which is not as learnopt wrote it. Move that "
                "file, or choose another folder."
            )
        return Destination(path, in_folder, _writer(option, instance, path))


def _writer(option: str, instance: Any, path: Path) -> Callable[[Result, Path], Any]:
    """Refuses a format that this instance cannot be written in."""
    if option == "--plot":
        plot = plot_of(instance)
        plot.check_plot(instance, path)
        return partial(plot.plot_result, instance)
    if path.suffix.lower() == JSON:
        return _write_json
    output = output_of(instance)
    output.check_output(instance, path)
    return partial(output.write_result, instance)


def _write_json(result: Result, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(result.to_json()) + "\n", encoding="utf-8")


def _suffixes(option: str, spec: Spec) -> tuple[str, ...]:
    return spec.plot_suffixes if option == "--plot" else (*spec.output_suffixes, JSON)


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    try:
        status = path.resolve().stat()
    except (OSError, RuntimeError, ValueError):
        return None
    return status.st_dev, status.st_ino
