"""A table whose rows are as tall as their text, however many there are."""

import re
from functools import partial

from PySide6.QtCore import (
    QAbstractItemModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
)
from PySide6.QtGui import QFontMetrics, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from narm_ui.widgets.grid import Index
from narm_ui.widgets.text import for_display

_PADDING = 8
_FIRST_CLAIM = 4
_FIRST_SHARE = 0.28
_LATE_SPACE = re.compile(r" (?![a-z]{2} )")
"""Not the one before the "to" of "5 to 7", which would get a line to itself."""
_UNBROKEN = re.compile("[^ \u200b\u2028]{8,}")
_BREAKS = (
    (re.compile("\u00a0(?=(?:[≤≥=≠]|in)\u00a0)"), " "),
    (re.compile("(?<=_)"), "\u200b"),
    (re.compile(r"(?<=\w)(?=\w)"), "\u200b"),
)
"""Best first: before an operator, after an underscore, between any two letters."""
_ICON = 20
_LEAST_LETTERS = 18
_SAMPLED_ROWS = 40


class _CellDelegate(QStyledItemDelegate):
    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        return super().displayText(for_display(value) if isinstance(value, str) else value, locale)

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if option.displayAlignment & Qt.AlignmentFlag.AlignRight:
            # Else a number runs into the text at the left of the next column.
            option.text = "\u2028".join(f"{line}\u00a0" for line in option.text.split("\u2028"))
        elif isinstance(view := self.parent(), QTableView):
            room = view.columnWidth(index.column()) - _PADDING - _ICON * (not option.icon.isNull())
            option.text = breakable(option.text, option.fontMetrics, room)


def breakable(text: str, metrics: QFontMetrics, room: int) -> str:
    """Qt would elide a word that is wider than its cell, and with it the bound that follows."""

    def loosen(where: re.Pattern[str], joint: str, word: re.Match[str]) -> str:
        return where.sub(joint, word[0]) if metrics.horizontalAdvance(word[0]) > room else word[0]

    for where, joint in _BREAKS:
        text = _UNBROKEN.sub(partial(loosen, where, joint), text)
    return text


class WrappingTable(QTableView):
    """Only the rows on screen are measured. Columns with long text share the spare width."""

    def __init__(self, name: str, model: QAbstractItemModel, wordy_columns: list[int]) -> None:
        super().__init__()
        self._wordy = wordy_columns
        self._natural: dict[int, int] = {}
        self._tight: dict[int, int] = {}
        self._is_tight: bool | None = None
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
        widths = {column: self._measure(column) for column in shown}
        self._natural = {column: natural for column, (natural, _) in widths.items()}
        self._tight = {column: tight for column, (_, tight) in widths.items()}
        self._is_tight = None
        self._share_width()

    def has_outgrown(self, column: int) -> bool:
        """Whether its text is wider than it was when the columns were fitted."""
        return self._measure(column)[0] > self._natural.get(column, 0)

    def _measure(self, column: int) -> tuple[int, int]:
        """Its width with no line wrapped, and with lines wrapped wherever they can be."""
        model, metrics = self.model(), self.fontMetrics()
        title = model.headerData(column, Qt.Orientation.Horizontal) or ""
        natural = tight = metrics.size(0, title).width() + 10
        for row in filter(self.is_measured, range(min(_SAMPLED_ROWS, model.rowCount()))):
            index = model.index(row, column)
            beside = 0 if index.data(Qt.ItemDataRole.DecorationRole) is None else _ICON
            text = index.data() or ""
            natural = max(natural, metrics.size(0, text).width() + beside)
            tight = max(tight, metrics.size(0, _LATE_SPACE.sub("\n", text)).width() + beside)
        return natural + _PADDING + 6, tight + _PADDING + 6

    def is_measured(self, row: int) -> bool:
        """Whether a row's cells count toward the widths of the columns."""
        return True

    def _share_width(self) -> None:
        wordy = {c: width for c, width in self._natural.items() if c in self._wordy}
        least = self.fontMetrics().averageCharWidth() * _LEAST_LETTERS
        floors = {column: min(width, least) for column, width in wordy.items()}
        self._wrap_figures_if_cramped(floors)
        others = sum(self.columnWidth(c) for c in self._natural if c not in wordy)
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

    def _wrap_figures_if_cramped(self, floors: dict[int, int]) -> None:
        """Long names need more lines than the figures do, so the figures give way."""
        room, first = self.viewport().width(), next(iter(floors), -1)
        taken = sum(floors.get(c, width) for c, width in self._natural.items() if c != first)
        is_tight = room - taken < min(self._natural.get(first, 0), _FIRST_SHARE * room)
        if is_tight != self._is_tight:
            self._is_tight = is_tight
            for column, width in (self._tight if is_tight else self._natural).items():
                self.setColumnWidth(column, width)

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
