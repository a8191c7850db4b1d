"""Asks how to make one row of each order, customer or day."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from narm_core.errors import InputError
from narm_core.table.dataset import Dataset
from narm_core.table.formulas.syntax import FormulaError, bracketed, with_columns_renamed
from narm_core.table.items import ItemColumn
from narm_core.table.recipe.preparing import free_name, with_computed
from narm_core.table.recipe.reshaping import stage_for, with_grouped
from narm_core.table.recipe.steps import Group
from narm_core.table.recipe.till_lines import till_lines
from narm_core.table.table import Column
from narm_core.table.words import listed
from narm_ui.data.steps.dialog import StepDialog, column_choice, show_rows
from narm_ui.editor import Edit
from narm_ui.widgets.column_words import type_icon
from narm_ui.widgets.grid import TableGrid
from narm_ui.widgets.icons import icon
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import named, plain_label, without_mnemonics
from narm_ui.workspace import Workspace

_LONGEST_IN_A_MENU = 50
_SUMMARIES_IN_VIEW = 3
_MOST_NAMED = 5
_BY_DAY = Qt.ItemDataRole.UserRole + 1


class SummaryRow(QWidget):
    def __init__(self, name: str, formula: str) -> None:
        super().__init__()
        self.name = named(QLineEdit(name), self.tr("Name of the summary"))
        self.formula = named(QLineEdit(formula), self.tr("Formula of the summary"))
        self.remove = named(QToolButton(autoRaise=True), self.tr("Remove this summary"))
        self.remove.setIcon(icon("close"))
        self.remove.setToolTip(self.remove.accessibleName())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        parts = ((self.name, 1), (plain_label("="), 0), (self.formula, 2), (self.remove, 0))
        for widget, stretch in parts:
            layout.addWidget(widget, stretch)


class GroupDialog(StepDialog):
    """With an `earlier` step, it changes that."""

    def __init__(self, workspace: Workspace, parent: QWidget, earlier: Group | None = None) -> None:
        super().__init__(workspace, parent, self.tr("Group rows"), self.tr("grouping the rows"))
        dataset, self._earlier = self.dataset, earlier
        table = stage_for(dataset, earlier).table
        self._columns = [c for c in table.columns if not isinstance(c, ItemColumn)]
        choice = partial(column_choice, dataset, self._columns)
        self.by, self.also_by = choice([self.tr("(choose a column)")]), choice([self.tr("(none)")])
        self.items = choice([self.tr("(none)")])
        if earlier is None:
            self._offer_days()
        self.summaries: list[SummaryRow] = []
        self.add = QPushButton(icon("plus"), self.tr("Add a &summary"), autoDefault=False)
        self.add.setMenu(self._summary_menu())
        self.grid = named(TableGrid(), self.tr("Preview of the first rows"))
        self._rows, self._scroller = QVBoxLayout(), QScrollArea(widgetResizable=True)
        self._lay_out()
        lines = None if earlier else till_lines(table)
        self._step = earlier or (Group((lines.order,), items=(lines.item,)) if lines else Group(()))
        for boxes, keys in (
            ((self.by, self.also_by), self._step.by),
            ((self.items,), self._step.items),
        ):
            for box, key in zip(boxes, keys, strict=False):
                box.setCurrentIndex(box.findData(key))
        for summary in self._step.summaries:
            formula = with_columns_renamed(summary.formula, dataset.shown_name)
            self.add_summary(dataset.shown_name(summary.column), formula)
        for box in (self.by, self.also_by, self.items):
            box.currentIndexChanged.connect(self.try_out)
        self.try_out()

    def _offer_days(self) -> None:
        for column in self._columns:
            if column.type == "date" and np.nansum(column.values % 86_400):
                text = self.tr("day of {0}").format(self.dataset.shown_name(column.name))
                for box in (self.by, self.also_by):
                    box.addItem(type_icon("date"), text, column.name)
                    box.setItemData(box.count() - 1, True, _BY_DAY)

    def _summary_menu(self) -> QMenu:
        menu = QMenu(self)
        count = partial(self.add_summary, self.tr("rows"), "count()")
        menu.addAction(self.tr("&Number of rows"), count)
        numbers = [c for c in self._columns if c.type == "numeric" or set(c.labels) == {"0", "1"}]
        ordered = [c for c in self._columns if c.type in ("numeric", "date", "ordinal")]
        for title, naming, function, columns in (
            (self.tr("&Sum of"), self.tr("total {0}"), "sum", numbers),
            (self.tr("&Mean of"), self.tr("mean {0}"), "mean", numbers),
            (self.tr("L&owest"), self.tr("lowest {0}"), "min", ordered),
            (self.tr("&Highest"), self.tr("highest {0}"), "max", ordered),
            (self.tr("&First"), self.tr("first {0}"), "first", self._columns),
            (self.tr("&Last"), self.tr("last {0}"), "last", self._columns),
            (self.tr("&Different values of"), self.tr("kinds of {0}"), "distinct", self._columns),
        ):
            if columns:
                self._fill(menu.addMenu(title), naming, function, columns)
        return menu

    def _fill(self, menu: QMenu, naming: str, function: str, columns: list[Column]) -> None:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        time = stage_for(self.dataset, self._earlier).design.time
        order = ""
        if function in ("first", "last") and time in self._columns:
            order = f", {bracketed(self.dataset.shown_name(time.name))}"
        for column in columns:
            name = self.dataset.shown_name(column.name)
            formula = f"{function}({bracketed(name)}{order})"
            menu.addAction(
                type_icon(column.type),
                without_mnemonics(name[:_LONGEST_IN_A_MENU]),
                partial(self.add_summary, naming.format(name), formula),
            )

    def _lay_out(self) -> None:
        form = QGridLayout()
        for text, box, row, place in (
            (self.tr("One row for &each"), self.by, 0, 0),
            (self.tr("&and each"), self.also_by, 0, 2),
            (self.tr("A yes/no column for each &item in"), self.items, 1, 0),
        ):
            label = plain_label(text)
            label.setBuddy(box)
            form.addWidget(label, row, place)
            form.addWidget(box, row, place + 1)
            form.setColumnStretch(place + 1, 1)
        form.addWidget(self.add, 1, 3, Qt.AlignmentFlag.AlignRight)
        self._rows.setContentsMargins(0, 0, 0, 0)
        holder = QWidget()
        holder.setLayout(self._rows)
        self._scroller.setWidget(holder)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.hide()
        self.body.addLayout(form)
        self.body.addWidget(self._scroller)
        self.body.addWidget(self.grid, 1)
        resize_within_screen(self, 720, 450)

    def add_summary(self, name: str, formula: str) -> None:
        row = SummaryRow(free_name(name, [other.name.text() for other in self.summaries]), formula)
        for field in (row.name, row.formula):
            field.textChanged.connect(self.try_out)
        row.remove.clicked.connect(lambda: self._remove(row))
        self.summaries.append(row)
        self._rows.addWidget(row)
        self._follow_summaries()

    def _remove(self, row: SummaryRow) -> None:
        self.summaries.remove(row)
        row.hide()
        row.deleteLater()
        self._follow_summaries()

    def _follow_summaries(self) -> None:
        heights = [row.sizeHint().height() + self._rows.spacing() for row in self.summaries]
        self._scroller.setFixedHeight(sum(heights[:_SUMMARIES_IN_VIEW]))
        self._scroller.setVisible(bool(heights))
        self.try_out()

    def edit(self) -> Edit | str:
        if not self.by.currentData():
            return self.tr("Choose the column that says which order, customer or day a row is of.")
        boxes = [box for box in (self.by, self.also_by) if box.currentData()]
        keys = [(box.currentData(), self._day_name(box)) for box in boxes]
        items = [*filter(None, [self.items.currentData()]), *self._step.items[1:]]
        summaries = [(row.name.text(), row.formula.text()) for row in self.summaries]
        further, earlier = self._step.by[2:], self._earlier

        def grouped(dataset: Dataset) -> Dataset:
            by = []
            for key, day in keys:
                if day:
                    formula = f"floor({bracketed(dataset.shown_name(key))})"
                    dataset = with_computed(dataset, day, formula)
                by.append(dataset.source_name(day) if day else key)
            return with_grouped(dataset, [*by, *further], items, summaries, earlier)

        return grouped

    def _day_name(self, box: QComboBox) -> str:
        taken = list(map(self.dataset.shown_name, self.dataset.full.by_name))
        return free_name(box.currentText(), taken) if box.currentData(_BY_DAY) else ""

    def explain(self, error: InputError) -> str:
        return str(error).partition("\n")[0] if isinstance(error, FormulaError) else str(error)

    def describe(self, edited: Dataset) -> str:
        rows = stage_for(self.dataset, self._earlier).rows
        text = self.tr("{0} become {1:,}.").format(count_of_rows(rows), edited.full.rows)
        used = {key for step in edited.edits.steps for key in step.uses}
        lost = [edited.shown_name(key) for key in edited.used_up if key not in used]
        if lost:
            advice = self.tr("These differ within a group, and go unless you add a summary: {0}.")
            text += " " + advice.format(listed(lost[:_MOST_NAMED], len(lost)))
        return text

    def preview(self, edited: Dataset | None) -> None:
        show_rows(self.grid, edited)
