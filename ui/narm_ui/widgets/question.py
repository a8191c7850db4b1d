"""Asking the user to choose, without holding up the event loop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from narm_core.table.words import left_to_right

ACCEPT = QMessageBox.ButtonRole.AcceptRole
DESTROY = QMessageBox.ButtonRole.DestructiveRole
REJECT = QMessageBox.ButtonRole.RejectRole


class Answer(NamedTuple):
    label: str
    role: QMessageBox.ButtonRole
    action: Callable[[], object] = lambda: None


def ask(parent: QWidget, question: str, detail: str, *answers: Answer) -> QMessageBox:
    """The first answer is the default. Escape gives the one whose role is REJECT."""
    box = QMessageBox(parent)
    box.setIcon(QMessageBox.Icon.Question)
    box.setWindowTitle(QApplication.applicationName())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(left_to_right(f"{question}\n\n{detail}"))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = [box.addButton(answer.label, answer.role) for answer in answers]
    box.setDefaultButton(buttons[0])

    def act() -> None:
        for button, answer in zip(buttons, answers, strict=True):
            if button is box.clickedButton():
                answer.action()

    box.finished.connect(act)
    box.open()
    return box


def tell(parent: QWidget, news: str, notes: Sequence[str]) -> None:
    """For what the user must not miss, and need not answer."""
    done = Answer(QApplication.translate("question", "OK"), REJECT)
    ask(parent, news, "\n\n".join(notes), done).setIcon(QMessageBox.Icon.Information)
