"""Take the manual's screenshots, by following its tutorial in the real window."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QTabBar,
    QTableView,
    QWidget,
)

from narm_ui.application import create_application
from narm_ui.main_window import MainWindow
from narm_ui.preferences import USER_FOLDER_VARIABLE
from narm_ui.rules.page import RulesPage
from narm_ui.selftest import pause
from narm_ui.theme import set_theme
from narm_ui.worker import shut_down_workers

SIZE = (1366, 740)
_SETTLE_MILLISECONDS = 2000


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        pause(50)


def press(parent: QWidget, label: str) -> None:
    """By the words on it, so that a label that the tutorial has wrong is an error."""
    (button,) = (
        button
        for button in parent.findChildren(QAbstractButton)
        if button.isVisible() and button.text().replace("&", "").strip(" …") == label
    )
    button.click()


def select(view: QAbstractItemView, words: str) -> None:
    """The first row that shows those words."""
    model = view.model()
    columns = range(model.columnCount() if isinstance(view, QTableView) else 1)
    cells = (model.index(row, column) for row in range(model.rowCount()) for column in columns)
    view.setCurrentIndex(next(cell for cell in cells if words in str(cell.data())))


def choose(parent: QWidget, label: str, entry: str) -> None:
    pause(1000)
    (box,) = (
        box
        for box in parent.findChildren(QComboBox)
        if box.isVisible() and box.accessibleName() == label
    )
    box.setCurrentIndex(box.findText(entry, Qt.MatchFlag.MatchStartsWith))
    box.activated.emit(box.currentIndex())


def open_tab(parent: QWidget, label: str) -> None:
    ((bar, tab),) = (
        (bar, tab)
        for bar in parent.findChildren(QTabBar)
        for tab in range(bar.count())
        if bar.tabText(tab).replace("&", "").strip() == label
    )
    bar.setCurrentIndex(tab)


def type_into_picker(words: str) -> None:
    wait_for(QApplication.activePopupWidget)
    field = QApplication.activePopupWidget().search
    QTest.keyClicks(field, words)
    QTest.keyClick(field, Qt.Key.Key_Return)


def add_condition(rules: RulesPage, side: int, column: str) -> None:
    list(rules.inspector.conditions.add_buttons.values())[side].click()
    type_into_picker(column)


def search(window: MainWindow, parent: QWidget, label: str) -> None:
    runs = len(window.workspace.study.runs)
    press(parent, label)
    wait_for(lambda: len(window.workspace.study.runs) > runs)
    pause(_SETTLE_MILLISECONDS)


def scenes(window: MainWindow) -> Iterator[tuple[str, QWidget]]:
    """Yields a picture's name and its subject whenever the window shows it."""
    yield "start", window

    window.start_page.cards["clinic"].click()
    wait_for(lambda: window.workspace.current)
    choose(window, "Outcome", "blood pressure")
    yield "ask", window
    search(window, window, "Find the answer")
    yield "findings", window

    rules = window.show_page("rules")
    press(rules, "Table")
    press(rules, "Details")
    select(rules.pane.list, "bmi")
    yield "rules", window
    open_tab(rules, "Scatter plot")
    yield "scatter", window

    rules.new_rule.trigger()
    open_tab(rules, "Conditions")
    add_condition(rules, 0, "reading glasses")
    add_condition(rules, -1, "blood pressure")
    press(rules, "Keep as my rule")
    open_tab(rules, "Like for like")
    yield "confounder", window

    data = window.show_page("data")
    select(data.list, "blood pressure")
    data.grid.horizontalScrollBar().setValue(0)
    yield "data", window

    open_tab(window.header, "Template")
    yield "template", window

    open_tab(window.header, "Run")
    choose(window, "Algorithm", "CVNAR")
    choose(window, "Objective", "Leverage")
    search(window, window, "Find rules")
    yield "run", window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1] / "docs/images")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as user_folder:
        os.environ[USER_FOLDER_VARIABLE] = user_folder
        create_application()
        set_theme(options.theme)
        window = MainWindow()
        window.resize(*SIZE)
        window.show()
        for name, subject in scenes(window):
            pause(_SETTLE_MILLISECONDS)
            picture = subject.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
            picture.save(str(options.folder / f"{name}.png"))
        shut_down_workers()


if __name__ == "__main__":
    main()
