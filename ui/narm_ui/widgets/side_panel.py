"""A column of controls that scrolls where the screen is too low for it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget


def side_panel(content: QWidget, least_width: int) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    needed = content.minimumSizeHint().width() + area.verticalScrollBar().sizeHint().width()
    area.setFixedWidth(max(least_width, needed))
    return area
