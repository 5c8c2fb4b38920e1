"""Reading an integer program."""

from learnopt.backends.scip.files import Unreadable
from learnopt.core.errors import InputError
from learnopt.core.options import ReadOptions, refuse_others
from learnopt.io.source import Source
from learnopt.io.text import stem_of
from learnopt.problems.milp.formats import lp, mps
from learnopt.problems.milp.formats.recognise import format_of
from learnopt.problems.milp.instance import MILP


def read_program(source: Source, options: ReadOptions) -> MILP:
    path = source.path
    format = options.format or format_of(source)
    refuse_others(options, ["format"], f"{path}, an integer program")
    if format is None or (text := source.text) is None:
        raise InputError(f"--format {format} does not apply to {path}, which is a table.")
    try:
        return parse_program(text, format, stem_of(path))
    except InputError as error:
        line = error.line if isinstance(error, Unreadable) else None
        raise InputError(f"{path}, line {line}: {error}" if line else f"{path}: {error}") from None


def parse_program(text: str, format: str, name: str = "milp") -> MILP:
    if format == "setcover":
        # It needs scipy, which takes longer to import than a small program takes to solve.
        from learnopt.problems.milp.formats import setcover

        return setcover.parse(text).as_instance(name)
    return mps.parse(text, name) if format == "mps" else lp.parse(text, name)
