"""Long jobs, off the window's thread."""

import sys
from collections.abc import Callable, Generator
from typing import Any, ClassVar

from PySide6.QtCore import QMetaMethod, QObject, QThread, Signal
from PySide6.QtWidgets import QApplication, QWidget

from narm_core.errors import InputError
from narm_core.stopping import Stop
from narm_ui.widgets.text import show_problem

Work = Callable[[Stop], Any]
"""Returns its result, or a generator that yields progress and returns the result."""


class _Thread(QThread):
    progressed = Signal(object, object)
    ended = Signal(object)

    # A QThread must outlive its run, even where its page does not.
    alive: ClassVar[set["_Thread"]] = set()

    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work = work
        self.stop = Stop()
        self.abandoned = False
        self.outcome: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            outcome = self._work(self.stop)
            self.outcome = self._drive(outcome) if isinstance(outcome, Generator) else outcome
        except Exception as error:
            self.error = error
        self.ended.emit(self)

    def _drive(self, steps: Generator[Any, None, Any]) -> Any:
        while True:
            try:
                self.progressed.emit(self, next(steps))
            except StopIteration as end:
                return end.value


class Worker(QObject):
    """Runs one job at a time. A job that was cancelled or replaced is never heard from again."""

    progressed = Signal(object)
    succeeded = Signal(object)
    failed = Signal(object)
    """An InputError. If nothing is connected, a message box shows it.

    Other errors go to `sys.excepthook`.
    """
    ended = Signal()
    """Comes last, however the job ended, unless it was cancelled."""
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread: _Thread | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, work: Work) -> None:
        self.stop()
        _Thread.alive -= {thread for thread in _Thread.alive if thread.isFinished()}
        self._thread = thread = _Thread(work)
        _Thread.alive.add(thread)
        thread.progressed.connect(self._pass_on)
        thread.ended.connect(self._end)
        thread.start()
        self.busy_changed.emit(True)

    def stop(self) -> None:
        """Ask the job to end early; its result still arrives."""
        if self._thread is not None:
            self._thread.stop.request()

    def cancel(self) -> None:
        """Stop the job and drop its result."""
        if self._thread is not None:
            self.stop()
            self._thread = None
            self.busy_changed.emit(False)

    def _pass_on(self, thread: _Thread, progress: object) -> None:
        if thread is self._thread and not thread.abandoned:
            self.progressed.emit(progress)

    def _end(self, thread: _Thread) -> None:
        thread.wait()
        _Thread.alive.discard(thread)
        if thread is not self._thread or thread.abandoned:
            return
        self._thread = None
        self.busy_changed.emit(False)
        if thread.error is None:
            self.succeeded.emit(thread.outcome)
        elif isinstance(thread.error, InputError):
            self._report(thread.error)
        else:
            sys.excepthook(type(thread.error), thread.error, thread.error.__traceback__)
        self.ended.emit()

    def _report(self, error: InputError) -> None:
        if self.isSignalConnected(QMetaMethod.fromSignal(self.failed)):
            self.failed.emit(error)
            return
        owner = self.parent()
        while owner is not None and not isinstance(owner, QWidget):
            owner = owner.parent()
        show_problem(owner or QApplication.activeWindow(), str(error))


def shut_down_workers() -> None:
    """Stop every job, wait for it, and drop its result. Only closing the program may wait."""
    for thread in _Thread.alive:
        thread.abandoned = True
        thread.stop.request()
    for thread in _Thread.alive:
        thread.wait()
