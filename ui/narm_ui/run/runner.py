"""Mines in the background for the whole window, one run at a time."""

from collections.abc import Generator
from datetime import datetime
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from narm_core.errors import InputError
from narm_core.mining import Progress, mine_steps, prepare
from narm_core.project.study import Study
from narm_core.results import Run
from narm_core.settings import Settings
from narm_core.stopping import Stop
from narm_core.table.dataset import Dataset
from narm_core.templates.scheme import Scheme
from narm_ui.warming import prepare_kernels
from narm_ui.worker import Worker
from narm_ui.workspace import Workspace


class Stage(Enum):
    IDLE = auto()
    STARTING = auto()
    COMPILING = auto()
    SEARCHING = auto()
    STOPPING = auto()


class Runner(QObject):
    """A run works on a snapshot, so its table may be edited or left while it goes on."""

    stage_changed = Signal()
    progressed = Signal()
    finished = Signal(object)
    """The Run, already added to its study."""
    failed = Signal(object)
    """An InputError."""
    ended = Signal()
    """Comes last, however the run ended, unless its table was closed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.stage = Stage.IDLE
        self.study: Study | None = None
        """As the latest run found it. The three attributes below belong to that run too."""
        self.settings = Settings()
        self.progress: Progress | None = None
        self.problem = ""
        self._worker = Worker(self)
        self._worker.progressed.connect(self._take)
        self._worker.succeeded.connect(self._finish)
        self._worker.failed.connect(self._fail)
        self._worker.busy_changed.connect(self._follow_worker)
        self._worker.ended.connect(self.ended)
        workspace.track(self._worker)
        workspace.run_requested.connect(lambda: workspace.editor.when_done(self._start))
        workspace.studies_changed.connect(self._drop_closed_study)
        for change in (
            workspace.scheme_changed,
            workspace.settings_changed,
            workspace.runs_changed,
        ):
            change.connect(self._forget_problem)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def is_on_current(self) -> bool:
        """Whether the latest run is of the table on screen."""
        return self._workspace.is_current(self.study)

    def _start(self) -> None:
        study = self._workspace.current
        if self.busy:
            self._workspace.announced.emit(self.tr("A search is running. Stop it, or let it end."))
        elif study is not None:
            self.study, self.settings, self.problem = study, study.settings, ""
            self._worker.start(partial(_mine, study.dataset, study.scheme, study.settings))

    def stop(self) -> None:
        """The rules found so far are kept."""
        if self.busy:
            self._worker.stop()
            self._enter(Stage.STOPPING)

    def _enter(self, stage: Stage) -> None:
        if stage != self.stage:
            self.stage = stage
            self.stage_changed.emit()

    def _follow_worker(self, busy: bool) -> None:
        self.progress = None
        self._enter(Stage.STARTING if busy else Stage.IDLE)

    def _take(self, news: Stage | Progress) -> None:
        if isinstance(news, Progress):
            self.progress = news
            self.progressed.emit()
        elif self.stage != Stage.STOPPING:
            self._enter(news)

    def _finish(self, run: Run | None) -> None:
        if run is not None and self.study is not None:
            self._workspace.add_run(self.study, run)
            self.finished.emit(run)

    def _fail(self, error: InputError) -> None:
        self.problem = str(error)
        self.failed.emit(error)

    def _forget_problem(self) -> None:
        self.problem = ""

    def _drop_closed_study(self) -> None:
        if self.study and not self._workspace.project.latest(self.study):
            self.study = None
            self._worker.cancel()


def _mine(
    dataset: Dataset, scheme: Scheme, settings: Settings, stop: Stop
) -> Generator[Stage | Progress, None, Run | None]:
    """None if it was stopped before the search began."""
    started = datetime.now().isoformat(timespec="seconds")
    job = prepare(dataset.table, scheme, settings, stop=stop)
    for _ in prepare_kernels(settings.algorithm, stop):
        yield Stage.COMPILING
    if stop.requested:
        return None
    yield Stage.SEARCHING
    result = yield from mine_steps(job)
    return Run(dataset, scheme, result, started)
