"""The rules put to use: what to expect of each row of a table, and which rows surprise them."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from narm_core.rules.matching import side_rows
from narm_core.rules.rule import Rule
from narm_core.rules.text import side_text
from narm_core.stopping import Stop
from narm_core.summary.answer import Answer
from narm_core.summary.prediction import Model
from narm_core.summary.scoring import (
    RULES_NAMED,
    has_outcomes,
    ranked_rows,
    scored,
    surprising_rows,
)
from narm_core.table.dataset import Dataset
from narm_core.table.replay import treated_like
from narm_core.table.table import Table
from narm_core.table.words import left_to_right
from narm_ui.opening.opener import Opener
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import Choice, Prose, row
from narm_ui.rules.exporting import Exporter
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.grid import TableGrid, TableModel
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows, count_of_rules
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import plain_label
from narm_ui.worker import Worker

_ROWS_SHOWN = 5000
_SURPRISES_SHOWN = 100


class _Use(NamedTuple):
    dataset: Dataset
    models: list[Model]
    ranked: Table
    surprises: Table | None


def _use(own: Dataset, answer: Answer, rules: list[Rule], dataset: Dataset, _: Stop) -> _Use:
    dataset = dataset if dataset is own else treated_like(dataset, own)
    table, models = dataset.table, answer.models(rules)
    ranked = ranked_rows(table, rules, models, _ROWS_SHOWN)
    if not models or not models[0].is_comparable or not has_outcomes(table, rules):
        return _Use(dataset, models, ranked, None)
    return _Use(dataset, models, ranked, surprising_rows(table, rules, models, _SURPRISES_SHOWN))


class UseDialog(QDialog):
    def __init__(self, browser: Browser, exporter: Exporter, parent: QWidget) -> None:
        super().__init__(parent)
        assert browser.dataset is not None and browser.figures.answer is not None
        self.setWindowTitle(self.tr("Use the rules"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._exporter, self._rules, self._own = exporter, browser.ranked, browser.dataset
        self._work = partial(_use, self._own, browser.figures.answer, self._rules)
        self._datasets, self._shown = [self._own], list[_Use]()
        self.tables = Choice(self.tr("Table"), 20)
        self.open_button = QPushButton(icon("folder-open"), self.tr("&Open a file…"))
        self.summary, self.tabs = Prose(self.tr("What is shown"), most_lines=4), QTabWidget()
        self.expected, self.surprises = TableGrid(), TableGrid()
        self.met = Prose(self.tr("The rules that the row meets"), most_lines=4)
        self.buttons = dialog_buttons(QDialogButtonBox.StandardButton.Close)
        self.export = self.buttons.addButton(
            self.tr("&Export all rows…"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.opener, self.worker = Opener(self), Worker(self)
        self._lay_out(parent.window())
        self.tables.activated.connect(self._start)
        self.open_button.clicked.connect(lambda: self.opener.choose_file())
        self.opener.opened.connect(self.add)
        self.worker.succeeded.connect(self._show)
        self.worker.failed.connect(lambda error: self.summary.set_paragraphs([str(error)]))
        self.tabs.currentChanged.connect(self._enter_tab)
        self.export.clicked.connect(self._export)
        self.buttons.rejected.connect(self.reject)
        for job in (self.worker, self.opener):
            self.finished.connect(job.cancel)
        self._offer()

    def _lay_out(self, window: QWidget) -> None:
        self.tabs.addTab(self.expected, self.tr("What to expect"))
        self.tabs.addTab(self.surprises, self.tr("Surprises"))
        for grid in (self.expected, self.surprises):
            grid.verticalHeader().hide()
            grid.selectionModel().currentRowChanged.connect(self._spell_out)
        label = plain_label(self.tr("Use {} on").format(count_of_rules(len(self._rules))))
        layout = QVBoxLayout(self)
        layout.addLayout(row(label, self.tables, self.open_button, stretch=self.tables))
        for widget in (self.summary, self.tabs, self.met, self.buttons):
            layout.addWidget(widget)
        resize_within_screen(self, 980, 560)

    def add(self, dataset: Dataset) -> None:
        self._datasets.append(dataset)
        self._offer()

    def _offer(self) -> None:
        titles = (f"{d.name} ({count_of_rows(d.table.rows)})" for d in self._datasets)
        self.tables.offer(((t, n) for n, t in enumerate(titles)), len(self._datasets) - 1)
        self._start()

    def _start(self) -> None:
        self._shown = []
        for grid in (self.expected, self.surprises):
            grid.set_table(Table(()))
        self.export.setEnabled(False)
        self.met.set_paragraphs([])
        self.summary.set_paragraphs([self.tr("Working…")])
        self.worker.start(partial(self._work, self._datasets[self.tables.currentData()]))

    def _show(self, use: _Use) -> None:
        self._shown = [use]
        _, *added = (n for n in use.ranked.by_name if n not in use.dataset.table.by_name)
        rates = {
            name
            for name, model in zip(added, use.models, strict=False)
            if model.link in ("logit", "cloglog")
        }
        self.expected.cells.rates = self.surprises.cells.rates = rates
        self.expected.set_table(use.ranked)
        self.surprises.set_table(use.surprises or Table(()))
        self.tabs.setTabEnabled(1, use.surprises is not None)
        self.export.setEnabled(True)
        self._enter_tab()
        words = [self.tr("Each row with the rules that it meets.")]
        if use.models:
            words = [self.tr("Rows with the highest expected value come first.")]
        if use.ranked.rows < use.dataset.table.rows:
            words.append(self.tr("The first {:,} are shown.").format(use.ranked.rows))
        if use.surprises is not None:
            words.append(self.tr("Surprises are the rows farthest from what was expected."))
        if use.dataset is self._own:
            words.append(self.tr("Open a file to use the rules on rows whose outcome is unknown."))
        self.summary.set_paragraphs([" ".join(words)])

    def _enter_tab(self) -> None:
        grid = (self.expected, self.surprises)[self.tabs.currentIndex()]
        if not grid.currentIndex().isValid():
            grid.setCurrentIndex(grid.model().index(0, 0))
        self._spell_out(grid.currentIndex())

    def _spell_out(self, index: QModelIndex) -> None:
        if not index.isValid() or not isinstance(model := index.model(), TableModel):
            return
        one = model.table.take(np.array([index.row()]))
        met = [
            left_to_right(f"{number}.\u00a0{side_text(rule.antecedent, brief=True)}")
            for number, rule in enumerate(self._rules[:RULES_NAMED], 1)
            if side_rows(one, rule.antecedent)[0]
        ]
        self.met.set_paragraphs(["; ".join(met) or self.tr("This row meets no rule.")])

    def _export(self) -> None:
        for dataset, models, *_ in self._shown:
            name = self.tr("{} with rules").format(dataset.name)
            make = partial(scored, dataset.table, self._rules, models)
            self._exporter.export_rows(self, name, dataset.table.rows, make, dataset.path)
