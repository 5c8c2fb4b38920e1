"""The folder of prepared maps. An entry appears whole, by one rename, or not at all."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from uuid import uuid4

from learnopt.core.errors import InputError
from learnopt.core.files import replacing

VARIABLE = "LEARNOPT_MAP_CACHE"
_SIZES = "sizes.json"
_DAY = 24 * 3600
_KEPT_DAYS = {"map-*": 90, "digest-*": 90, "unfinished-*": 1}
"""Since the last use. Only a process that was killed leaves an unfinished entry."""
_QUICK_TO_HASH = 32 << 20


def root() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get(VARIABLE)
    folder = Path(chosen).absolute() if chosen else user_cache_path("learnopt", appauthor=False)
    return folder / "learnopt-maps"


def digest_of(path: Path) -> str:
    """Of a file's content. That of a large file is kept for as long as the file is untouched."""
    status = path.stat()
    stamp = path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    note = root() / f"digest-{sha256(ascii(stamp).encode()).hexdigest()[:32]}"
    with suppress(OSError, ValueError):
        return str(json.loads(note.read_text()))
    with path.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()[:32]
    if status.st_size > _QUICK_TO_HASH:
        with suppress(InputError), replacing(note) as scratch:
            scratch.write_text(json.dumps(digest))
    return digest


def is_whole(entry: Path) -> bool:
    """Whether an entry has all its files, each at the size that it was made with."""
    try:
        sizes = json.loads((entry / _SIZES).read_text())
        is_intact = all((entry / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
    with suppress(OSError):
        os.utime(entry)
    return is_intact


@contextmanager
def making(entry: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes the entry if the block succeeds."""
    scratch = root() / f"unfinished-{uuid4().hex}"
    try:
        _remove_unused()
        scratch.mkdir(parents=True)
        yield scratch
        sizes = {file.name: file.stat().st_size for file in scratch.iterdir()}
        (scratch / _SIZES).write_text(json.dumps(sizes))
        for path in scratch.iterdir():
            # A full disk may show only now, and a power cut must not leave empty files.
            with path.open("rb+") as file:
                os.fsync(file)
        _put_in_place(scratch, entry)
    except OSError as error:
        raise unwritable(error.strerror or str(error)) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def unwritable(cause: str) -> InputError:
    return InputError(
        f"{root()}: cannot keep the prepared map there: {cause}. Make room, or set {VARIABLE} to "
        "another folder."
    )


def _put_in_place(scratch: Path, entry: Path) -> None:
    """Another run may have made the same entry meanwhile, and may be reading it."""
    try:
        scratch.rename(entry)
    except OSError:
        if not is_whole(entry):
            shutil.rmtree(entry, ignore_errors=True)
            scratch.rename(entry)


def _remove_unused() -> None:
    for pattern, days in _KEPT_DAYS.items():
        for entry in root().glob(pattern):
            with suppress(OSError):
                if entry.stat().st_mtime >= time.time() - days * _DAY:
                    continue
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
