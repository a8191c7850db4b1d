"""Asks what each value of a column becomes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableView,
    QWidget,
)

from narm_core.table.dataset import Dataset
from narm_core.table.parsing.numerals import is_number
from narm_core.table.recipe.editing import with_recoding
from narm_core.table.recipe.recoding import number_in, unified_spellings, values_to_recode
from narm_ui.data.steps.dialog import StepDialog
from narm_ui.editor import Edit
from narm_ui.widgets.grid import ROOT, Index
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import heading, plain_label
from narm_ui.workspace import Workspace

_Role = Qt.ItemDataRole
_VALUE, _ROWS, _BECOMES = _SECTIONS = range(3)


class _Recodes(QAbstractTableModel):
    assigned = Signal()
    typed = Signal(int, str)

    def __init__(self, values: list[tuple[str, int]], parent: QObject) -> None:
        super().__init__(parent)
        self.values = self.listed = values
        self.recodes: dict[str, str] = {}

    def search(self, text: str) -> None:
        wanted = text.strip().casefold()
        self.beginResetModel()
        self.listed = [entry for entry in self.values if wanted in entry[0].casefold()]
        self.endResetModel()

    def assign(self, recodes: Mapping[str, str]) -> None:
        self.recodes = {
            old: new for old, new in (self.recodes | dict(recodes)).items() if old != new
        }
        self.assigned.emit()
        if last := len(self.listed):
            self.dataChanged.emit(self.index(0, _BECOMES), self.index(last - 1, _BECOMES))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_SECTIONS)

    def headerData(self, section: int, side: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole and side == Qt.Orientation.Horizontal:
            return (self.tr("Value"), self.tr("Rows"), self.tr("Becomes"))[section]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == _BECOMES else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        value, rows = self.listed[index.row()]
        new = self.recodes.get(value, value)
        if role == _Role.DisplayRole:
            return (value, f"{rows:,}\u00a0\u00a0", new or self.tr("(missing)"))[index.column()]
        if role == _Role.EditRole:
            return new
        if role == _Role.ForegroundRole and index.column() == _BECOMES and new == value:
            return QApplication.palette().placeholderText()
        if role == _Role.TextAlignmentRole and index.column() == _ROWS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        self.typed.emit(index.row(), str(value).strip())
        return True


class RecodeDialog(StepDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, key: str) -> None:
        super().__init__(workspace, parent, self.tr("Recode values"), self.tr("the recoding"))
        self._key, column = key, self.dataset.preparation.untouched[key]
        self.values = _Recodes(values_to_recode(column), self)
        self.values.assign(self.dataset.edits.recodes.get(key, {}))
        self.search = QLineEdit(placeholderText=self.tr("Search values"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        self.view = QTableView(wordWrap=False)
        words = [] if column.type in ("date", "text") else [word for word, _ in self.values.values]
        numbers = {w: n for w in words if not is_number(w) and (n := number_in(w))}
        spellings = unified_spellings(column) if column.type in ("categorical", "ordinal") else {}
        self.unify = self._shortcut(self.tr("&Unify spellings"), spellings)
        self.numbers = self._shortcut(self.tr("Give words their &numbers"), numbers)
        self._lay_out()
        self.search.textChanged.connect(self.values.search)
        self.values.typed.connect(self._assign)
        self.values.assigned.connect(self.try_out)
        self.view.selectionModel().currentChanged.connect(self._go_to_new_value)
        self.try_out()

    def _shortcut(self, text: str, recodes: dict[str, str]) -> QPushButton:
        button = QPushButton(text, self, autoDefault=False)
        button.setVisible(bool(recodes))
        button.clicked.connect(lambda: self.values.assign(recodes))
        return button

    def _lay_out(self) -> None:
        view, header = self.view, self.view.horizontalHeader()
        view.setModel(self.values)
        view.setAccessibleName(self.tr("Values, and what they become"))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header.setHighlightSections(False)
        for section in (_VALUE, _BECOMES):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
        view.setColumnWidth(_ROWS, self.fontMetrics().horizontalAdvance("0,000,000") + 12)
        tools = QHBoxLayout()
        for widget in (self.search, self.unify, self.numbers):
            tools.addWidget(widget)
        advice = self.tr(
            "Select a value and type what it becomes. To merge values, select them all first. "
            "An empty cell makes a value missing."
        )
        self.body.addWidget(heading(self.dataset.shown_name(self._key), wrap=True))
        self.body.addWidget(plain_label(advice, wrap=True))
        self.body.addLayout(tools)
        self.body.addWidget(view, 1)
        resize_within_screen(self, 560, 430)
        view.setFocus()

    def _go_to_new_value(self, current: Index) -> None:
        """So that typing always changes what a value becomes."""
        if current.isValid() and current.column() != _BECOMES:
            selection = self.view.selectionModel()
            cell = self.values.index(current.row(), _BECOMES)
            selection.setCurrentIndex(cell, selection.SelectionFlag.NoUpdate)

    def _assign(self, row: int, new: str) -> None:
        blocks = self.view.selectionModel().selection().toList()
        selected = [at for block in blocks for at in range(block.top(), block.bottom() + 1)]
        rows = selected if row in selected else [row]
        self.values.assign({self.values.listed[at][0]: new for at in rows})

    def edit(self) -> Edit | str:
        if not self.values.values:
            return self.tr(
                "This column has no short list of values. To sort measurements into bands, "
                "compute a column with ifs() or floor()."
            )
        return partial(with_recoding, name=self._key, new_values=self.values.recodes)

    def describe(self, edited: Dataset) -> str:
        return self.contents(edited.column(self._key))
