"""Loading a program's text into a SCIP model."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pyscipopt

from learnopt.backends.scip.library import collecting_errors, first_error
from learnopt.core.errors import InputError


class Unreadable(InputError):
    """A text is not a program, or could be read as more than one."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def load(model: pyscipopt.Model, text: bytes, extension: str) -> None:
    """SCIP reads only from files."""
    with TemporaryDirectory(prefix="learnopt-") as folder, collecting_errors() as errors:
        path = Path(folder, f"program.{extension}")
        path.write_bytes(text)
        try:
            model.readProblem(str(path))
        except MemoryError:
            raise
        except Exception as error:  # PySCIPOpt raises the base class.
            cause = first_error(errors) or str(error)
            # Its line numbers are not those of the user's file.
            raise Unreadable(re.sub(r" in line \d+| \(line: \d+\)", "", cause)) from None
