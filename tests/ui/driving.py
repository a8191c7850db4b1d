"""Helpers for tests that drive the whole window."""

import time

from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from narm_core.algorithms.declaration import Algorithm, Parameter
from narm_core.algorithms.job import Step
from narm_core.conditions import Interval, Item
from narm_core.results import CurvePoint
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Evidence, Rule
from tests.ui.controls import settle

PATIENCE = 180_000
"""Milliseconds; enough for kernels that are not cached yet."""
CSV = "x,y,kind\n" + "".join(f"{n},{n % 7},{'low' if n < 20 else 'high'}\n" for n in range(40))


def _search(job):
    sides = ((Interval("x", None, 19.0),),), ((Item("kind", "low"),),)
    evidence = Evidence("supported", "", 1e-9, 0.8, 1.0)
    rule = Rule(*sides, count_rule(job.table, *sides), 1.0, evidence=evidence)
    tried = 0
    while True:
        tried += 10
        last = job.stop.requested or not job.whole("endless")
        point = CurvePoint(tried, 1.0, 0.5, {"Alive": 3.0})
        listing = () if job.min_support > 0.5 else (rule,)
        yield Step(1.0 if last else 0.5, tried, listing=listing, curve=(point,), notes=("A note.",))
        if last:
            return
        time.sleep(0.01)


SCRIPTED = Algorithm(
    name="scripted",
    title="Scripted",
    group="baseline",
    advice="Finds one known rule in CSV, with no kernel.",
    citation="None.",
    search=_search,
    parameters=(Parameter("endless", "Endless", "Whether it runs until it is stopped.", False),),
)


def shown(qtbot, parent, kind=QMessageBox):
    """The one dialog of that kind, once it is on screen."""

    def visible():
        return [dialog for dialog in parent.findChildren(kind) if dialog.isVisible()]

    qtbot.waitUntil(lambda: bool(visible()), timeout=PATIENCE // 20)
    (dialog,) = visible()
    return dialog


def answer(qtbot, parent, label):
    """Press a button of the message on screen, and give the message."""
    box = shown(qtbot, parent)
    text = box.text()
    next(button for button in box.buttons() if button.text().replace("&", "") == label).click()
    return text


def choose_file(qtbot, parent, path):
    dialog = shown(qtbot, parent, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def open_table(qtbot, window, path):
    with qtbot.waitSignal(window.workspace.studies_changed, timeout=PATIENCE):
        window.open_path(path)
    return window.workspace.study


def find_rules(qtbot, window):
    with qtbot.waitSignal(window.runner.ended, timeout=PATIENCE):
        window.workspace.run_requested.emit()
    return window.workspace.study.shown_run


def choose(box, text):
    box.setCurrentIndex(box.findText(text))
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())
    settle(box.window(), 30)


def find_answer(qtbot, window):
    """Press the Ask page's button, and give the Findings page once all of it is there."""
    settle(window, 30)
    with qtbot.waitSignal(window.runner.ended, timeout=PATIENCE):
        window.pages.page("ask").go.click()
    settle(window, 30)
    assert window.pages.is_showing("rules")
    return window.pages.currentWidget()


def start_searching(qtbot, window):
    """Returns once a run is under way and has found a rule."""
    window.workspace.run_requested.emit()
    runner = window.runner
    qtbot.waitUntil(lambda: bool(runner.progress and runner.progress.rules), timeout=PATIENCE)
