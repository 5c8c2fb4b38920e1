"""Moving a program between its text and a SCIP model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def load(model: Any, text: bytes, extension: str) -> None:
    """SCIP reads only from files."""
    with TemporaryDirectory(prefix="learnopt-") as folder:
        path = Path(folder, f"program.{extension}")
        path.write_bytes(text)
        model.readProblem(str(path))
