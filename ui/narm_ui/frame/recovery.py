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


class CopyFolder:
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


def _recovery_folder() -> Path:
    return user_folder() / "recovery"


def _abandoned_folders() -> Iterator[CopyFolder]:
    """Claimed one by one, so that two programs never offer the same work."""
    for folder in sorted({path.parent for path in _recovery_folder().glob("*/*")}):
        if (place := CopyFolder(folder)).claim():
            if place.copy.is_file():
                yield place
            else:
                place.remove()


class Recovery(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, project: ProjectFile) -> None:
        super().__init__(window)
        self._window, self._workspace, self._project = window, workspace, project
        self._own: CopyFolder | None = None
        self._restored: list[CopyFolder] = []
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
        elif (place := self._own_folder()) is not None:
            project, superseded = self._workspace.project, list(self._restored)
            self._writer.start(lambda _: (_timed_write(place.copy, project), superseded))

    def close(self) -> None:
        """For an orderly end, once the workers have finished."""
        self._project.changed.disconnect(self._schedule)
        self._timer.stop()
        self._writer.cancel()
        self._remove_copies()

    def offer(self) -> None:
        """Ask about the work of one program that did not end in order, then about the next."""
        place = next(_abandoned_folders(), None)
        if place is None:
            return
        moment = QDateTime.fromSecsSinceEpoch(int(place.copy.stat().st_mtime))
        ask(
            self._window,
            self.tr("NARM Desktop did not close properly. Restore your unsaved work?"),
            self.tr("It was last copied on {0}.").format(
                QLocale().toString(moment, QLocale.FormatType.ShortFormat)
            ),
            Answer(self.tr("&Restore"), ACCEPT, partial(self._read, place)),
            Answer(self.tr("&Discard"), DESTROY, partial(self._discard, place)),
            Answer(self.tr("&Not now"), REJECT, place.release),
        )

    def _read(self, place: CopyFolder) -> None:
        self._reader.start(lambda _: (place, read_project(place.copy)))

    def _discard(self, place: CopyFolder) -> None:
        place.remove()
        self.offer()

    def _restore(self, found: tuple[CopyFolder, Project]) -> None:
        """The work joins whatever is open. Its old copy stays until there is a new one."""
        place, project = found
        self._restored.append(place)
        self._workspace.do(merge_project(project))
        self._workspace.announced.emit(self.tr("Your work is back. It is not saved yet."))
        self.offer()

    def _schedule(self) -> None:
        if not self._project.modified:
            self.copy_now()
        elif not self._timer.isActive():
            self._timer.start()

    def _own_folder(self) -> CopyFolder | None:
        if self._own is None:
            try:
                self._own = CopyFolder(new_folder(_recovery_folder()))
                self._own.claim()
            except OSError as error:
                self._warn(error)
        return self._own

    def _note_copied(self, outcome: tuple[float, list[CopyFolder]]) -> None:
        seconds, superseded = outcome
        rest = max(_DELAY_SECONDS, seconds * _REST_PER_SECOND_OF_WORK)
        self._timer.setInterval(round(rest * 1000))
        for place in superseded:
            place.remove()
            self._restored.remove(place)

    def _warn(self, error: Exception) -> None:
        _log.warning("No recovery copy was written: %s", error)
        self._workspace.announced.emit(
            self.tr("No recovery copy could be kept. Save your project to be safe.")
        )

    def _remove_copies(self) -> None:
        for place in filter(None, (self._own, *self._restored)):
            place.remove()
        self._own, self._restored = None, []


def _timed_write(path: Path, project: Project) -> float:
    began = time.perf_counter()
    write_project(path, project)
    return time.perf_counter() - began
