"""Whole jobs with a known truth, from a dropped file to a saved report, with the clicks counted."""

from unicodedata import normalize

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from tests.support import shared
from tests.ui.driving import PATIENCE, choose, choose_file, shown
from tests.ui.tour import wait


class User:
    def __init__(self, qtbot, window, path):
        self.qtbot, self.window, self.clicks = qtbot, window, 1
        window.resize(1366, 740)
        window.activateWindow()
        window.open_path(path)
        wait(window)
        self.page = window.pages.page("ask")

    def click(self, widget, at=None):
        at = at or QPoint(10, widget.height() // 2)
        assert widget.visibleRegion().contains(at) and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at)
        self.clicks += 1
        wait(self.window)

    def pick(self, view, text):
        model = view.model()
        (index,) = model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, text)
        view.setFocus()
        view.scrollTo(index)
        self.click(view.viewport(), QPoint(10, view.visualRect(index).center().y()))

    def choose(self, box, text):
        choose(box, text)
        self.clicks += 2

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        wait(self.window)

    def report(self, path):
        """The words of its first page."""
        self.click(self.window.pages.currentWidget().export_button)
        assert shown(self.qtbot, self.window, QFileDialog).selectedNameFilter().endswith(".pdf)")
        choose_file(self.qtbot, self.window, path)
        self.clicks += 1
        self.qtbot.waitUntil(path.exists, timeout=PATIENCE)
        return " ".join(normalize("NFKC", PdfReader(path).pages[0].extract_text()).split())


def moulding(user):
    page = user.page
    user.pick(page.questions, "How do I reach a target?")
    user.pick(page.target.columns.list, "strength")
    user.type("45")
    user.pick(page.target.columns.list, "defect")
    for name in ("humidity", "part_weight"):
        user.pick(page.columns.list, name)
    user.click(page.go)


def sensor(user):
    user.choose(user.page.form.column, "failure")
    user.click(user.page.form.look_ahead)
    dialog = shown(user.qtbot, user.window, QDialog)
    user.qtbot.waitUntil(lambda: not dialog.busy, timeout=PATIENCE)
    with user.qtbot.waitSignal(user.window.runner.ended, timeout=PATIENCE):
        user.click(dialog.buttons.button(dialog.buttons.StandardButton.Ok))
    wait(user.window)


def sales(user):
    user.pick(user.page.questions, "Does a treatment work?")
    user.choose(user.page.form.column, "revenue")
    user.choose(user.page.form.treated, "year = 2026")
    user.click(user.page.go)


def baskets(user):
    user.click(user.page.go)


def textbook(user):
    window = user.window
    user.click(window.header.tabs, window.header.tabs.tabRect(4).center())
    page = window.pages.currentWidget()
    for name, percent in (("min_support", 40), ("min_confidence", 60)):
        page.setup.form.fields[name].setValue(percent)
        user.clicks += 1
    user.click(page.start_button)
    user.click(page.status.show_rules)
    assert len(window.pages.currentWidget().browser.listed) == 27


@pytest.mark.parametrize(
    ("file", "job", "truth"),
    [
        ("moulding", moulding, ["strength ≥ 45", "melt_temp in [", "hold_pressure", "cool_time"]),
        ("sensor", sensor, ["failure within", "vibration"]),
        ("sales", sales, ["region = West", "segment = Enterprise", "(24)", "(99)"]),
        ("till", baskets, ["butter", "crisps", "pasta", "parmesan", "wipes", "filters"]),
        ("five-baskets", textbook, ["beer", "diapers"]),
    ],
)
def test_a_job_takes_under_ten_clicks(qtbot, main_window, tmp_path, file, job, truth):
    user = User(qtbot, main_window, shared(f"data/jobs/{file}.csv"))
    job(user)
    said = user.report(tmp_path / "report.pdf")
    assert [words for words in truth if words not in said] == [], said
    assert user.clicks < 10
