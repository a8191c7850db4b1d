"""Bringing tables into the workspace, from wherever they come, and closing them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from narm_core.project.study import Study
from narm_core.reading.samples import SAMPLE_PREFIX, open_sample
from narm_core.table.dataset import Dataset
from narm_ui.opening.opener import Opener
from narm_ui.preferences import remember_file
from narm_ui.run.runner import Runner
from narm_ui.widgets.question import DESTROY, REJECT, Answer, ask
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace


class Tables(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, runner: Runner) -> None:
        super().__init__(window)
        self._window, self._workspace, self._runner = window, workspace, runner
        self.opener = Opener(window)
        self.opener.opened.connect(self._add_opened)
        self._sample_reader = Worker(self)
        self._sample_reader.succeeded.connect(self._add)

    def open_sample(self, name: str) -> None:
        self._sample_reader.start(lambda _: open_sample(name))

    def close_current(self) -> None:
        study = self._workspace.study
        close = partial(self._workspace.remove, study)
        if not (study.holds_work or (self._runner.busy and self._runner.is_on_current)):
            close()
            return
        ask(
            self._window,
            self.tr('Close the table "{0}"?').format(study.dataset.name),
            self.tr("Its template, runs and notes will be removed from the project."),
            Answer(self.tr("Cancel"), REJECT),
            Answer(self.tr("&Close table"), DESTROY, close),
        )

    def _add_opened(self, dataset: Dataset) -> None:
        if dataset.path and not dataset.path.startswith(SAMPLE_PREFIX):
            remember_file(Path(dataset.path))
        self._add(dataset)

    def _add(self, dataset: Dataset) -> None:
        self._workspace.add(Study(dataset))
        self._workspace.page_requested.emit("ask")
        self._workspace.announced.emit(self.tr("Opened {0}.").format(dataset.name))
