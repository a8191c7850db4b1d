"""The one button that leads on from a page, and the row of buttons at the foot of a dialog."""

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QDialogButtonBox, QPushButton

_ACCENT = QColor("#0b5a9c")


def main_button(text: str = "") -> QPushButton:
    button, palette = QPushButton(text), QPalette()
    font = button.font()
    font.setBold(True)
    button.setFont(font)
    for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
        palette.setColor(group, QPalette.ColorRole.Button, _ACCENT)
        palette.setColor(group, QPalette.ColorRole.ButtonText, QColor("white"))
    button.setPalette(palette)
    line = button.fontMetrics().height()
    button.setMinimumSize(9 * line, round(1.8 * line))
    return button


def dialog_buttons(kinds: QDialogButtonBox.StandardButton) -> QDialogButtonBox:
    """Without Qt's own pictures, which suit neither our icons nor a dark theme."""
    box = QDialogButtonBox(kinds)
    for button in box.buttons():
        button.setIcon(QIcon())
    return box
