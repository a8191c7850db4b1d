"""A field for a formula, which completes names and marks the place of an error."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QStandardItem,
    QStandardItemModel,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from narm_core.table.formulas.interpreter import function_help
from narm_core.table.formulas.syntax import bracketed
from narm_core.table.table import Column
from narm_ui.widgets.column_words import type_icon
from narm_ui.widgets.icons import icon

_INSERTED = Qt.ItemDataRole.UserRole
_LINES = 2
_MOST_OFFERED = 200
_ERROR = QColor(220, 50, 47)
_ERROR_TINT = QColor(220, 50, 47, 70)
_BEING_TYPED = re.compile(r'"[^"]*("|$)|\[[^\[\]]*\]|(?P<name>\[[^\[\]]*$|(?<![\w.])[^\W\d]\w*$)')
_SPELLED_OUT = ("and", "or", "not", "true", "false")
_TAKING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Escape)


class FormulaField(QPlainTextEdit):
    entered = Signal()

    def __init__(self, columns: Iterable[tuple[str, Column]]) -> None:
        super().__init__()
        self._columns = list(columns)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setTabChangesFocus(True)
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 14)
        self.offers = QStandardItemModel(self)
        self.completer = QCompleter(self.offers, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        if popup := self.completer.popup():
            popup.setIconSize(QSize(16, 16))
        self.completer.activated[QModelIndex].connect(self._complete)  # type: ignore[index]

    def put(self, text: str) -> None:
        """At the cursor. It then stands between a function's brackets."""
        self.insertPlainText(text)
        if text.endswith("()"):
            self.moveCursor(QTextCursor.MoveOperation.Left)
        self.setFocus()

    def mark(self, start: int, end: int) -> None:
        """Where the text has ended too early, its last character is marked."""
        text = self.toPlainText()
        start = min(start, len(text.rstrip()) - 1)
        marked = QTextEdit.ExtraSelection()
        marked.cursor = self._selection(max(start, 0), min(end, len(text)))
        style = QTextCharFormat()
        style.setBackground(_ERROR_TINT)
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(_ERROR)
        marked.format = style
        self.setExtraSelections([marked])

    def _selection(self, start: int, end: int) -> QTextCursor:
        """Qt counts a character such as an emoji twice."""
        cursor, text = self.textCursor(), self.toPlainText()
        first, last = (len(text[:place].encode("utf-16-le")) // 2 for place in (start, end))
        cursor.setPosition(first)
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup is not None
        if popup.isVisible() and event.key() in _TAKING_KEYS:
            event.ignore()  # the completer acts on it
        elif event.key() in _TAKING_KEYS[:2]:
            self.entered.emit()
        else:
            super().keyPressEvent(event)
            if event.text() and self._offer():
                area = self.cursorRect()
                area.setWidth(popup.sizeHintForColumn(0) + 30)
                self.completer.complete(area)
                popup.setCurrentIndex(self.completer.completionModel().index(0, 0))
            elif event.text() or not event.modifiers():
                popup.hide()

    def _typed(self) -> tuple[int, str]:
        """Where the name before the cursor starts, and that name."""
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        for found in _BEING_TYPED.finditer(cursor.selectedText()):
            if found["name"]:
                return found.start(), found["name"]
        return 0, ""

    def _offer(self) -> bool:
        _, typed = self._typed()
        wanted = typed.removeprefix("[").casefold()
        if not typed or typed.casefold() in _SPELLED_OUT:
            return False
        offers = [
            (name, name, bracketed(name), type_icon(column.type))
            for name, column in self._columns
            if wanted in name.casefold()
        ]
        if not typed.startswith("["):
            offers += [
                (name, f"{usage}   {meaning}", f"{name}()", icon("function"))
                for name, (usage, meaning) in function_help().items()
                if name.startswith(wanted)
            ]
        offers.sort(
            key=lambda o: (o[0].casefold() != wanted, not o[0].casefold().startswith(wanted))
        )
        self.offers.clear()
        for _, shown, inserted, picture in offers[:_MOST_OFFERED]:
            item = QStandardItem(picture, shown)
            item.setData(inserted, _INSERTED)
            self.offers.appendRow(item)
        return bool(offers)

    def _complete(self, offer: QModelIndex) -> None:
        start, typed = self._typed()
        end = start + len(typed)
        is_closed = typed.startswith("[") and self.toPlainText()[end : end + 1] == "]"
        self.setTextCursor(self._selection(start, end + is_closed))
        self.put(offer.data(_INSERTED))
