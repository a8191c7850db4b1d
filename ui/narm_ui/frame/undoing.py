"""Lets the keys for Undo and Redo reach the project from a field that has nothing to undo."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget


class UndoKeys(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def _follow_focus(self, _: QWidget | None, field: QWidget | None) -> None:
        if isinstance(field, QLineEdit | QAbstractSpinBox) and field.window() is self._window:
            field.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        """A field claims these keys by accepting this event, so it is kept from seeing it."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        text = field if isinstance(field, QLineEdit) else None
        if event.matches(QKeySequence.StandardKey.Undo):
            return not (text and text.isUndoAvailable())
        return event.matches(QKeySequence.StandardKey.Redo) and not (
            text and text.isRedoAvailable()
        )
