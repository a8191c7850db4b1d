"""Ending a job: a request to stop, which kernels can see too, or running it to its finish."""

from collections.abc import Callable, Generator
from typing import TypeVar

import numpy as np

News = TypeVar("News")
Outcome = TypeVar("Outcome")


class Stop:
    """Set from any thread. Kernels poll `flag` with `compiling.primitives.is_set`."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)
        self._child: Stop | None = None

    def request(self) -> None:
        self.flag[0] = 1
        if (child := self._child) is not None:
            child.request()

    def child(self) -> "Stop":
        """A stop for the next part of a job. It follows this one, but can also be set alone."""
        child = self._child = Stop()
        if self.requested:
            child.request()
        return child

    @property
    def requested(self) -> bool:
        return bool(self.flag[0])


def finish(
    steps: Generator[News, None, Outcome], watch: Callable[[News], None] = lambda _: None
) -> Outcome:
    while True:
        try:
            watch(next(steps))
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome
