"""Opens files and pastes for the window, one after another."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QMetaMethod, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from narm_core.errors import InputError
from narm_core.project.reading import is_project
from narm_core.project.records import PROJECT_SUFFIX
from narm_core.reading.formats import FILE_PATTERNS, FORMATS
from narm_core.reading.row_choices import Offer, offer_in
from narm_core.table.dataset import Dataset
from narm_core.table.questions import UnclearFile
from narm_ui.opening.dialog import ImportDialog
from narm_ui.opening.job import Reading, Source
from narm_ui.opening.progress import ProgressDialog
from narm_ui.widgets.files import ask_open_path, ask_open_paths
from narm_ui.widgets.text import show_problem
from narm_ui.worker import Worker


class Opener(QObject):
    """Deals with progress, Cancel, questions and errors. Only a table that was read is emitted."""

    opened = Signal(object)
    reopened = Signal(object, object)
    """The Dataset that was given to `reopen`, and the one to take its place."""
    project_chosen = Signal(object)
    """The Path of a project. Connecting to this makes `choose_file` offer projects."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._window = parent
        self.like: Dataset | None = None
        """A table with whose reading options the files are read."""
        self._waiting: deque[tuple[Source, bool]] = deque()
        self._reading: Reading | None = None
        self.dialog: ImportDialog | None = None
        self.progress = ProgressDialog(parent)
        self.progress.rejected.connect(self.cancel)
        self._worker = Worker(self)
        self._worker.succeeded.connect(self._succeed)
        self._worker.failed.connect(self._fail)
        self._worker.busy_changed.connect(self._follow_worker)

    @property
    def busy(self) -> bool:
        return self._worker.busy or self.dialog is not None

    def choose_files(self, title: str, on_chosen: Callable[[list[Path]], object]) -> None:
        ask_open_paths(self._window, title, self._filters(offers_projects=False), on_chosen)

    def _filters(self, *, offers_projects: bool) -> list[str]:
        patterns = [*FILE_PATTERNS, *[f"*{PROJECT_SUFFIX}"] * offers_projects]
        everything = self.tr("Tables and projects") if offers_projects else self.tr("Tables")
        return [
            f"{everything} ({' '.join(patterns)})",
            *(f"{kind.label} (*{' *'.join(kind.suffixes)})" for kind in FORMATS),
            self.tr("All files (*)"),
        ]

    def choose_file(self, *, with_options: bool = False) -> None:
        takes_projects = self.isSignalConnected(QMetaMethod.fromSignal(self.project_chosen))
        offers_projects = takes_projects and not with_options
        filters = self._filters(offers_projects=offers_projects)

        def take(path: Path) -> None:
            if offers_projects and is_project(path):
                self.project_chosen.emit(path)
            else:
                self.open_path(path, with_options=with_options)

        ask_open_path(self._window, self.tr("Open"), filters, take)

    def open_path(self, path: Path | str, *, with_options: bool = False) -> None:
        self._enqueue(Source(Path(path), like=self.like), with_options)

    def paste(self) -> None:
        """Cells copied from a spreadsheet, lines of text, or copied files."""
        clipboard = QApplication.clipboard()
        data = clipboard.mimeData()
        paths = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        text = clipboard.text()
        if paths:
            for path in paths:
                self.open_path(path)
        elif len(text.strip().splitlines()) > 1:
            source = Source(Path(self.tr("Pasted table")), text.encode(errors="replace"))
            self._enqueue(source, with_options=False)
        else:
            message = self.tr(
                "The clipboard holds no table. Copy the cells, with their column names, "
                "and paste again."
            )
            show_problem(self._window, message)

    def reopen(self, dataset: Dataset) -> None:
        source = Source(Path(dataset.path), None, dataset.options, dataset.edits, dataset)
        self._enqueue(source, with_options=True)

    def take_offer(self, dataset: Dataset, offer: Offer) -> None:
        """Reads it again with that option on, or shows the file for the user to point at."""
        if offer == "range":
            self.reopen(dataset)
            return
        options = structs.replace(dataset.options, **{offer: True})
        source = Source(Path(dataset.path), None, options, dataset.edits, dataset)
        self._enqueue(source, with_options=False)

    def cancel(self) -> None:
        self._waiting.clear()
        self._worker.cancel()

    def _enqueue(self, source: Source, with_options: bool) -> None:
        self._waiting.append((source, with_options))
        self._start_next()

    def _start_next(self) -> None:
        if self.busy or not self._waiting:
            return
        source, with_options = self._waiting.popleft()
        if with_options:
            self._ask(source).refresh()
        else:
            self._reading = Reading(source)
            self.progress.begin(self._reading)
            self._worker.start(self._reading.read)

    def _follow_worker(self, busy: bool) -> None:
        if not busy:
            self.progress.end()

    def _succeed(self, dataset: Dataset) -> None:
        assert self._reading is not None
        self._deliver(self._reading.source, dataset)
        self._start_next()

    def _deliver(self, source: Source, dataset: Dataset | None) -> None:
        if source.replaces is None:
            self.opened.emit(dataset)
        else:
            self.reopened.emit(source.replaces, dataset)

    def _fail(self, error: InputError) -> None:
        assert self._reading is not None
        if isinstance(error, UnclearFile):
            self._ask(self._reading.source).show_failure(error, self._reading.found)
        else:
            show_problem(self._window, str(error))
            self._start_next()

    def _ask(self, source: Source) -> ImportDialog:
        self.dialog = dialog = ImportDialog(source, self._window)
        if source.replaces and "range" in map(offer_in, source.replaces.notes):
            dialog.preview.setCurrentWidget(dialog.preview.file)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.finished.connect(partial(self._close_dialog, source))
        dialog.open()
        return dialog

    def _close_dialog(self, source: Source, accepted: int) -> None:
        assert self.dialog is not None
        dataset, self.dialog = self.dialog.dataset, None
        if accepted:
            self._deliver(source, dataset)
        self._start_next()
