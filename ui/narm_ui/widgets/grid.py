"""A read-only grid over a Table. Cells are formatted when painted, so its size does not matter."""

import csv
import io
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from narm_core.arrays import Ints
from narm_core.rules.text import percent
from narm_core.table.table import Column, Table
from narm_core.table.words import left_to_right
from narm_ui.widgets.colours import ORANGE
from narm_ui.widgets.column_words import short_value
from narm_ui.widgets.text import as_rich_text, show_problem

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()

_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_GAP = "\u00a0"
_MISSING = "–"
_STRAY_TINT = QColor(ORANGE.red(), ORANGE.green(), ORANGE.blue(), 90)
_LONGEST_SHOWN = 300
_ROWS_MEASURED, _CELLS_MEASURED = 50, 4000
_WIDEST, _PADDING = 260, 28
_MOST_ANNOUNCED = 1000
_MOST_COPIED = 1_000_000


class TableModel(QAbstractTableModel):
    """Shows `rows` of a table in that order, each under its number in the whole table."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table = Table(())
        self.rows: Ints | None = None
        self.rates: set[str] = set()
        """The columns that are shown as percentages."""

    def set_table(self, table: Table, rows: Ints | None = None) -> None:
        self.beginResetModel()
        self.table, self.rows = table, rows
        self.endResetModel()

    def reorder(self, rows: Ints | None) -> None:
        """Show the same rows in another order. The view keeps its place and its current cell."""
        self.rows = rows
        if (last := self.index(self.rowCount() - 1, self.columnCount() - 1)).isValid():
            self.dataChanged.emit(self.index(0, 0), last)

    def table_row(self, row: int) -> int:
        return row if self.rows is None else int(self.rows[row])

    def text(self, row: int, column: int) -> str:
        """Empty where the cell is missing."""
        shown = self.table.columns[column]
        return shown.cell(self.table_row(row))

    def brief(self, row: int, column: int) -> str:
        """Without the endless decimals of a quotient. The tooltip and a copy have them all."""
        text, shown = self.text(row, column), self.table.columns[column]
        value = shown.values[self.table_row(row)]
        if text and shown.name in self.rates:
            return percent(float(value))
        if shown.type == "numeric" and shown.known[self.table_row(row)]:
            return short_value(shown, value)
        return text[:_LONGEST_SHOWN]

    def rowCount(self, parent: Index = ROOT) -> int:
        if parent.isValid():
            return 0
        return self.table.rows if self.rows is None else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.brief(index.row(), index.column()) or _MISSING
        if role == _Role.TextAlignmentRole:
            return _alignment(self.table.columns[index.column()])
        if role == _Role.ForegroundRole and not self.text(index.row(), index.column()):
            return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        if role == _Role.BackgroundRole and self._is_stray(index):
            return _STRAY_TINT
        if role == _Role.ToolTipRole and self._is_stray(index):
            return self.tr("This counts as missing. It is a code, or not of the column's type.")
        if role == _Role.ToolTipRole:
            text = self.text(index.row(), index.column())[:_LONGEST_SHOWN]
            return as_rich_text(text or self.tr("Missing"))
        return None

    def _is_stray(self, index: Index) -> bool:
        strays = self.table.columns[index.column()].strays
        return strays is not None and bool(strays.cell(self.table_row(index.row())))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == _Role.DisplayRole and section < self.rowCount():
                return f"{self.table_row(section) + 1:,}{_GAP}"
            return _RIGHT if role == _Role.TextAlignmentRole else None
        if section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == _Role.DisplayRole:
            return f"{_GAP}{left_to_right(column.name)}{_GAP}"
        if role == _Role.ToolTipRole:
            return as_rich_text(f"{column.name}\n{column.title}".strip())
        return _alignment(column) if role == _Role.TextAlignmentRole else None


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return _RIGHT if column.type == "numeric" else _LEFT


def _cells_in(selection: QItemSelection) -> int:
    return sum(block.width() * block.height() for block in selection.toList())


def ignore_selection(header: QHeaderView) -> None:
    """Or, to paint a section, Qt asks of every cell under it whether it is selected."""
    header.setSelectionModel(QItemSelectionModel(header.model(), header))


class _PaddedCells(QStyledItemDelegate):
    """Else a number at the right of its cell runs into the text at the left of the next."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = f"{_GAP}{option.text}{_GAP}"


class TableGrid(QTableView):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.cells = TableModel(self)
        self.setModel(self.cells)
        self.setItemDelegate(_PaddedCells(self))
        self.setAccessibleName(self.tr("Rows of the table"))
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            ignore_selection(header)

    def set_table(self, table: Table, rows: Ints | None = None) -> None:
        """Show the table's `rows` (positions, in that order), or all of them."""
        same_columns = list(table.by_name) == list(self.cells.table.by_name)
        self.cells.set_table(table, rows)
        digits = self.fontMetrics().horizontalAdvance(f"{table.rows:,}")
        self.verticalHeader().setFixedWidth(digits + 16)
        if not same_columns:
            self._fit_columns()

    def _fit_columns(self) -> None:
        width = self.fontMetrics().horizontalAdvance
        count, columns = self.cells.rowCount(), self.cells.table.columns
        measured = min(_ROWS_MEASURED, 1 + _CELLS_MEASURED // (1 + len(columns)))
        rows = range(0, count, 1 + count // measured)
        for place, column in enumerate(columns):
            longest = max((self.cells.brief(row, place) for row in rows), key=len, default="")
            widest = max(width(longest), width(column.name)) + _PADDING
            self.setColumnWidth(place, min(widest, _WIDEST))

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # While a screen reader runs, Qt lists every cell that changed.
        if _cells_in(selected) + _cells_in(deselected) > _MOST_ANNOUNCED:
            self.viewport().update()
        else:
            super().selectionChanged(selected, deselected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        """Put the selected rows and columns on the clipboard, as a spreadsheet would."""
        selection = self.selectionModel().selection()
        blocks = selection.toList()
        if _cells_in(selection) > _MOST_COPIED:
            message = self.tr("At most {0:,} cells can be copied at once. Select fewer.")
            show_problem(self, message.format(_MOST_COPIED))
            return
        rows = sorted({row for b in blocks for row in range(b.top(), b.bottom() + 1)})
        columns = sorted({place for b in blocks for place in range(b.left(), b.right() + 1)})
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
            [self.cells.text(row, column) for column in columns] for row in rows
        )
        if rows:
            QApplication.clipboard().setText(text.getvalue().removesuffix("\n"))
