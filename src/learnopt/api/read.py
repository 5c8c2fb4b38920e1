"""Reading: the options, the extension and the content say which problem a file holds."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from learnopt.api.options_file import with_options_file
from learnopt.api.problems import PROBLEMS, READING, Spec, option_names, spec_of, split_keywords
from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import refuse_others
from learnopt.io.source import Source
from learnopt.io.text import suffix_of

if TYPE_CHECKING:
    from learnopt.api.problems import BuiltInInstance

_ANY_PROBLEMS_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", "")
_NOT_INSTANCES = ("readme", "readme.txt", "license", "license.txt")


class Origin(NamedTuple):
    """Where an instance was read from."""

    file: str | None = None
    inputs: Sequence[Path] = ()
    """That file, and any that an option names. They are never written."""


def paths_among(values: Iterable[Any]) -> list[Path]:
    """The files that these values of options may name."""
    paths = []
    for value in values:
        if isinstance(value, str | PathLike):
            paths.append(Path(value).absolute())
        if isinstance(value, str) and "=" in value:
            paths.append(Path(value.partition("=")[2]).absolute())
        elif isinstance(value, Mapping):
            paths += paths_among(value.values())
        elif isinstance(value, list | tuple):
            paths += paths_among(each for each in value if isinstance(each, str | PathLike))
    return paths


def origin_of(instance: object) -> Origin:
    return getattr(instance, "_origin", Origin())


def read(
    path: str | PathLike[str] | Any,
    *,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    sheet: str | None = None,
    hidden_rows: str | None = None,
    options: str | PathLike[str] | None = None,
    **keywords: Any,
) -> "BuiltInInstance":
    """The instance in a file, or in a pandas or polars frame.

    The other keywords are the problem's own options, such as `matrix`, `start` and `capacity`.
    `options` names a TOML file of more.
    """
    keywords.update(format=format, columns=columns, sheet=sheet, hidden_rows=hidden_rows)
    instances = read_all(path, options=options, **keywords)
    if len(instances) != 1:
        raise InputError(f"{path}: it holds {len(instances)} instances. Read them with read_all.")
    return instances[0]


def read_all(
    path: str | PathLike[str] | Any, *, options: str | PathLike[str] | None = None, **keywords: Any
) -> "list[BuiltInInstance]":
    """Every instance in a file, or in a folder's files. The keywords are those of `read`."""
    given = _reading_options(keywords, options)
    values = files_in(Path(path)) if isinstance(path, str | PathLike) else [path]
    sources = (Source(value, given) for value in values)
    return [instance for source in sources for instance in _instances(source, options)]


def as_instance(
    source: Any, keywords: Mapping[str, Any], options_file: str | PathLike[str] | None = None
) -> Any:
    """An instance as it is, or else read. Either way the reading options apply."""
    if not isinstance(getattr(source, "problem", None), str):
        return read(source, options=options_file, **keywords)
    spec = spec_of(source.problem)
    origin = origin_of(source)
    was_read_with_it = any(path in origin.inputs for path in paths_among([options_file]))
    reading = _reading_options(keywords, None if was_read_with_it else options_file)
    _refuse_foreign(reading, spec, source.name)
    subject = "an instance that is already read; give it to read()"
    refuse_others(reading, spec.reshaping.declared(), subject)
    return _reshaped(source, spec, reading, origin)


def _reading_options(
    keywords: Mapping[str, Any], options_file: str | PathLike[str] | None
) -> dict[str, Any]:
    merged = with_options_file(options_file, keywords, option_names(*READING))
    [given] = split_keywords(merged, READING)
    return given


def files_in(path: Path) -> list[Path]:
    """A folder's instance files, by name. Any other path stands for itself."""
    specs = PROBLEMS.values()
    suffixes = {*_ANY_PROBLEMS_SUFFIXES, *(suffix for spec in specs for suffix in spec.suffixes)}
    others = {*_NOT_INSTANCES, *(name for spec in specs for name in spec.benchmark.optima)}

    def may_be_instance(file: Path) -> bool:
        # Excel keeps a ~$ file beside each open workbook.
        skipped = file.name.startswith((".", "~$")) or file.name.lower() in others
        return not skipped and suffix_of(file) in suffixes and file.is_file()

    try:
        if not path.is_dir():
            return [path]
        files = sorted(filter(may_be_instance, path.iterdir()))
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror or error}.") from error
    if not files:
        extensions = ", ".join(sorted(filter(None, suffixes)))
        raise InputError(f"{path}: this folder holds no instance files ({extensions}).")
    return files


def _instances(source: Source, options_file: str | PathLike[str] | None) -> list[Any]:
    spec = _claimant(source)
    given = source.options
    _refuse_foreign(given, spec, str(source.path))
    paths = paths_among([source.value, options_file, *given.values()])
    origin = Origin(str(source.path) if source.is_file else None, paths)
    instances = spec.read(source, spec.reading.among(given))
    return [_reshaped(instance, spec, given, origin) for instance in instances]


def _claimant(source: Source) -> Spec:
    specs = list(PROBLEMS.values())
    if (format := source.options.get("format")) is not None:
        formats = dict.fromkeys(name for spec in specs for name in spec.formats)
        check_choice("--format", format, formats)
        specs = [spec for spec in specs if format in spec.formats]
    for spec in [spec for spec in specs if source.suffix in spec.suffixes] or specs:
        if spec.claims(source):
            return spec
    if not source.is_object:
        return next((spec for spec in specs if spec.takes_unclaimed), specs[0])
    if type(source.value).__module__.startswith("cvxpy."):
        raise InputError(
            "A CVXPY problem is solved by problem.solve(solver=solver), where solver = "
            "learnopt.CvxpySolver(...) takes the keywords of `solve`. The Result is then "
            "solver.result: with CvxpySolver(explain=True), see solver.result.conflict."
        )
    raise InputError(
        f"Cannot read a {source.path}. Give a path, a pandas or polars frame, a model of Pyomo, "
        "PuLP, linopy, PySCIPOpt or highspy, or to `solve` an instance such as "
        "TSP.from_points(xy). From any other modelling tool, write an MPS file."
    )


def _refuse_foreign(given: Mapping[str, Any], spec: Spec, name: str) -> None:
    own = {*spec.reading.declared(), *spec.reshaping.declared()}
    refuse_others(given, own, f"{spec.plural}, such as {name}")


def _reshaped(instance: Any, spec: Spec, given: Mapping[str, Any], origin: Origin) -> Any:
    if given.keys() & spec.reshaping.declared():
        instance = spec.reshape(instance, spec.reshaping.among(given))
    # Instances are frozen, and where one came from is no concern of its problem.
    vars(instance)["_origin"] = origin
    return instance
