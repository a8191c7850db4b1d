"""A table whose rows are as tall as their text, however many there are."""

from PySide6.QtCore import (
    QAbstractItemModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
)
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QTableView

from narm_ui.widgets.text import for_display

_PADDING = 8
_FIRST_CLAIM = 3
_SAMPLED_ROWS = 40


class _CellDelegate(QStyledItemDelegate):
    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        return super().displayText(for_display(value) if isinstance(value, str) else value, locale)


class WrappingTable(QTableView):
    """Only the rows on screen are measured. Columns with long text share the spare width."""

    def __init__(self, name: str, model: QAbstractItemModel, wordy_columns: list[int]) -> None:
        super().__init__()
        self._wordy = wordy_columns
        self._natural: dict[int, int] = {}
        self.setAccessibleName(name)
        self.setModel(model)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + _PADDING)
        self.horizontalHeader().setHighlightSections(False)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self.fit_rows)
        self.verticalScrollBar().valueChanged.connect(self.fit_rows_soon)
        self.horizontalHeader().sectionResized.connect(self.fit_rows_soon)
        model.modelReset.connect(self.fit_rows_soon)
        model.dataChanged.connect(self.fit_rows_soon)

    def fit_columns(self) -> None:
        """Measure the first rows again."""
        shown = [c for c in range(self.model().columnCount()) if not self.isColumnHidden(c)]
        self._natural = {column: self._natural_width(column) for column in shown}
        for column in shown:
            self.setColumnWidth(column, self._natural[column])
        self._share_width()

    def _natural_width(self, column: int) -> int:
        model, metrics = self.model(), self.fontMetrics()
        title = model.headerData(column, Qt.Orientation.Horizontal) or ""
        widths = [metrics.size(0, title).width() + 14]
        for row in filter(self.is_measured, range(min(_SAMPLED_ROWS, model.rowCount()))):
            index = model.index(row, column)
            beside = 0 if index.data(Qt.ItemDataRole.DecorationRole) is None else 20
            widths.append(metrics.size(0, index.data() or "").width() + beside)
        return max(widths) + _PADDING + 2

    def is_measured(self, row: int) -> bool:
        """Whether a row's cells count toward the widths of the columns."""
        return True

    def _share_width(self) -> None:
        wordy = {c: width for c, width in self._natural.items() if c in self._wordy}
        others = sum(self.columnWidth(c) for c in self._natural if c not in wordy)
        least = self.fontMetrics().averageCharWidth() * 20
        floors = {column: min(width, least) for column, width in wordy.items()}
        spare = max(0, self.viewport().width() - others - sum(floors.values()))
        wants = {column: wordy[column] - floors[column] + _PADDING for column in wordy}
        # The first holds the most lines, so it is the last to be wrapped.
        first = next(iter(wants), None)
        claims = {c: want * (_FIRST_CLAIM if c == first else 1) for c, want in wants.items()}
        for column, floor in floors.items():
            extra = spare * claims[column] // sum(claims.values())
            if len(claims) > 1:
                fair = spare * wants[column] // sum(wants.values())
                extra = min(extra, max(wants[column], fair))
            self.setColumnWidth(column, floor + extra)
            spare -= extra
            del claims[column], wants[column]

    def fit_rows_soon(self) -> None:
        if self.isVisible():
            self._refit.start()

    def fit_rows(self) -> None:
        row = max(0, self.rowAt(0))
        while row < self.model().rowCount() and (
            self.rowViewportPosition(row) <= self.viewport().height()
        ):
            self.fit_row(row)
            row += 1

    def fit_row(self, row: int) -> None:
        self.setRowHeight(row, self.sizeHintForRow(row) + _PADDING)

    def scrollTo(
        self,
        index: QModelIndex | QPersistentModelIndex,
        hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible,
    ) -> None:
        """The rows that come into view may grow, and push the wanted one out again."""
        across = self.horizontalScrollBar().value()
        super().scrollTo(index, hint)
        self.fit_rows()
        self.updateGeometries()
        super().scrollTo(index, hint)
        self.horizontalScrollBar().setValue(across)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would make the text of every row."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fit_rows_soon()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._refit.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()
        self.fit_rows_soon()
