import subprocess
import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from narm_core.project.reading import read_project
from tests.ui.driving import answer, choose_file, shown

CRASH = """
import os
from PySide6.QtCore import QTimer
from narm_core.project.study import Study
from narm_core.settings import Settings
from narm_core.reading.samples import open_sample
from narm_ui.application import create_application
from narm_ui.main_window import MainWindow
from narm_ui.preferences import user_folder

application = create_application()
window = MainWindow()
window.workspace.add(Study(open_sample("planted"), settings=Settings("cvnar", seed=42)))
watch = QTimer(interval=20)
watch.timeout.connect(lambda: any(user_folder().glob("recovery/*/work.narm")) and os._exit(9))
watch.start()
application.exec()
"""


def copies(user_folder):
    return sorted(user_folder.glob("recovery/*/work.narm"))


def copied(qtbot, window, user_folder):
    window.recovery.copy_now()
    qtbot.waitUntil(lambda: bool(copies(user_folder)) and not window.recovery._writer.busy)
    return copies(user_folder)[0]


@pytest.fixture
def abandoned(qtbot, working, user_folder):
    """A copy whose owner's lock is gone."""
    content = copied(qtbot, working, user_folder).read_bytes()
    (copy := user_folder / "recovery" / "dead" / "work.narm").parent.mkdir()
    copy.write_bytes(content)
    return copy


def test_work_is_offered_back_after_a_crash(qtbot, main_window, user_folder):
    assert subprocess.run([sys.executable, "-c", CRASH], timeout=120).returncode == 9
    (old,) = copies(user_folder)
    main_window.recovery.offer()
    with qtbot.waitSignal(main_window.workspace.edited, timeout=30_000):
        answer(qtbot, main_window, "Restore")
    assert main_window.workspace.study.settings.seed == 42
    assert main_window.isWindowModified()
    assert old.exists()
    main_window.recovery.copy_now()
    qtbot.waitUntil(lambda: not old.exists())
    (new,) = copies(user_folder)
    assert read_project(new).studies[0].dataset.name == "Planted rule"


def test_the_work_of_a_running_copy_is_not_offered(qtbot, working, make_window, user_folder):
    copy = copied(qtbot, working, user_folder)
    second = make_window()
    second.recovery.offer()
    assert not second.findChildren(QMessageBox)
    assert copy.exists()


@pytest.mark.parametrize(("label", "kept"), [("Not now", True), ("Discard", False)])
def test_a_copy_goes_only_when_the_user_says_so(qtbot, abandoned, make_window, label, kept):
    window = make_window()
    window.recovery.offer()
    answer(qtbot, window, label)
    window.close()
    assert abandoned.exists() == kept


def test_a_damaged_copy_gets_a_message(qtbot, abandoned, make_window):
    abandoned.write_bytes(b"half")
    window = make_window()
    window.recovery.offer()
    answer(qtbot, window, "Restore")
    assert "damaged" in shown(qtbot, window).text()


def test_saving_removes_the_copy(qtbot, working, user_folder, tmp_path):
    copied(qtbot, working, user_folder)
    working.commands.save.trigger()
    choose_file(qtbot, working, tmp_path / "work.narm")
    qtbot.waitUntil(lambda: not any((user_folder / "recovery").iterdir()))


def test_giving_work_up_removes_the_copy(qtbot, working, user_folder):
    copied(qtbot, working, user_folder)
    working.close()
    answer(qtbot, working, "Don't save")
    qtbot.waitUntil(lambda: not any((user_folder / "recovery").iterdir()))


def test_the_user_is_told_when_no_copy_can_be_kept(working, user_folder):
    (user_folder / "recovery").write_text("in the way")
    working.recovery.copy_now()
    assert "No recovery copy" in working.statusBar().currentMessage()
