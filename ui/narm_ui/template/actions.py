"""The editor's commands, shared by its tool bar, its context menu and its keys."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from narm_core.templates.scheme import Position
from narm_ui.template.tree import SchemeTree
from narm_ui.widgets.icons import icon

_Key = QKeySequence.StandardKey


class EditorActions(QObject):
    def __init__(self, page: QWidget, tree: SchemeTree) -> None:
        super().__init__(page)
        self._tree = tree
        names = tree.rows.position_names
        self.place: dict[Position, QAction] = {
            "left": self._on_rows(names["left"], "I", self.tr("Only in the condition")),
            "right": self._on_rows(names["right"], "T", self.tr("Only in the outcome")),
            "both": self._on_rows(names["both"], "B", self.tr("In the condition or the outcome")),
            "nowhere": self._on_rows(names["nowhere"], "N", self.tr("In no rule")),
        }
        self.require = self._on_rows(
            self.tr("Must be present"), "Space", self.tr("Tick or untick the selected rows")
        )
        self.fix = self._on_rows(
            self.tr("Fix a condition…"),
            "F",
            self.tr("Such as age ≥ 65, some towns, or pay is missing"),
        )
        self.explain = self._on_rows(
            self.tr("Explain this column"),
            "E",
            self.tr("Put the selection in Then, and the other columns in If"),
        )
        self.explain.setIcon(icon("bullseye-arrow"))
        self.search = self._on_page(page, self.tr("Search"), "magnify", _Key.Find)
        self.reset = QAction(icon("restore"), self.tr("Reset"), self)
        self.reset.setToolTip(self.tr("Let every column go on both sides, with no limits"))

    def _on_rows(self, text: str, key: str, tip: str) -> QAction:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(key))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setIconText(text)
        action.setToolTip(f"{tip} ({key})")
        self._tree.addAction(action)
        return action

    def _on_page(self, page: QWidget, text: str, picture: str, key: _Key) -> QAction:
        action = QAction(icon(picture), text, self)
        action.setShortcuts(key)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{text} ({keys})")
        action.setPriority(QAction.Priority.LowPriority)
        page.addAction(action)
        return action
