"""Keeps the time spent on compiling or loading kernels out of a search's own time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock


class CompileClock:
    def __init__(self) -> None:
        self._lock = Lock()
        self._compiling = 0
        self._since = 0.0
        self._spent = 0.0

    def start(self) -> None:
        with self._lock:
            if not self._compiling:
                self._since = time.perf_counter()
            self._compiling += 1

    def stop(self) -> None:
        with self._lock:
            self._compiling -= 1
            if not self._compiling:
                self._spent += time.perf_counter() - self._since

    @contextmanager
    def running(self) -> Iterator[None]:
        self.start()
        try:
            yield
        finally:
            self.stop()

    def time_apart(self) -> float:
        """Like `time.perf_counter`, but it stands still while any thread compiles."""
        with self._lock:
            return (self._since if self._compiling else time.perf_counter()) - self._spent


COMPILE_CLOCK = CompileClock()
