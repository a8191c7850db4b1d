"""The project file behind the window: opening it, saving it, and asking before work is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from narm_core.errors import InputError
from narm_core.export.files import refuse_source
from narm_core.project.reading import read_project
from narm_core.project.records import PROJECT_SUFFIX
from narm_core.project.sharing import Losses, carried_over
from narm_core.project.study import Project
from narm_core.project.writing import write_project
from narm_ui.editor import finish_typing
from narm_ui.frame.left_out import LeftOutQuestion, LossWording
from narm_ui.preferences import remember_file
from narm_ui.widgets.files import ask_save_path
from narm_ui.widgets.question import ACCEPT, DESTROY, REJECT, Answer, ask, tell
from narm_ui.widgets.text import show_problem
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace

Next = Callable[[], object]
Stamp = tuple[int, int] | None
"""Tells one state of a file from another; None if there is no file."""


class ProjectFile(QObject):
    """Files are read and written on a worker, one at a time and in the order asked for."""

    changed = Signal()
    """The path, or whether there is unsaved work."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self.path: Path | None = None
        self._stamp: Stamp = None
        self._saved = workspace.history.revision
        self._waiting: list[Next] = []
        self._left_out = LeftOutQuestion(window, workspace)
        self._worker = Worker(self)
        self._worker.succeeded.connect(self._conclude)
        self._worker.failed.connect(self._fail)
        workspace.edited.connect(self.changed)

    @property
    def modified(self) -> bool:
        """Merely opening a table is not work that anyone would miss."""
        has_work = self.path is not None or self._workspace.project.holds_work
        return self._workspace.history.revision is not self._saved and has_work

    @property
    def may_lose_work(self) -> bool:
        return (
            self.modified
            or self._searching
            or self._worker.busy
            or self._workspace.editor.worker.busy
        )

    @property
    def _searching(self) -> bool:
        return any(worker.busy for worker in self._workspace.searches)

    def new(self) -> None:
        self.confirm_leaving(partial(self._adopt, None, Project(), None))

    def open(self, path: Path) -> None:
        self.confirm_leaving(partial(self._read, path))

    def save(self, then: Next = lambda: None) -> None:
        if self._postponed(partial(self.save, then)):
            return
        if self.path is None:
            self.save_as(then)
        elif _stamp_of(self.path) in (self._stamp, None):
            self._left_out.settle(partial(self._write, then, self.path))
        else:
            ask(
                self._window,
                self.tr('"{0}" has been changed by another program.').format(self.path.name),
                self.tr("If you replace it, those changes are lost."),
                Answer(self.tr("Save &as…"), ACCEPT, partial(self.save_as, then)),
                Answer(
                    self.tr("&Replace"),
                    DESTROY,
                    partial(self._left_out.settle, partial(self._write, then, self.path)),
                ),
                Answer(self.tr("Cancel"), REJECT),
            )

    def save_as(self, then: Next = lambda: None) -> None:
        if not self._postponed(partial(self.save_as, then)):
            self._left_out.settle(
                partial(
                    self._ask_for_path, self.tr("Save project"), "{0}", partial(self._write, then)
                )
            )

    def save_for_sharing(self) -> None:
        """The open project stays as it is, and keeps its own file."""
        title, name = self.tr("Save a copy for sharing"), self.tr("{0} (for sharing)")
        self._ask_for_path(title, name, self._write_for_sharing)

    def _ask_for_path(self, title: str, name: str, write: Callable[[Path], None]) -> None:
        study = self._workspace.current
        stem = self.path.stem if self.path else study.dataset.name if study else ""
        filters = self.tr("NARM project (*{0})").format(PROJECT_SUFFIX)
        ask_save_path(self._window, title, name.format(stem) + PROJECT_SUFFIX, filters, write)

    def confirm_leaving(self, then: Next) -> None:
        """Call `then` once the work is saved, or the user has given it up."""
        if self._postponed(partial(self.confirm_leaving, then)):
            return
        if not self.may_lose_work:
            then()
            return
        if self._searching:
            detail = self.tr("A search is running. Saving stops it and keeps its results so far.")
        else:
            detail = self.tr("A project file keeps your tables, templates, rules and notes.")
        ask(
            self._window,
            self.tr("Save your work first?"),
            detail,
            Answer(self.tr("&Save"), ACCEPT, partial(self._stop_and_save, then)),
            Answer(self.tr("&Don't save"), DESTROY, then),
            Answer(self.tr("Cancel"), REJECT),
        )

    def _stop_and_save(self, then: Next) -> None:
        if busy := [worker for worker in self._workspace.searches if worker.busy]:
            for worker in busy:
                worker.stop()
            # Queued, so that the search's results have joined the project by then.
            once = Qt.ConnectionType.SingleShotConnection
            busy[0].busy_changed.connect(
                lambda: QTimer.singleShot(0, self, partial(self._stop_and_save, then)), once
            )
        else:
            # Whatever is done while the file is being written gets its own question.
            self.save(partial(self.confirm_leaving, then))

    def _write(self, then: Next, path: Path) -> None:
        if self._postponed(partial(self._write, then, path)):
            return
        history = self._workspace.history
        project, revision = history.project, history.revision
        history.end_step()

        def write(_: object) -> Next:
            write_project(path, project)
            return partial(self._note_saved, path, _stamp_of(path), revision, then)

        self._workspace.announced.emit(self.tr("Saving {0}…").format(path.name))
        self._worker.start(write)

    def _write_for_sharing(self, path: Path) -> None:
        if self._postponed(partial(self._write_for_sharing, path)):
            return
        project, announce = self._workspace.project, self._workspace.announced.emit
        sources = [*project.paths, str(self.path or "")]
        done = self.tr("Saved {0}, with only the cells that are searched.").format(path.name)

        def write(_: object) -> Next:
            refuse_source(path, sources)
            copy, losses = carried_over(project, only_mined=True)
            if not copy.studies:
                raise InputError(self.tr("No column is searched, so a copy would hold nothing."))
            write_project(path, copy)
            return partial(report, losses)

        def report(losses: Losses) -> None:
            announce(done)
            if lost := LossWording().bullets(losses):
                tell(self._window, done, [self.tr("Not in the copy:\n{0}").format(lost)])

        announce(self.tr("Saving {0}…").format(path.name))
        self._worker.start(write)

    def _note_saved(self, path: Path, stamp: Stamp, revision: object, then: Next) -> None:
        self.path, self._stamp, self._saved = path, stamp, revision
        remember_file(path)
        self._workspace.announced.emit(self.tr("Saved {0}.").format(path.name))
        self.changed.emit()
        then()

    def _read(self, path: Path) -> None:
        state = self._workspace.history.revision, self._searching

        def read(_: object) -> Next:
            stamp = _stamp_of(path)
            adopt = partial(self._adopt, path, read_project(path), stamp)
            return partial(confirm_if_work_went_on, adopt)

        def confirm_if_work_went_on(adopt: Next) -> None:
            if state == (self._workspace.history.revision, self._searching):
                adopt()
            else:
                self.confirm_leaving(adopt)

        self._workspace.announced.emit(self.tr("Opening {0}…").format(path.name))
        self._worker.start(read)

    def _adopt(self, path: Path | None, project: Project, stamp: Stamp) -> None:
        if path is not None:
            remember_file(path)
        self._workspace.replace(project)
        self.path, self._stamp, self._saved = path, stamp, self._workspace.history.revision
        self._workspace.announced.emit("")
        self.changed.emit()
        if project.studies and self._workspace.study.shown_run:
            self._workspace.page_requested.emit("rules")

    def _postponed(self, step: Next) -> bool:
        """A step waits for the file that is being written, and for every edit before it."""
        finish_typing()
        editor = self._workspace.editor
        if self._worker.busy:
            self._waiting.append(step)
        elif editor.worker.busy:
            editor.when_done(step)
        return self._worker.busy or editor.worker.busy

    def _conclude(self, last_step: Next) -> None:
        waiting, self._waiting = self._waiting, []
        for step in (last_step, *waiting):
            step()

    def _fail(self, error: InputError) -> None:
        self._waiting.clear()
        self._workspace.announced.emit("")
        show_problem(self._window, str(error))


def _stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
