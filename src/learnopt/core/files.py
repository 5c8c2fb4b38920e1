"""Writing a file so that a failure never damages the one that was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from learnopt.core.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse a path that cannot, or must not, be replaced. Nothing is written."""
    with writing(path):
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in (*target.parents, target) if parent.exists())
        if target.is_dir():
            raise OSError("it is a folder")
        if os.path.lexists(target) and not target.is_file():
            raise OSError("it is not an ordinary file")
        if not folder.is_dir():
            raise OSError(f"{folder} is not a folder")
        # Renaming over a read-only file would succeed.
        if not all(os.access(each, os.W_OK) for each in (folder, target) if each.exists()):
            raise OSError("permission denied")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which becomes `path` if the block succeeds."""
    check_writable(path)
    with writing(path):
        target = path.resolve()
        scratch = target.with_name(f".{uuid4().hex[:12]}{path.suffix}")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if target.exists():
                # Or a power cut could leave neither the old content nor the new.
                with scratch.open("rb+") as file:
                    os.fsync(file)
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the file system into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}.") from error
