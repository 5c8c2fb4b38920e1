"""A user's JSON, parsed within limits."""

import json
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError

MAX_VALUES = 25_000_000
MAX_GROUPS = 2_000_000


def parse_json(path: Path, text: str) -> Any:
    if len(text) > MAX_GROUPS and (
        text.count(",") > MAX_VALUES or text.count("[") + text.count("{") > MAX_GROUPS
    ):
        raise InputError(
            f"{path}: it is over the limit for JSON of {MAX_VALUES:,} values, "
            f"in {MAX_GROUPS:,} lists and objects."
        )
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not valid JSON, or truncated: {error.msg}."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}: this JSON is nested too deeply, or a number is too long."
        ) from None
