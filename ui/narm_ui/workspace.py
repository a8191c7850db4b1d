"""The window's view of the project. Pages talk to each other only through it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from narm_core.compare.comparison import Comparison, Trial
from narm_core.project import commands
from narm_core.project.commands import Command
from narm_core.project.history import History
from narm_core.project.study import Project, Study
from narm_core.results import Mark, Run
from narm_core.rules.rule import RuleKey
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset, told_apart
from narm_core.templates.adapting import adapt_scheme
from narm_core.templates.scheme import Scheme
from narm_ui.editor import DatasetEditor
from narm_ui.worker import Worker

_ANNOTATIONS = ("marks", "own_rules", "queries", "other_data")


class Workspace(QObject):
    """Carries out commands, and says with a signal what each has changed.

    Studies are immutable: read `study` anew, and compare `key` to know one again.
    """

    replaced = Signal()
    """Another project took the place of this one. It comes before the signals below."""
    studies_changed = Signal()
    """A table was opened or closed."""
    current_changed = Signal()
    """Another table, or none, became current. The four signals below follow it."""
    dataset_changed = Signal()
    scheme_changed = Signal()
    settings_changed = Signal()
    runs_changed = Signal()
    """A run was added or removed, or another one is shown."""
    run_held_back = Signal()
    """The last run was added but is not shown; see `is_working_on_rules`."""
    annotations_changed = Signal()
    """Stars, notes, the user's own rules, the list's filters and order, or other data."""
    comparisons_changed = Signal()
    """One was added or removed, or another one is shown."""
    edited = Signal()
    """A step was done, undone or redone."""

    page_requested = Signal(str)
    """One of: data, ask, rules, template, run, compare."""
    column_requested = Signal(str, bool)
    """Ask what goes with that column; and whether to find the answer at once."""
    run_requested = Signal()
    """Start mining the current table with its scheme and settings."""
    announced = Signal(str)
    """A short message for the status bar."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(Project())
        self.editor = DatasetEditor(self)
        self.searches: list[Worker] = []
        """The workers whose results join the project; see `track`."""
        self.is_working_on_rules: Callable[[], bool] = lambda: False
        """Set by the Findings page. While it holds, a run that ends is added but not shown."""

    @property
    def project(self) -> Project:
        """Immutable, so it is safe to hand to another thread."""
        return self.history.project

    @property
    def studies(self) -> tuple[Study, ...]:
        return self.project.studies

    @property
    def current(self) -> Study | None:
        return self.project.current_study

    @property
    def study(self) -> Study:
        """The current study, for controls that are only enabled while there is one."""
        assert self.current is not None
        return self.current

    @property
    def table_names(self) -> list[str]:
        """One for each study, all different."""
        return told_apart([study.dataset for study in self.studies])

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return self.project.comparisons

    @property
    def shown_comparison(self) -> Comparison | None:
        return self.project.shown_comparison

    def is_current(self, study: Study | None) -> bool:
        """Whether that is the current study, in this or an earlier state."""
        return study is not None and self.current is not None and study.key is self.current.key

    def track(self, worker: Worker) -> None:
        """Leaving the project asks about that worker's job, and then stops or cancels it."""
        self.searches.append(worker)
        self.replaced.connect(worker.cancel)

    def do(self, command: Command) -> None:
        self._change(lambda: self.history.do(command))

    def undo(self) -> None:
        self.editor.when_done(self._undo)

    def redo(self) -> None:
        self.editor.when_done(self._redo)

    def replace(self, project: Project) -> None:
        """There is no way back: the earlier project and its history are gone."""
        before, self.history = self.project, History(project)
        self.replaced.emit()
        self._signal(before, project)

    def add(self, study: Study) -> None:
        self.do(commands.add_study(study))

    def remove(self, study: Study) -> None:
        self.do(commands.remove_study(study))

    def select(self, study: Study) -> None:
        self.do(commands.select_study(study))

    def set_dataset(self, dataset: Dataset, study: Study | None = None, title: str = "") -> None:
        """Pages go through `editor`, which keeps edits in order."""
        if (before := self.project.latest(study or self.study)) is None:
            return
        self.do(commands.set_dataset(before, dataset, title))
        after = self.project.latest(before)
        if after and after.intended and (before.intended is None or after.scheme != before.scheme):
            _, unfit = adapt_scheme(after.intended, dataset.table)
            message = self.tr("Part of the template is not used for now. {0}")
            self.announced.emit(message.format(" ".join(unfit)))

    def set_scheme(self, scheme: Scheme) -> None:
        self.do(commands.set_scheme(self.study, scheme))

    def set_settings(self, settings: Settings) -> None:
        self.do(commands.set_settings(self.study, settings))

    def ask(self, scheme: Scheme, settings: Settings) -> None:
        """Put a question, in one step, and start the search."""
        changes = (
            commands.set_scheme(self.study, scheme),
            commands.set_settings(self.study, settings),
        )
        self.do(commands.together(self.tr("the question"), *changes))
        self.run_requested.emit()

    def add_run(self, study: Study, run: Run) -> None:
        """A run belongs to the study it was started on, which may no longer be current."""
        in_the_way = self.is_current(study) and self.is_working_on_rules()
        self.do(commands.add_run(study, run, show=not in_the_way))
        if in_the_way:
            self.run_held_back.emit()

    def remove_run(self, run: Run) -> None:
        self.do(commands.remove_run(self.study, run))

    def show_run(self, run: Run) -> None:
        self.do(commands.show_run(self.study, run))

    def set_mark(self, key: RuleKey, mark: Mark) -> None:
        self.do(commands.set_mark(self.study, key, mark))

    def add_comparison(self, comparison: Comparison) -> None:
        self.do(commands.add_comparison(comparison))

    def remove_comparison(self, comparison: Comparison) -> None:
        self.do(commands.remove_comparison(comparison))

    def show_comparison(self, comparison: Comparison) -> None:
        self.do(commands.show_comparison(comparison))

    def show_trial(self, trial: Trial) -> None:
        """Turn to the rules of one run of a comparison."""
        self.do(commands.show_trial(self.project, trial))
        self.page_requested.emit("rules")

    def _undo(self) -> None:
        if title := self.history.undo_title:
            self._change(self.history.undo)
            self.announced.emit(self.tr("Undid {0}.").format(title))

    def _redo(self) -> None:
        if title := self.history.redo_title:
            self._change(self.history.redo)
            self.announced.emit(self.tr("Redid {0}.").format(title))

    def _change(self, change: Callable[[], None]) -> None:
        before, revision = self.project, self.history.revision
        change()
        is_step = self.history.revision is not revision
        self._signal(before, self.project)
        if is_step:
            self.edited.emit()

    def _signal(self, before: Project, after: Project) -> None:
        old, new = before.current_study, after.current_study
        switched = _keys([old]) != _keys([new])

        def differs(*parts: str) -> bool:
            return any(getattr(old, part, None) is not getattr(new, part, None) for part in parts)

        for signal, is_due in (
            (self.studies_changed, _keys(before.studies) != _keys(after.studies)),
            (self.current_changed, switched),
            (self.dataset_changed, switched or differs("dataset")),
            (self.scheme_changed, switched or differs("dataset", "scheme")),
            (self.settings_changed, switched or differs("settings")),
            (self.runs_changed, switched or differs("runs", "shown_run")),
            (self.annotations_changed, not switched and differs(*_ANNOTATIONS)),
            (self.comparisons_changed, _compared(before) != _compared(after)),
        ):
            if is_due:
                signal.emit()


def _keys(studies: Sequence[Study | None]) -> list[object]:
    return [study and study.key for study in studies]


def _compared(project: Project) -> tuple[Comparison | None, ...]:
    return (*project.comparisons, project.shown_comparison)
