"""Training: options are checked, and the problem's trainer runs."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any

from learnopt.api.options_file import with_options_file
from learnopt.api.problems import READING, TRAINING, option_names, spec_of, split_keywords
from learnopt.api.read import origin_of
from learnopt.api.run_identity import command_of, identity_of, resumed_options, saved_identity
from learnopt.api.subject import Subject, find_subject, instances_in
from learnopt.core.config import Run
from learnopt.core.errors import InputError, check_choice, naming_extras
from learnopt.core.model import SUFFIX, Model, load_model
from learnopt.core.options import TrainOptions, given_in, refuse_others
from learnopt.core.spec import Trainer
from learnopt.io.files import check_writable
from learnopt.io.text import counted
from learnopt.io.toml_text import read_toml

_EVERY_METHOD = (
    *("method", "size", "time_limit", "seed", "init", "config", "resume", "workers", "device"),
    "output",
)
_FOR_SOLVE_IN_A_FILE = ("method", "time_limit", "seed", "device", "output", "policy")
"""In an options file these are for `solve`. To `train`, the same names mean something else."""


def train(source: Any, *, options: str | PathLike[str] | None = None, **keywords: Any) -> Model:
    """Train a model on a folder or a list of instances, a kind such as `tsp` or `setcover`, a
    Problem, or `module:Class` naming one.

    The keywords are the command line's options, with underscores, and `config` may be a dict.
    The model is written to `output`. Ctrl-C leaves a checkpoint and the best model so far.
    """
    began = monotonic()
    shared = {*option_names(*READING), *option_names(*TRAINING)} - {*_FOR_SOLVE_IN_A_FILE}
    keywords = with_options_file(options, keywords, shared)
    training, reading = split_keywords(keywords, TRAINING, READING)
    common = TrainOptions.among(training)
    subject = find_subject(source, common.size, reading)
    if not subject.is_collection and common.test is None:
        refuse_others(reading, (), "generated instances")
    chosen = spec_of(subject.problem).training.among(training)
    output = _output_path(subject.name, chosen.output)
    command = command_of(source, chosen, reading)
    if chosen.config is not None:
        chosen = replace(chosen, config=_settings_in(chosen.config))
    saved = saved_identity(subject, output) if chosen.resume else None
    if saved is not None:
        chosen = resumed_options(chosen, saved, output)
    method, trainer = _trainer(subject, chosen)
    subject_of_errors = f"the {subject.problem} training method {method}"
    refuse_others(training | given_in(chosen), _EVERY_METHOD + trainer.options, subject_of_errors)
    chosen = replace(chosen, method=method, seed=chosen.seed or 0)
    init = _initial_model(chosen, subject.problem, output)
    test = () if chosen.test is None else instances_in(chosen.test, reading, subject.problem)
    # With other test instances the folder is split anew, and those trained on would be tested.
    if saved is not None and (had := saved.get("tests", 0)) != len(test):
        way_out = (
            f"give --test again, with its {counted(had, 'instance')}" if had else "leave out --test"
        )
        raise InputError(f"--resume: {way_out}, as in the run's first command.")
    run = Run(
        source=subject.source,
        options=chosen,
        output=output,
        command=command,
        init=init,
        settings=_settings_in(chosen.config),
        identity=saved or identity_of(subject, chosen, init) | {"tests": len(test)},
        test=test,
        threads=chosen.workers or 1,
        began=began,
        files=[origin_of(one).file for one in subject.source] if subject.is_collection else (),
    )
    with naming_extras():
        fit = trainer.load(method)
    return fit(run)


def _settings_in(config: str | Path | Mapping[str, Any] | None) -> dict[str, Any]:
    return read_toml(Path(config)) if isinstance(config, str | Path) else dict(config or {})


def _output_path(name: str, output: str | Path | None) -> Path:
    path = Path(output or f"{name}{SUFFIX}")
    if path.suffix != SUFFIX or path.is_dir():
        raise InputError(f"--output {path}: a model is a file whose name ends in {SUFFIX}.")
    check_writable(path)
    return path


def _trainer(subject: Subject, options: TrainOptions) -> tuple[str, Trainer]:
    spec = spec_of(subject.problem)
    usual = "auto" if subject.is_collection else next(iter(spec.trainers), "auto")
    method = options.method or spec.trainer_for(options) or usual
    check_choice(f"{subject.problem} training method", method, spec.trainers)
    trainer = spec.trainers[method]
    if subject.is_collection and not trainer.takes_folder:
        raise InputError(f"A folder of {subject.problem} instances needs --method auto.")
    return method, trainer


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
