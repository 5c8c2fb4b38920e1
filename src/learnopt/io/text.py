"""Users' text: read from a file of bounded size, and shown back safely."""

import gzip
import heapq
import math
import re
import shlex
import zlib
from collections.abc import Sequence
from contextlib import suppress
from os.path import commonprefix
from pathlib import Path

from learnopt.core.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_LINES = 5_000_000
_CHUNK = 2**20
_OTHER_ENCODINGS = ["utf_16", "cp1252"]
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SAVE_AS = 'Save it as UTF-8 (in a spreadsheet, "CSV UTF-8") or as .xlsx.'


def suffix_of(path: Path) -> str:
    """The extension in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    """The file's name without its extension and `.gz`."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def shown(text: str, longest: int = 40) -> str:
    """A piece of a user's text, quoted and cut short for a message."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def printable(text: str) -> str:
    """A user's text on one line, with nothing that a terminal or an SVG file would act on."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def rounded(number: float) -> str:
    """A figure for people to read: whole numbers in full, others to ten digits."""
    return (
        f"{number:.0f}" if float(number).is_integer() and abs(number) < 1e18 else f"{number:.10g}"
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def too_large(path: Path) -> InputError:
    return InputError(f"{path}: it holds more than the limit of {MAX_BYTES >> 20} MiB, unpacked.")


def read_bytes(path: Path) -> bytearray:
    content = bytearray()
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise too_large(path)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: not a gzip file, or a truncated one ({error}).") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror or error}.") from error
    return content


def _decoded(content: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    # Its scores for how much a text looks like prose misjudge a short table, such as one with a
    # euro sign. So every encoding that fits is kept, and the strictest of them is taken.
    fitting = from_bytes(
        content, cp_isolation=_OTHER_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return next(
        (str(m) for name in _OTHER_ENCODINGS for m in fitting if name in m.could_be_from_charset),
        None,
    )


def read_text(path: Path, may_be_empty: bool = False) -> str:
    """The whole file, with every kind of line end as a line feed."""
    text = _decoded(bytes(read_bytes(path)))
    if text is None or "\0" in text:
        raise InputError(f"{path}: this is not UTF-8, UTF-16 or Windows-1252 text. {_SAVE_AS}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: it has more than the limit of {MAX_LINES:,} lines.")
    if not may_be_empty and (not text or text.isspace()):
        raise InputError(f"{path}: the file is empty.")
    return text


def as_argument(word: str) -> str:
    """A word of a suggested command, quoted if a shell would split or expand it."""
    return shlex.quote(printable(word))


def did_you_mean(name: str, known: Sequence[str]) -> str:
    """A sentence with the closest known name, after a space, or nothing if none is close."""
    from difflib import get_close_matches

    # In a long list, only the names that begin most like it are compared.
    nearby = heapq.nlargest(1000, known, lambda other: len(commonprefix([name, other])))  # noqa: RUF071
    close = get_close_matches(name[:100], nearby, 1)
    return f" Did you mean {shown(close[0], 80)}?" if close else ""
