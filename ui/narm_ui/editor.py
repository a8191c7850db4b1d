"""Applies edits to the open tables, in order and off the window's thread."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit

from narm_core.errors import InputError
from narm_core.project.study import Study
from narm_core.table.dataset import Dataset
from narm_ui.worker import Worker

if TYPE_CHECKING:
    from narm_ui.workspace import Workspace

Edit = Callable[[Dataset], Dataset]


class _Request(NamedTuple):
    study: Study
    edit: Edit
    title: str


class DatasetEditor(QObject):
    refused = Signal(str)
    """Why an edit could not be made. The table is as it was."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._waiting: deque[_Request | Callable[[], object]] = deque()
        self.worker = Worker(self)
        self.worker.succeeded.connect(self._finish)
        self.worker.failed.connect(self._refuse)
        self.worker.ended.connect(self._go_on)
        workspace.replaced.connect(self._cancel)

    def apply(self, edit: Edit, study: Study | None = None, title: str = "") -> None:
        """`title` completes "Undo …"."""
        self._waiting.append(_Request(study or self._workspace.study, edit, title))
        self._go_on()

    def when_done(self, action: Callable[[], object]) -> None:
        """For an action that must see every edit so far. It is dropped if one is refused."""
        finish_typing()
        self._waiting.append(action)
        self._go_on()

    def _go_on(self) -> None:
        while self._waiting and not self.worker.busy:
            waiting = self._waiting.popleft()
            if not isinstance(waiting, _Request):
                waiting()
            elif study := self._workspace.project.latest(waiting.study):
                self._start(waiting, study.dataset)

    def _start(self, request: _Request, dataset: Dataset) -> None:
        self.worker.start(lambda _: (request, request.edit(dataset)))

    def _finish(self, outcome: tuple[_Request, Dataset]) -> None:
        request, edited = outcome
        self._workspace.set_dataset(edited, request.study, request.title)

    def _refuse(self, error: InputError) -> None:
        self._waiting = deque(entry for entry in self._waiting if isinstance(entry, _Request))
        self.refused.emit(str(error))

    def _cancel(self) -> None:
        self._waiting.clear()
        self.worker.cancel()


def finish_typing() -> None:
    """A shortcut or a menu leaves the focus in its field, whose text would then not count."""
    field = QApplication.focusWidget()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
