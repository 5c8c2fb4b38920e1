"""A user's TOML file, in any encoding that other text may have."""

from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError
from learnopt.io.text import read_text


def read_toml(path: Path) -> dict[str, Any]:
    # Every command imports this module, and few read such a file.
    import tomllib

    text = read_text(path, may_be_empty=True)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: not a TOML file: {error}. Each line is NAME = VALUE, with text in quotes, "
            "and a path with backslashes in single quotes."
        ) from error
