"""Exit statuses, and messages on standard error."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from learnopt.io.text import printable

FAILED = 1
BAD_INPUT = 2
RULES_BROKEN = 3
INTERRUPTED = 130


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def complain(error: object) -> None:
    """A table's faults come a line each."""
    for line in f"Error: {error}".split("\n"):
        tell(line)


@contextmanager
def showing_progress_lines() -> Iterator[None]:
    """Unlike a progress bar, these also reach a file to which standard error is sent."""
    import logging

    class Teller(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(record.getMessage())

    logger = logging.getLogger("learnopt")
    teller = Teller()
    level = logger.level
    logger.addHandler(teller)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(teller)
        logger.setLevel(level)


def announcing_compilation() -> AbstractContextManager[None]:
    """Explain the wait, should a kernel turn out not to be in the cache."""
    from learnopt.compiled.cache import can_be_kept
    from learnopt.compiled.jit import on_first_compile

    def announce() -> None:
        if can_be_kept():
            tell("First run: compiling for this machine. Later runs skip this.")
        else:
            tell("Compiling. To skip this in later runs, set NUMBA_CACHE_DIR to a writable folder.")

    return on_first_compile(announce)
