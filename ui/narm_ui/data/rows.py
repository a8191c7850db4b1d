"""The grid of the Data page, which sorts off the window's thread."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QWidget

from narm_core.arrays import Ints
from narm_core.table.table import Table
from narm_ui.data.sorting import sorted_rows
from narm_ui.widgets.grid import TableGrid
from narm_ui.worker import Worker

_UNSORTED = -1


class SortingGrid(TableGrid):
    """A click on a header sorts up, then down, then not at all."""

    column_entered = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._rows: Ints | None = None
        self.sorter = Worker(self)
        self.sorter.succeeded.connect(self._arrange)
        self.sorter.busy_changed.connect(self._show_waiting)
        header = self.horizontalHeader()
        header.setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().currentColumnChanged.connect(self._announce_column)

    def browse(self, table: Table, rows: Ints | None = None) -> None:
        """Show these rows, or all, still sorted by the same column if the table has it."""
        header, earlier = self.horizontalHeader(), self.cells.table.columns
        sorted_by = header.sortIndicatorSection()
        name = earlier[sorted_by].name if 0 <= sorted_by < len(earlier) else None
        place = list(table.by_name).index(name) if name in table.by_name else _UNSORTED
        self._rows = rows
        with QSignalBlocker(header):
            header.setSortIndicator(place, header.sortIndicatorOrder())
        self.set_table(table, rows)
        self._sort()

    def sort_by(self, name: str, order: Qt.SortOrder) -> None:
        self.horizontalHeader().setSortIndicator(self._place_of(name), order)

    def reveal(self, name: str) -> None:
        """Bring a column into view, without moving up or down."""
        place = self._place_of(name)
        if place != self.currentIndex().column():
            self.updateGeometries()  # or a new column would be out of the scroll bar's reach
            self.setCurrentIndex(self.cells.index(max(self.rowAt(0), 0), place))

    def _place_of(self, name: str) -> int:
        return list(self.cells.table.by_name).index(name)

    def _announce_column(self) -> None:
        if (place := self.currentIndex().column()) >= 0:
            self.column_entered.emit(self.cells.table.columns[place].name)

    def _sort(self) -> None:
        header, rows = self.horizontalHeader(), self._rows
        if (place := header.sortIndicatorSection()) == _UNSORTED:
            self.sorter.cancel()
            self._arrange(rows)
        else:
            column = self.cells.table.columns[place]
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            self.sorter.start(lambda _: sorted_rows(column, descending, rows))

    def _arrange(self, rows: Ints | None) -> None:
        if rows is not self.cells.rows:
            self.cells.reorder(rows)
            self.scrollToTop()
            self.verticalHeader().viewport().update()

    def _show_waiting(self, busy: bool) -> None:
        self.setCursor(Qt.CursorShape.BusyCursor if busy else Qt.CursorShape.ArrowCursor)
