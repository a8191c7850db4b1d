"""The rules put to use: what to expect of each row of a table, and which rows surprise them."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QSpinBox,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from narm_core.arrays import Ints
from narm_core.rules.rule import Rule
from narm_core.rules.text import side_text, times_of
from narm_core.stopping import Stop
from narm_core.summary.answer import Answer
from narm_core.summary.scoring import Scores
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.replay import treated_like
from narm_core.table.table import Table
from narm_core.table.words import left_to_right
from narm_ui.opening.opener import Opener
from narm_ui.rules.browser import Browser
from narm_ui.rules.controls import Choice, Prose, row
from narm_ui.rules.exporting import Exporter
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.grid import TableGrid
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows, count_of_rules
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import plain_label
from narm_ui.worker import Worker

_ROWS_SHOWN = 5000
_SURPRISES_SHOWN = _USUAL_BEST = 100


class _Use(NamedTuple):
    scores: Scores
    ranked: Table
    surprises: Table | None


def _use(own: Dataset, answer: Answer, rules: list[Rule], dataset: Dataset, _: Stop) -> _Use:
    treated = dataset if dataset is own else treated_like(dataset, own)
    scores = Scores(treated, rules, answer.models(rules))
    ranked = _rank_first(scores, scores.listing(scores.by_rank[:_ROWS_SHOWN]))
    if not scores.has_surprises:
        return _Use(scores, ranked, None)
    return _Use(scores, ranked, scores.listing(scores.by_surprise[:_SURPRISES_SHOWN]))


def _rank_first(scores: Scores, table: Table) -> Table:
    return table.select(dict.fromkeys(filter(None, [scores.rank_name, *table.by_name])))


def _exported(scores: Scores, rows: Ints) -> Table:
    return _rank_first(scores, scores.whole(rows))


class UseDialog(QDialog):
    def __init__(self, browser: Browser, exporter: Exporter, parent: QWidget) -> None:
        super().__init__(parent)
        assert browser.dataset is not None and browser.figures.answer is not None
        self.setWindowTitle(self.tr("What to expect of each row"))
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
            self.tr("&Export…"), QDialogButtonBox.ButtonRole.ActionRole
        )
        self.only_best, self.count = QCheckBox(self.tr("Only the &best")), QSpinBox(minimum=1)
        self.outlook = plain_label(wrap=True)
        self.opener, self.worker = Opener(self), Worker(self)
        self.opener.like = self._own
        self._lay_out(parent.window())
        self.only_best.toggled.connect(self._choose_rows)
        self.count.valueChanged.connect(self._choose_rows)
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
        self.count.setAccessibleName(self.tr("Number of rows"))
        self.count.setGroupSeparatorShown(True)
        self.count.setRange(1, _USUAL_BEST)
        self.count.setValue(_USUAL_BEST)
        layout.addWidget(self.summary)
        layout.addLayout(row(self.only_best, self.count, self.outlook, stretch=self.outlook))
        for widget in (self.tabs, self.met, self.buttons):
            layout.addWidget(widget)
        resize_within_screen(self, 980, 560)

    def add(self, dataset: Dataset) -> None:
        self._datasets.append(dataset)
        self._offer()

    def _offer(self) -> None:
        titles = (f"{d.name} ({count_of_rows(d.full.rows)})" for d in self._datasets)
        self.tables.offer(((t, n) for n, t in enumerate(titles)), len(self._datasets) - 1)
        self._start()

    def _start(self) -> None:
        self._shown = []
        for grid in (self.expected, self.surprises):
            grid.set_table(Table(()))
        self.export.setEnabled(False)
        self.met.set_paragraphs([])
        self._choose_rows()
        self.summary.set_paragraphs([self.tr("Working…")])
        self.worker.start(partial(self._work, self._datasets[self.tables.currentData()]))

    def _show(self, use: _Use) -> None:
        self._shown = [use]
        scores, dataset = use.scores, use.scores.rows.dataset
        self.expected.cells.rates = self.surprises.cells.rates = scores.rate_names
        self.surprises.set_table(use.surprises or Table(()))
        self.tabs.setTabEnabled(1, use.surprises is not None)
        self.export.setEnabled(True)
        self.count.setMaximum(scores.table.rows)
        self._choose_rows()
        words = [self.tr("Each row with the rules that it meets.")]
        if scores.models:
            words = [self.tr("Rows with the highest expected value come first.")]
        if use.ranked.rows < scores.table.rows:
            words.append(self.tr("The first {:,} are shown.").format(use.ranked.rows))
        if use.surprises is not None:
            words.append(self.tr("Surprises are the rows farthest from what was expected."))
        if excluded := scores.table.rows - int(scores.rows.is_included.sum()):
            outside = self.tr("Outside the rules' filters, and listed last: {}.")
            words.append(outside.format(count_of_rows(excluded)))
        if dataset is self._own:
            words.append(self.tr("Open a file to use the rules on rows whose outcome is unknown."))
        self.summary.set_paragraphs([" ".join(words)])

    def _choose_rows(self) -> None:
        use = self._shown[0] if self._shown else None
        is_ranked = use is not None and bool(use.scores.models)
        for widget in (self.only_best, self.count, self.outlook):
            widget.setVisible(is_ranked)
        self.count.setEnabled(self.only_best.isChecked())
        if use is not None:
            count = len(self._ranked_rows(use.scores))
            self.outlook.setText(use.scores.outlook(count) if is_ranked else "")
            self.expected.set_table(use.ranked, np.arange(min(count, use.ranked.rows)))
            self._enter_tab()

    def _ranked_rows(self, scores: Scores) -> Ints:
        is_part = scores.models and self.only_best.isChecked()
        return scores.best(self.count.value()) if is_part else scores.by_rank

    def _rows_in_view(self, scores: Scores) -> Ints:
        """In the order on screen, with those that are too many to show."""
        return scores.by_surprise if self.tabs.currentIndex() else self._ranked_rows(scores)

    def _enter_tab(self) -> None:
        grid = (self.expected, self.surprises)[self.tabs.currentIndex()]
        self.only_best.setEnabled(grid is self.expected)
        if not grid.currentIndex().isValid():
            grid.setCurrentIndex(grid.model().index(0, 0))
        self._spell_out(grid.currentIndex())
        for use in self._shown:
            rows = count_of_rows(len(self._rows_in_view(use.scores)))
            self.export.setText(self.tr("&Export {}…").format(rows))

    def _spell_out(self, index: QModelIndex) -> None:
        if not (index.isValid() and self._shown):
            return
        scores = self._shown[0].scores
        order = scores.by_surprise if index.model() is self.surprises.model() else scores.by_rank
        (places,) = scores.rules_met(order[index.row() : index.row() + 1])
        times = times_of(scores.table)
        met = [
            left_to_right(
                f"{n + 1}.\u00a0{side_text(self._rules[n].antecedent, times, brief=True)}"
            )
            for n in places
        ]
        self.met.set_paragraphs(["; ".join(met) or self.tr("This row meets no rule.")])

    def _export(self) -> None:
        for scores, *_ in self._shown:
            dataset, rows = scores.rows.dataset, self._rows_in_view(scores)
            name = self.tr("{} with rules").format(dataset.name)
            make = partial(_exported, scores, rows)
            self._exporter.export_rows(self, name, len(rows), make, dataset.path)
