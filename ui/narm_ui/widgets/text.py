"""Labels, tooltips and messages in which the user's text stays text, never markup."""

from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """The widget, with the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def plain_label(text: str = "", *, wrap: bool = False, muted: bool = False) -> QLabel:
    label = QLabel()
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
    return f"<span>{escape(text).replace(chr(10), '<br>')}</span>"


def without_mnemonics(text: str) -> str:
    """For menus, buttons and tabs, where & would underline the next letter."""
    return text.replace("&", "&&")


def show_problem(parent: QWidget | None, message: str) -> None:
    """Tell the user what went wrong, without holding up the event loop."""
    box = QMessageBox(parent)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setWindowTitle("NARM Desktop")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
