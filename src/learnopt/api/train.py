"""Training: options are checked, and the problem's trainer runs."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnopt.api.problems import PROBLEMS, USER_PROBLEM
from learnopt.core.config import Run, TrainOptions, read_settings
from learnopt.core.errors import InputError, check_choice, load_function
from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.core.options import flag
from learnopt.decode.source import load_problem

_KEPT_ON_RESUME = ("method", "policy", "size", "seed", "config")


def train(source: Any, **options: Any) -> Model:
    """Train a model for `tsp`, `knapsack`, a Problem, or `module:Class` naming one.

    The keywords are the command line's options, with underscores, and `config` may be a dict.
    The model is written to `output`. Ctrl-C leaves a checkpoint and the best model so far.
    """
    chosen = TrainOptions(**options)
    built_in = isinstance(source, str) and source in PROBLEMS
    subject = source if built_in else load_problem(source, PROBLEMS, chosen.size)
    name = source if built_in else subject.name
    row = PROBLEMS[name] if built_in else USER_PROBLEM
    output = output_path(name, chosen.output)
    command = _command(source, chosen)
    if chosen.config is not None:
        chosen = replace(chosen, config=read_settings(chosen.config))
    if chosen.resume:
        chosen = _resumed(chosen, name, output)
    init = _initial_model(chosen, name, output)
    method = chosen.method or next(iter(row.trainers))
    check_choice(f"{name} training method", method, row.trainers)
    chosen = replace(chosen, method=method, seed=chosen.seed or 0)
    identity = {"problem": name, **{key: getattr(chosen, key) for key in _KEPT_ON_RESUME}}
    run = Run(subject, chosen, output, command, init, read_settings(chosen.config), identity)
    model: Model = load_function(row.trainers[method])(run)
    return model


def output_path(problem: str, output: str | Path | None) -> Path:
    path = Path(output or f"{problem}{SUFFIX}")
    if path.suffix != SUFFIX or path.is_dir():
        raise InputError(f"--output {path}: a model is a file whose name ends in {SUFFIX}.")
    return path


def _initial_model(options: TrainOptions, problem: str, output: Path) -> Model | None:
    """A resumed run starts from its own model, which tells the trainer what network to build."""
    if options.resume:
        return load_model(output)
    if options.init is None:
        return None
    model = load_model(options.init)
    if model.problem != problem:
        raise InputError(f"--init: the model {model.name} is for {model.problem}, not {problem}.")
    if not isinstance(options.init, Model) and Path(options.init).resolve() == output.resolve():
        raise InputError(f"--output {output} is the model given to --init. Choose another name.")
    return model


def _resumed(options: TrainOptions, problem: str, output: Path) -> TrainOptions:
    """The options with the first run's in place of those not given. They may not disagree."""
    checkpoint = load_function("learnopt.learn.folder:RunFolder")(output).last
    if not checkpoint.is_file():
        raise InputError(f"--resume: there is no checkpoint {checkpoint}. Check --output.")
    saved = load_function("learnopt.learn.checkpoint:read_record")(checkpoint).identity
    if saved.get("problem") != problem:
        raise InputError(f"--resume: {checkpoint} is for {saved.get('problem')}, not {problem}.")
    for name in _KEPT_ON_RESUME:
        if getattr(options, name) not in (None, saved.get(name)):
            raise InputError(
                f"--resume: {flag(name)} differs from the run's own. Leave it out, or start a new "
                f"run with --init {output} and another --output."
            )
    return replace(options, **{name: saved.get(name) for name in _KEPT_ON_RESUME})


def _command(source: Any, options: TrainOptions) -> str:
    """The command that repeats this run. Folders are left out: models get shared."""
    kind = type(source)
    words = [source if isinstance(source, str) else f"{kind.__module__}:{kind.__qualname__}"]
    for name, value in vars(options).items():
        if value is True:
            words.append(flag(name))
        elif isinstance(value, Model):
            words += [flag(name), value.name + SUFFIX]
        elif isinstance(value, Mapping):
            words += [flag(name), "config.toml"]
        elif value is not None and value is not False:
            words += [flag(name), f"{value:g}" if type(value) is float else Path(str(value)).name]
    return shlex.join(["learnopt", "train", *words])
