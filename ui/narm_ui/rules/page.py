"""The Rules page: the list on the left, and the inspector or the overview on the right."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QMenu,
    QWidget,
)

from narm_core.project.study import is_same_search
from narm_core.results import Run
from narm_ui.rules.answer.panel import AnswerPanel
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import row, tool_button
from narm_ui.rules.cover_dialog import CoverDialog
from narm_ui.rules.exporting import Exporter
from narm_ui.rules.inspector.panel import Inspector
from narm_ui.rules.listing.pane import ListPane
from narm_ui.rules.notes import RunNotes
from narm_ui.rules.overview.panel import Overview
from narm_ui.rules.panes import Panes
from narm_ui.rules.run_banner import RunBanner
from narm_ui.rules.run_choice import RunChoice
from narm_ui.rules.trial.dialog import TrialDialog
from narm_ui.workspace import Workspace


class RulesPage(QWidget):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.browser = browser = Browser(workspace, self)
        self._exporter = Exporter(browser, self)
        self.runs = RunChoice(workspace)
        self.banner = RunBanner(browser)
        self.pane = ListPane(browser)
        self.answer = AnswerPanel(browser, self._exporter, self)
        self.inspector = Inspector(browser, self._exporter, self.pane.rule_menu)
        self.overview = Overview(browser)
        self.notes, self._bar = RunNotes(browser), QWidget()
        self._panes = Panes(self._bar, self.banner, self.pane)
        self.tabs = self._panes.tabs
        self._make_buttons()
        self._lay_out()
        self.pane.list.inspect_requested.connect(self._inspect)
        back = QShortcut(QKeySequence.StandardKey.Cancel, self.tabs, self._return_to_rules)
        back.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        browser.arranged.connect(self._enable)
        self._newest: Run | None = None
        browser.loaded.connect(self._greet_new_run)
        self.notes.counted.connect(self._count_notes)
        self._count_notes(0)
        workspace.is_working_on_rules = self._is_at_work
        browser.follow_workspace()
        self._enable()

    def _make_buttons(self) -> None:
        exporter = self._exporter
        self.export_menu = QMenu(self)
        for suffix, title in exporter.formats.items():
            self.export_menu.addAction(f"{title}…", partial(exporter.export_rules, suffix))
        self.export_menu.addSeparator()
        self.copy_table = self.export_menu.addAction(
            self.tr("Copy as table"), exporter.copy_as_table
        )
        self.pane.rule_menu.copy_menu.addSeparator()
        self.pane.rule_menu.copy_menu.addAction(
            self.tr("Copy the list as table"), exporter.copy_as_table
        )
        self.new_button = tool_button(
            "plus", self.tr("&New rule"), self.tr("New rule: write and test your own")
        )
        self.cover_button = tool_button(
            "set-all",
            self.tr("&Smallest set"),
            self.tr("Smallest set: a few rules that cover most of a conclusion"),
        )
        self.trial_button = tool_button(
            "table-arrow-right",
            self.tr("&Try on other data"),
            self.tr("Try on other data: count these rules on another table"),
        )
        self.export_button = tool_button(
            "export-variant",
            self.tr("&Export"),
            self.tr("Export the rules as listed"),
            menu=self.export_menu,
        )
        self.new_button.clicked.connect(self._write_rule)
        self.cover_button.clicked.connect(lambda: CoverDialog(self.browser, self).open())
        self.trial_button.clicked.connect(lambda: TrialDialog(self.browser, exporter, self).open())

    def _lay_out(self) -> None:
        buttons = self.new_button, self.cover_button, self.trial_button, self.export_button
        self._bar.setLayout(row(self.runs, *buttons, stretch=self.runs))
        self.tabs.addTab(self.inspector, self.tr("This r&ule"))
        self.tabs.addTab(self.overview, self.tr("&Overview"))
        self.tabs.addTab(self.notes, "")
        self._panes.add_lead(self.answer, self.tr("Summary"))
        self.setLayout(row(self._panes))

    def _greet_new_run(self) -> None:
        run, answer, seen = self.browser.run, self.browser.figures.answer, self._newest
        if run is not None and run is self.browser.workspace.study.runs[-1]:
            self._newest = run
            if seen is None or not is_same_search(run, seen):
                is_answer = bool(answer and answer.is_to_a_question)
                self._panes.start_afresh(on_lead=is_answer)

    def _count_notes(self, count: int) -> None:
        tab = self.tabs.indexOf(self.notes)
        self.tabs.setTabText(tab, self.tr("Notes ({})").format(count))
        self.tabs.setTabVisible(tab, count > 0)

    def _return_to_rules(self) -> None:
        self._panes.reveal_rules()
        self.pane.focus_rules()

    def export_rules(self) -> None:
        """Ask for a file and write the listed rules to it."""
        self._exporter.export_rules(".csv")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.pane.focus_rules()

    def _is_at_work(self) -> bool:
        """On a half-built rule, on a note, or in a dialog about the listed rules."""
        typing = self.isVisible() and self.window().focusWidget() is self.inspector.note
        in_dialog = any(dialog.isVisible() for dialog in self.findChildren(QDialog))
        return self.browser.drafting or typing or in_dialog

    def _write_rule(self) -> None:
        self.tabs.setCurrentWidget(self.inspector)
        self.inspector.start_blank()

    def _inspect(self) -> None:
        self.tabs.setCurrentWidget(self.inspector)
        self.inspector.tabs.setFocus()

    def _enable(self) -> None:
        self.new_button.setEnabled(self.browser.dataset is not None)
        has_rules = len(self.browser.arrangement.lines) > 0
        for control in (self.cover_button, self.trial_button, self.copy_table):
            control.setEnabled(has_rules)
        found_none = self.browser.run is not None and not self.browser.unfiltered_count
        # That nothing was found is a result too, and has its report.
        self.export_button.setEnabled(has_rules or found_none)
