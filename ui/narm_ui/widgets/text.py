"""Labels, tooltips and messages in which the user's text stays text, never markup."""

import re
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from narm_core.table.words import left_to_right

Widget = TypeVar("Widget", bound=QWidget)
_WIDEST_LINES = 40
_OPERATOR = re.compile(r" ([<≤≥=≠]|in(?= \[)) ")
_RANGE = re.compile(r"( in \[[^ ]+,) (?=[^ ]+])")


def named(widget: Widget, name: str) -> Widget:
    """The widget, with the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


class _Label(QLabel):
    """However long a name in it is, it does not push its window off the screen."""

    def sizeHint(self) -> QSize:
        return self._bounded(super().sizeHint(), _WIDEST_LINES)

    def minimumSizeHint(self) -> QSize:
        return self._bounded(super().minimumSizeHint(), _WIDEST_LINES // 2)

    def _bounded(self, size: QSize, lines: int) -> QSize:
        return size.boundedTo(QSize(lines * self.fontMetrics().height(), size.height()))

    def setText(self, text: str) -> None:
        super().setText(left_to_right(text))


class Line(QLabel):
    """Plain text that gives way where there is no room for it. Its tooltip has all of it."""

    def __init__(self, role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setForegroundRole(role)

    def say(self, text: str) -> None:
        self.setText(left_to_right(" ".join(text.split())))
        self.setToolTip(as_rich_text(text) if text else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.text()
        if self.width() < self.sizeHint().width():
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def plain_label(text: str = "", *, wrap: bool = False, muted: bool = False) -> QLabel:
    label = _Label()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def heading(text: str = "", scale: float = 1.15, *, wrap: bool = False) -> QLabel:
    label = plain_label(text, wrap=wrap)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(True)
    label.setFont(font)
    return label


def as_rich_text(text: str) -> str:
    """For tooltips and pyqtgraph labels, which are always read as markup."""
    return f"<span>{escape(left_to_right(text)).replace(chr(10), '<br>')}</span>"


def for_display(text: str) -> str:
    """A rule's text to be drawn: in reading order, and not broken at an operator or in a range."""
    joined = _OPERATOR.sub("\u00a0\\1\u00a0", _RANGE.sub("\\1\u00a0", text))
    return left_to_right(joined)


def without_mnemonics(text: str) -> str:
    """For menus, buttons and tabs, where & would underline the next letter."""
    return left_to_right(text).replace("&", "&&")


def show_problem(parent: QWidget | None, message: str) -> None:
    """Tell the user what went wrong, without holding up the event loop."""
    box = QMessageBox(parent)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setWindowTitle("NARM Desktop")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(left_to_right(message))
    box.addButton(QMessageBox.StandardButton.Ok).setIcon(QIcon())
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
