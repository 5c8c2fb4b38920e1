"""Workers on this machine: a fresh interpreter each, spoken to through its standard streams.

Unlike multiprocessing, this neither forks nor runs the user's script again.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any

from learnopt.parallel.messages import perform, worker_stop
from learnopt.parallel.pool import Lost, Worker
from learnopt.parallel.threads import core_count

_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:];"
    f"from {__name__} import serve; serve()"
)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Python's own 700 makes it search all that was imported so far, again and again."""
_PING, _INTERRUPT = "ping", "interrupt"


@contextmanager
def open_machine() -> Iterator[tuple[Callable[[], Worker], int]]:
    """How to start a worker, and how many there is room for."""
    yield _Process, core_count()


class _Process:
    def __init__(self) -> None:
        self._sending = threading.Lock()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            start_new_session=True,
        )

    def wait_until_ready(self) -> None:
        self._ask(_PING)

    def run(self, request: bytes) -> bytes:
        return self._ask(request)

    def interrupt(self) -> None:
        with suppress(OSError, ValueError):
            self._send(_INTERRUPT)

    def kill(self) -> None:
        if self._process.returncode is None:
            self._process.kill()
            if sys.platform != "win32":
                # A task may have started processes of its own.
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        for stream in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                stream.close()

    def _send(self, message: bytes | str) -> None:
        with self._sending:
            _write(self._process.stdin, message)

    def _ask(self, message: bytes | str) -> bytes:
        try:
            self._send(message)
            return bytes(pickle.load(self._process.stdout))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.kill()
            raise Lost(f"exit status {self._process.returncode}") from None


def serve() -> None:
    """The worker's whole life. It ends with its parent, even in the middle of a task."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a task prints must not get among the replies.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: SimpleQueue[bytes | str] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        message = inbox.get()
        reply = perform(message) if isinstance(message, bytes) else b""
        with suppress(OSError):
            _write(replies, reply)


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes | str]) -> None:
    try:
        while True:
            if (message := pickle.load(requests)) == _INTERRUPT:
                worker_stop().set()
            else:
                inbox.put(message)
    finally:
        os._exit(0)


def _write(stream: IO[bytes], message: bytes | str) -> None:
    pickle.dump(message, stream)
    stream.flush()
