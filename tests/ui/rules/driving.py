"""Doing on the Rules page what a user does."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from narm_core.rules.rule import Rule
from narm_ui.rules.inspector.picker import ColumnPicker
from tests.support import naive_counts
from tests.ui.driving import choose_file, shown

LEFT = Qt.MouseButton.LeftButton


def column_of(page, field):
    return page.pane.list.model().column_of[field]


def cell(page, row, field, role=Qt.ItemDataRole.DisplayRole):
    return page.pane.list.model().index(row, column_of(page, field)).data(role)


def click_cell(page, row, field="if"):
    view = page.pane.list
    index = view.model().index(row, column_of(page, field))
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())


def click_heading(page, field):
    header, column = page.pane.list.horizontalHeader(), column_of(page, field)
    point = header.rect().center()
    point.setX(header.sectionViewportPosition(column) + header.sectionSize(column) // 2)
    QTest.mouseClick(header.viewport(), LEFT, pos=point)


def click_plot(plot, x, y):
    plot.grab()
    point = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    QTest.mouseClick(plot.viewport(), LEFT, pos=point)


def pick(choice, data):
    assert choice.findData(data) >= 0
    choice.setCurrentIndex(choice.findData(data))
    choice.activated.emit(choice.currentIndex())


def type_bound(edit, text):
    edit.setFocus()
    edit.selectAll()
    QTest.keyClick(edit, Qt.Key.Key_Delete)
    QTest.keyClicks(edit, text)
    QTest.keyClick(edit, Qt.Key.Key_Return)


def add_condition(qtbot, page, place, typed):
    page.inspector.conditions.add_buttons[place].click()
    picker = shown(qtbot, page, ColumnPicker)
    QTest.keyClicks(picker.search, typed)
    QTest.keyClick(picker.search, Qt.Key.Key_Return)


def export_to(qtbot, page, path):
    """Answer the file dialog, and give what the status bar says at the end."""
    announced = page.browser.workspace.announced
    with qtbot.waitSignal(announced, check_params_cb=lambda text: "Writing" not in text) as end:
        choose_file(qtbot, page, path)
    return end.args[0]


def assert_counts_are_a_recount(page):
    draft = page.inspector.draft
    expected = naive_counts(draft.table, Rule(*draft.key, draft.counts))
    assert tuple(draft.counts) == expected
    sentence = page.inspector.summary.toPlainText()
    assert f"({expected[3]} of {expected[1]})" in sentence
