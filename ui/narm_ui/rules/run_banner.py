"""The strip above the list that says when its rules are not the latest, or not all."""

from PySide6.QtWidgets import QPushButton

from narm_core.results import Run
from narm_core.templates.adapting import adapt_scheme
from narm_ui.rules.browser import Browser
from narm_ui.widgets.banner import Banner


class RunBanner(Banner):
    def __init__(self, browser: Browser) -> None:
        self.button = QPushButton()
        super().__init__(self.button)
        self._browser = browser
        self._workspace = workspace = browser.workspace
        self._unseen: Run | None = None
        """A run that ended while the user was at work on the rules of another."""
        self.button.clicked.connect(self._act)
        browser.loaded.connect(self._follow)
        workspace.run_held_back.connect(self._hold)
        workspace.runs_changed.connect(self._follow)
        workspace.dataset_changed.connect(self._follow)
        self._follow()

    def _hold(self) -> None:
        self._unseen = self._workspace.study.runs[-1]
        self._follow()

    def _follow(self) -> None:
        study = self._workspace.current
        run = study.shown_run if study else None
        if study is None or self._unseen not in study.runs or self._unseen is run:
            self._unseen = None
        step, messages = "", []
        if self._unseen is not None:
            step = self.tr("Show them")
            messages.append(self.tr("The search has ended, and its rules are ready."))
        elif study is not None and run is not None and study.is_outdated(run):
            step = self.tr("Ask again")
            messages.append(self.tr("These rules are from an earlier state of the table."))
        if problems := self._browser.own_problems:
            messages.append(self.tr("A rule of yours is not listed. {}").format(problems[0]))
        self.button.setText(step)
        self.button.setVisible(bool(step))
        self.say(" ".join(messages))

    def _act(self) -> None:
        if self._unseen is not None:
            self._workspace.show_run(self._unseen)
        elif (run := self._workspace.study.shown_run) is not None:
            scheme = adapt_scheme(run.scheme, self._workspace.study.dataset.table)[0]
            self._workspace.ask(scheme, run.result.settings)
