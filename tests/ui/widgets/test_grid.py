import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from narm_core.table.table import Column, Table
from narm_ui.widgets.grid import TableGrid
from tests.support import table_of
from tests.ui.driving import answer


@pytest.fixture
def grid(qtbot):
    grid = TableGrid()
    qtbot.addWidget(grid)
    grid.show()
    return grid


def test_chosen_rows_keep_their_numbers_and_copy_as_cells(grid, qtbot):
    grid.set_table(table_of(x=[1.5, np.nan, 3], kind=["<i>a", "b\tc", "d"]), np.array([1, 0]))
    cells = grid.model()
    assert [int(cells.headerData(row, Qt.Orientation.Vertical)) for row in (0, 1)] == [2, 1]
    assert cells.index(0, 0).data() == "–"
    assert "&lt;i&gt;a" in cells.index(1, 1).data(Qt.ItemDataRole.ToolTipRole)
    grid.selectAll()
    qtbot.keySequence(grid, QKeySequence(QKeySequence.StandardKey.Copy))
    assert QApplication.clipboard().text() == '\t"b\tc"\n1.5\t<i>a'


def test_ten_million_rows_scroll_and_select_but_are_too_many_to_copy(grid, qtbot):
    grid.set_table(Table((Column("x", "numeric", np.arange(1e7)),)))
    grid.selectAll()
    grid.scrollToBottom()
    grid.grab()
    last = grid.rowAt(grid.viewport().height() - grid.rowHeight(0))
    assert grid.model().index(last, 0).data() == "9999999"
    assert not grid.horizontalHeader().selectionModel().hasSelection()
    grid.copy()
    assert "At most 1,000,000 cells" in answer(qtbot, grid, "OK")
