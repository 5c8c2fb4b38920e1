"""How long a method may run, and how it reports progress and hears Ctrl-C."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from learnopt.core.clock import clock

SLICE_SECONDS = 0.01

Progress = Callable[..., None]
"""Called with the share of the work that is done and the best objective, each None if unknown.

A method that has proven a bound gives that third.
"""


@dataclass
class Budget:
    """The clock of one solve. It starts when the budget is made."""

    time_limit: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    started: float = field(default_factory=clock.now)
    _share_of_steps: float | None = None

    @property
    def elapsed(self) -> float:
        return clock.now() - self.started

    @property
    def remaining(self) -> float:
        """Seconds left: infinite with no limit, and zero after Ctrl-C."""
        if self.stop.is_set():
            return 0.0
        return math.inf if self.time_limit is None else max(0.0, self.time_limit - self.elapsed)

    @property
    def exhausted(self) -> bool:
        return self.remaining == 0

    def slices(self, steps: int | None = None, first: int = 1) -> Iterator[int]:
        """Split `steps`, or endless work, into counts that each take some milliseconds.

        The counts depend on the clock, so the work must not depend on how it is split.
        """
        done = 0
        count = first
        while (steps is None or done < steps) and not self.exhausted:
            if steps is not None:
                count = min(count, steps - done)
                self._share_of_steps = (done + count) / steps
            before = clock.now()
            yield count
            done += count
            rate = count / max(clock.now() - before, 1e-9)
            count = max(1, min(8 * count, int(rate * min(SLICE_SECONDS, self.remaining))))
        self._share_of_steps = None

    def ranges(self, size: int, first: int = 1) -> Iterator[tuple[int, int]]:
        """Cover `range(size)` in slices, each given as its start and stop."""
        start = 0
        for count in self.slices(size, first):
            yield start, start + count
            start += count

    def part(self, seconds: float) -> "Budget":
        """A budget that starts now, for some of this one's time. It reports through this one."""
        limit = None if self.time_limit is None else max(0.0, seconds)
        return Budget(
            limit,
            self.stop,
            self.progress and (lambda _, best, bound=None: self.report(best, None, bound)),
        )

    def report(
        self, best: float | None, share: float | None = None, bound: float | None = None
    ) -> None:
        """Tell whoever is watching the best objective so far, and the share done, if known."""
        if self.progress is not None:
            share = self._share_of_steps if share is None else share
            if self.time_limit:
                share = max(share or 0.0, min(1.0, self.elapsed / self.time_limit))
            self.progress(share, best, *(() if bound is None else (bound,)))


class StopWhen(threading.Event):
    """Also counts as set while a condition holds, such as that another event is set.

    Unlike a time limit, it ends a solve without the method planning its work by it.
    """

    def __init__(self, is_due: Callable[[], bool]) -> None:
        super().__init__()
        self._is_due = is_due

    def is_set(self) -> bool:
        return super().is_set() or self._is_due()


@contextmanager
def stop_on_interrupt(also: threading.Event | None = None) -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into an event that ends budgets. A second one raises as usual.

    The event is also set when `also` is. A program's own handler is left alone, and only the main
    thread can hear the signal.
    """
    stop = threading.Event() if also is None else StopWhen(also.is_set)

    def on_interrupt(*_: object) -> None:
        # While kernels compile there is no answer to wait for.
        impatient = stop.is_set() or clock.pauses
        stop.set()
        if impatient:
            raise KeyboardInterrupt

    listens = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if listens:
        signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield stop
    finally:
        if listens:
            signal.signal(signal.SIGINT, signal.default_int_handler)
