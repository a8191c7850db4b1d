"""Running the independent parts of a search side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from itertools import islice
from threading import Lock
from typing import TypeVar

from narm_core.algorithms.job import Job

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")

_TICK_SECONDS = 0.1
_QUEUED_PER_THREAD = 8
_TURN: ContextVar["Lock | None"] = ContextVar("turn", default=None)


def in_turns(work: Callable[[Part], Outcome]) -> Callable[[Part], Outcome]:
    """The same work, of which one part at a time runs, except while it is `out_of_turn`.

    On a short table numpy gives up the GIL for a few microseconds at a time, and threads would
    lose more by handing it to and fro than they gain.
    """
    turn = Lock()

    def in_turn(part: Part) -> Outcome:
        _TURN.set(turn)
        with turn:
            return work(part)

    return in_turn


@contextmanager
def out_of_turn() -> Iterator[None]:
    """Around a long kernel."""
    if (turn := _TURN.get()) is None:
        yield
        return
    turn.release()
    try:
        yield
    finally:
        turn.acquire()


def threads_for(job: Job) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(job.threads, "narm-search")


def in_order(
    job: Job,
    work: Callable[[Part], Outcome],
    parts: Iterable[Part],
    threads: ThreadPoolExecutor | None = None,
) -> Iterator[Outcome | None]:
    """Each part's outcome in the order given, so that threads never change a result.

    None is yielded while a part takes long, as a chance to report progress. After a stop, the
    parts already started still give their outcome. Parts are drawn only as they are needed.
    A search of many short rounds brings its own `threads`, since new ones are slow to start.
    """
    remaining = iter(parts)
    pending: deque[Future[Outcome]] = deque()
    with nullcontext(threads) if threads else threads_for(job) as pool:
        try:
            while True:
                if job.stop.requested:
                    pending = deque(future for future in pending if not future.cancel())
                else:
                    room = job.threads * _QUEUED_PER_THREAD - len(pending)
                    for part in islice(remaining, room):
                        pending.append(pool.submit(copy_context().run, work, part))
                if not pending:
                    return
                finished = wait([pending[0]], _TICK_SECONDS).done
                yield pending.popleft().result() if finished else None
        except BaseException:
            # Leaving the pool waits for its threads, so they must be told to end.
            job.stop.request()
            pool.shutdown(cancel_futures=True)
            raise
