"""What only the command may do, because the process is its own: spare work at its start and end."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Python's own 700 makes it search all that was imported or compiled so far, again and again."""
_OBJECTS_AT_START = 500_000
"""More than the imports make, which leave next to no garbage."""


def collect_garbage_seldom() -> None:
    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    # At exit, Python would search everything several times more.
    atexit.register(gc.freeze)
