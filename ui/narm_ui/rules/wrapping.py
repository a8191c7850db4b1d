"""A table whose rows are as tall as their text, however many there are."""

import math
import re
from functools import partial
from typing import NamedTuple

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

_PADDING, _MARGINS = 8, 14
_FIRST_CLAIM = 4
_SMALL_SHARE = 0.4
_LATE_SPACE = re.compile(r" (?![a-z]{2} )")
"""Not the one before the "to" of "5 to 7", which would get a line to itself."""
_UNBROKEN = re.compile("[^ \u200b\u2028]{8,}")
_BREAKS = (
    (re.compile("\u00a0(?=(?:[≤≥=≠]|in)\u00a0)"), " "),
    (re.compile("(?<=,)\u00a0"), " "),
    (re.compile("(?<=_)"), "\u200b"),
    (re.compile(r"(?<=\w)(?=\w)"), "\u200b"),
)
"""Best first: before an operator, within a range, after an underscore, between any two letters."""
_ICON = 20
_LEAST_LETTERS = 18
_SAMPLED_ROWS = 40


class _Need(NamedTuple):
    """A column's width with no line wrapped, and with lines wrapped wherever they can be."""

    natural: int
    tight: int
    cells: list[list[int]]
    """The width of each line of each measured cell."""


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
        self._needs: dict[int, _Need] = {}
        self._figures: dict[int, int] = {}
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
        self._needs = {column: self._measure(column) for column in shown}
        self._figures = {}
        self._share_width()

    def has_outgrown(self, column: int) -> bool:
        """Whether its text is wider than it was when the columns were fitted."""
        fitted = self._needs.get(column)
        return fitted is None or self._measure(column).natural > fitted.natural

    def _measure(self, column: int) -> _Need:
        model, metrics, cells = self.model(), self.fontMetrics(), []
        title = model.headerData(column, Qt.Orientation.Horizontal) or ""
        natural = tight = metrics.size(0, title).width() + 10 + _MARGINS
        for row in filter(self.is_measured, range(min(_SAMPLED_ROWS, model.rowCount()))):
            index = model.index(row, column)
            beside = _MARGINS + _ICON * (index.data(Qt.ItemDataRole.DecorationRole) is not None)
            text = index.data() or ""
            cells.append([metrics.size(0, line).width() + beside for line in text.split("\n")])
            natural = max(natural, *cells[-1])
            tight = max(tight, metrics.size(0, _LATE_SPACE.sub("\n", text)).width() + beside)
        return _Need(natural, tight, cells)

    def is_measured(self, row: int) -> bool:
        """Whether a row's cells count toward the widths of the columns."""
        return True

    def _share_width(self) -> None:
        figures = self._figure_widths()
        # Until the choice changes, the widths that the user has dragged stay.
        if figures != self._figures:
            self._figures = figures
            for column, width in figures.items():
                self.setColumnWidth(column, width)
        for column, width in self._wordy_widths(sum(map(self.columnWidth, figures))).items():
            self.setColumnWidth(column, width)

    def _figure_widths(self) -> dict[int, int]:
        """A column of figures is wrapped too, where that leaves the rows lower."""
        needs = {c: need for c, need in self._needs.items() if c not in self._wordy}
        widths = {column: need.tight for column, need in needs.items()}
        for column, need in needs.items():
            widths = min(widths | {column: need.natural}, widths, key=self._cost)
        return min({c: need.natural for c, need in needs.items()}, widths, key=self._cost)

    def _cost(self, figures: dict[int, int]) -> tuple[int, int]:
        """With the figures that wide: the pixels out of sight, and about how many lines."""
        widths = figures | self._wordy_widths(sum(figures.values()))
        lines = [
            [sum(math.ceil(line / width) for line in cell) for cell in self._needs[column].cells]
            for column, width in widths.items()
        ]
        hidden = max(0, sum(widths.values()) - self.viewport().width())
        return hidden, sum(map(max, zip(*lines, strict=True)))

    def _wordy_widths(self, taken: int) -> dict[int, int]:
        wordy = {c: need.natural for c, need in self._needs.items() if c in self._wordy}
        least = self.fontMetrics().averageCharWidth() * _LEAST_LETTERS
        widths = {column: min(width, least) for column, width in wordy.items()}
        spare = max(0, self.viewport().width() - taken - sum(widths.values()))
        for column, width in wordy.items():
            # One that is only a little wider would double its lines to save a few letters.
            if (short := width - widths[column]) <= _SMALL_SHARE * spare:
                widths[column], spare = width, spare - short
        wants = {column: wordy[column] - widths[column] + _PADDING for column in wordy}
        # The first holds the most lines, so it is the last to be wrapped.
        first = next(iter(wants), None)
        claims = {c: want * (_FIRST_CLAIM if c == first else 1) for c, want in wants.items()}
        for column in wordy:
            extra = spare * claims[column] // sum(claims.values())
            if len(claims) > 1:
                fair = spare * wants[column] // sum(wants.values())
                extra = min(extra, max(wants[column], fair))
            widths[column] += extra
            spare -= extra
            del claims[column], wants[column]
        return widths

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
