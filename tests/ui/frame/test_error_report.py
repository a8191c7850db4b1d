import faulthandler
import logging
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from narm_core.errors import InputError
from narm_ui.frame.error_report import ErrorDialog, ErrorReporter, log_path, start_logging
from narm_ui.preferences import USER_FOLDER_VARIABLE
from narm_ui.worker import Worker
from tests.ui.driving import shown

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def held():
    """The files that faulthandler keeps open."""
    streams = []
    yield streams
    for stream in streams:
        stream.close()


@pytest.fixture
def reporting(working, monkeypatch, held):
    for owner, name in ((sys, "excepthook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(faulthandler, "enable", held.append)
    before = set(logging.getLogger().handlers)
    start_logging()
    (handler,) = set(logging.getLogger().handlers) - before
    ErrorReporter(working, working.recovery.copy_now).install()
    yield working
    logging.getLogger().removeHandler(handler)
    handler.close()


def fail(*_):
    raise ZeroDivisionError("<b>boom</b>")


@pytest.mark.parametrize(
    "provoke",
    [
        lambda window: QTimer.singleShot(0, fail),
        lambda window: Worker(window).start(fail),
        lambda window: threading.Thread(target=fail).start(),
    ],
    ids=["slot", "worker", "thread"],
)
def test_an_unexpected_error_is_shown_and_logged_and_work_is_copied(
    qtbot, reporting, user_folder, provoke
):
    provoke(reporting)
    shown(qtbot, reporting, ErrorDialog).copy_button.click()
    assert "ZeroDivisionError: <b>boom</b>" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in log_path().read_text("utf-8")
    qtbot.waitUntil(lambda: any(user_folder.glob("recovery/*/work.narm")), timeout=1500)
    assert reporting.workspace.current is not None


def test_a_repeating_error_gives_one_dialog(qtbot, reporting):
    for _ in range(5):
        QTimer.singleShot(0, fail)
    qtbot.waitUntil(lambda: log_path().read_text("utf-8").count("Traceback") == 5)
    assert len(reporting.findChildren(ErrorDialog)) == 1


def test_bad_input_is_told_in_its_own_words(qtbot, reporting):
    sys.excepthook(InputError, InputError("No such column."), None)
    assert shown(qtbot, reporting).text() == "No such column."


def test_a_folder_that_cannot_be_written_means_no_log(small_csv, monkeypatch):
    monkeypatch.setenv(USER_FOLDER_VARIABLE, str(small_csv / "inside a file"))
    before = list(logging.getLogger().handlers)
    start_logging()
    assert logging.getLogger().handlers == before


def test_the_log_rotates_while_it_is_held_open_and_a_crash_lands_in_the_new_one(reporting, held):
    for letter in "ab":
        logging.getLogger().warning(letter * 600_000)
    print("crash", file=held[0], flush=True)
    assert log_path().read_text("utf-8").endswith("b\ncrash\n")
    assert log_path().stat().st_size < 700_000
    assert log_path().with_suffix(".log.1").read_text("utf-8").endswith("a\n")
