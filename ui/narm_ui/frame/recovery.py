"""Keeps a copy of unsaved work, and offers it back after a crash."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from narm_core.atomic import new_folder
from narm_core.project.commands import merge_project
from narm_core.project.reading import read_project
from narm_core.project.study import Project
from narm_core.project.writing import write_project
from narm_ui.frame.project_file import ProjectFile
from narm_ui.preferences import user_folder
from narm_ui.widgets.question import ACCEPT, DESTROY, REJECT, Answer, ask
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace

_DELAY_SECONDS = 2.0
# A large project is copied less often, so that copying takes at most a tenth of the time.
_REST_PER_SECOND_OF_WORK = 10
_log = logging.getLogger(__name__)


class Shelf:
    """One program's folder for its copy. The lock tells a running owner from a dead one."""

    def __init__(self, folder: Path) -> None:
        self.copy = folder / "work.narm"
        self._folder = folder
        self._lock = QLockFile(str(folder / "lock"))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        with suppress(OSError):
            self.copy.unlink()
        self.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def _shelves_folder() -> Path:
    return user_folder() / "recovery"


def _abandoned_shelves() -> Iterator[Shelf]:
    """Claimed one by one, so that two programs never offer the same work."""
    for folder in sorted({path.parent for path in _shelves_folder().glob("*/*")}):
        if (shelf := Shelf(folder)).claim():
            if shelf.copy.is_file():
                yield shelf
            else:
                shelf.remove()


class Recovery(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, project: ProjectFile) -> None:
        super().__init__(window)
        self._window, self._workspace, self._project = window, workspace, project
        self._shelf: Shelf | None = None
        self._restored: list[Shelf] = []
        self._timer = QTimer(self, singleShot=True, interval=round(_DELAY_SECONDS * 1000))
        self._timer.timeout.connect(self.copy_now)
        self._writer, self._reader = Worker(self), Worker(self)
        self._writer.succeeded.connect(self._note_copied)
        self._writer.failed.connect(self._warn)
        self._reader.succeeded.connect(self._restore)
        project.changed.connect(self._schedule)

    def copy_now(self) -> None:
        if self._writer.busy:
            self._timer.start()
        elif not self._project.modified:
            self._remove_copies()
        elif (shelf := self._own_shelf()) is not None:
            project, superseded = self._workspace.project, list(self._restored)
            self._writer.start(lambda _: (_timed_write(shelf.copy, project), superseded))

    def close(self) -> None:
        """For an orderly end, once the workers have finished."""
        self._project.changed.disconnect(self._schedule)
        self._timer.stop()
        self._writer.cancel()
        self._remove_copies()

    def offer(self) -> None:
        """Ask about the work of one program that did not end in order, then about the next."""
        shelf = next(_abandoned_shelves(), None)
        if shelf is None:
            return
        moment = QDateTime.fromSecsSinceEpoch(int(shelf.copy.stat().st_mtime))
        ask(
            self._window,
            self.tr("NARM Desktop did not close properly. Restore your unsaved work?"),
            self.tr("It was last copied on {0}.").format(
                QLocale().toString(moment, QLocale.FormatType.ShortFormat)
            ),
            Answer(self.tr("&Restore"), ACCEPT, partial(self._read, shelf)),
            Answer(self.tr("&Discard"), DESTROY, partial(self._discard, shelf)),
            Answer(self.tr("&Not now"), REJECT, shelf.release),
        )

    def _read(self, shelf: Shelf) -> None:
        self._reader.start(lambda _: (shelf, read_project(shelf.copy)))

    def _discard(self, shelf: Shelf) -> None:
        shelf.remove()
        self.offer()

    def _restore(self, found: tuple[Shelf, Project]) -> None:
        """The work joins whatever is open. Its old copy stays until there is a new one."""
        shelf, project = found
        self._restored.append(shelf)
        self._workspace.do(merge_project(project))
        self._workspace.announced.emit(self.tr("Your work is back. It is not saved yet."))
        self.offer()

    def _schedule(self) -> None:
        if not self._project.modified:
            self.copy_now()
        elif not self._timer.isActive():
            self._timer.start()

    def _own_shelf(self) -> Shelf | None:
        if self._shelf is None:
            try:
                self._shelf = Shelf(new_folder(_shelves_folder()))
                self._shelf.claim()
            except OSError as error:
                self._warn(error)
        return self._shelf

    def _note_copied(self, outcome: tuple[float, list[Shelf]]) -> None:
        seconds, superseded = outcome
        rest = max(_DELAY_SECONDS, seconds * _REST_PER_SECOND_OF_WORK)
        self._timer.setInterval(round(rest * 1000))
        for shelf in superseded:
            shelf.remove()
            self._restored.remove(shelf)

    def _warn(self, error: Exception) -> None:
        _log.warning("No recovery copy was written: %s", error)
        self._workspace.announced.emit(
            self.tr("No recovery copy could be kept. Save your project to be safe.")
        )

    def _remove_copies(self) -> None:
        for shelf in filter(None, (self._shelf, *self._restored)):
            shelf.remove()
        self._shelf, self._restored = None, []


def _timed_write(path: Path, project: Project) -> float:
    began = time.perf_counter()
    write_project(path, project)
    return time.perf_counter() - began
