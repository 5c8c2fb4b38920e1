"""A clock for each thread that stands still while kernels are loaded or compiled.

That happens once in a process and is start-up, like an import: a first run with a one-second
limit should still search for a second.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class _Clock(threading.local):
    pauses = 0
    paused_at = 0.0
    lost = 0.0

    def now(self) -> float:
        return perf_counter() - self.lost

    def pause(self) -> None:
        """Stop the clock. Pauses may nest."""
        if not self.pauses:
            self.paused_at = self.now()
        self.pauses += 1

    def resume(self) -> None:
        self.pauses -= 1
        if not self.pauses:
            # Not a sum: SCIP's thread may have handed back a part of this same pause.
            self.lost = perf_counter() - self.paused_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


clock = _Clock()
