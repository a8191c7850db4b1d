"""The chooser of past runs."""

from PySide6.QtWidgets import QWidget

from narm_core.algorithms.registry import ALGORITHMS
from narm_core.results import Run
from narm_ui.rules.controls import Choice
from narm_ui.run.wording import RunWording
from narm_ui.widgets.rule_words import count_with_uncertain, uncertain_in
from narm_ui.widgets.text import as_rich_text
from narm_ui.workspace import Workspace


class RunChoice(Choice):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("", 16)
        self.setParent(parent)
        self._workspace = workspace
        self.setAccessibleName(self.tr("Run shown"))
        self.activated.connect(self._show)
        workspace.runs_changed.connect(self._follow)
        workspace.dataset_changed.connect(self._follow)
        self._follow()

    def _show(self) -> None:
        self._workspace.show_run(self._workspace.study.runs[self.currentData()])

    def _follow(self) -> None:
        study = self._workspace.current
        runs = study.runs if study else ()
        shown = next((n for n, run in enumerate(runs) if study and run is study.shown_run), None)
        self.offer(reversed([(self._title(n, run), n) for n, run in enumerate(runs)]), shown)
        if shown is None:
            self.setCurrentIndex(-1)
        self.setVisible(len(runs) > 1)
        self.setToolTip(as_rich_text(self.currentText()))

    def _title(self, number: int, run: Run) -> str:
        settings = run.result.settings
        algorithm = ALGORITHMS.get(settings.algorithm)
        parts = [
            algorithm.title if algorithm else settings.algorithm,
            count_with_uncertain(len(run.result.rules), uncertain_in(run.result)),
            self.tr("stopped") if run.result.stopped else "",
            self.tr("seed {}").format(settings.seed) if settings.seed else "",
            self.tr("earlier table") if self._workspace.study.is_outdated(run) else "",
        ]
        return f"{number + 1}. {RunWording().question(run)} ({', '.join(filter(None, parts))})"
