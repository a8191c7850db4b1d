from threading import Event

import pytest
from PySide6.QtWidgets import QMessageBox

from narm_core.project.reading import read_project
from narm_core.settings import Settings
from narm_ui.frame import project_file
from narm_ui.preferences import read_preferences
from tests.ui.driving import answer, choose_file, find_rules, open_table, shown, start_searching

ENDLESS = Settings("scripted", parameters={"endless": True})


def save(qtbot, window, path):
    window.commands.save.trigger()
    choose_file(qtbot, window, path)
    qtbot.waitUntil(lambda: window.project.path is not None)
    return window.project.path


def test_saved_work_opens_in_another_window_without_its_source(
    qtbot, working, make_window, small_csv, tmp_path
):
    rules = find_rules(qtbot, working).result.rules
    assert working.isWindowModified()
    path = save(qtbot, working, tmp_path / "lesson")
    assert path.name == "lesson.narm"
    assert not working.isWindowModified()
    assert read_preferences().recent_files == (str(path), str(small_csv))
    small_csv.unlink()
    other = make_window()
    assert open_table(qtbot, other, path).shown_run.result.rules == rules
    assert other.pages.is_showing("rules")
    assert "lesson.narm" in other.windowTitle()
    assert not other.isWindowModified()


def test_a_table_that_was_only_opened_closes_without_a_question(qtbot, main_window, small_csv):
    open_table(qtbot, main_window, small_csv)
    assert main_window.close()


@pytest.mark.parametrize(("label", "stays"), [("Cancel", True), ("Don't save", False)])
def test_closing_with_unsaved_work_asks(qtbot, working, label, stays):
    assert not working.close()
    answer(qtbot, working, label)
    qtbot.wait(20)
    assert working.isVisible() == stays


def test_closing_during_a_run_can_save_the_rules_so_far(qtbot, working, tmp_path):
    working.workspace.set_settings(ENDLESS)
    start_searching(qtbot, working)
    working.close()
    assert "A search is running" in answer(qtbot, working, "Save")
    choose_file(qtbot, working, tmp_path / "cut short.narm")
    qtbot.waitUntil(lambda: not working.isVisible())
    (run,) = read_project(tmp_path / "cut short.narm").studies[0].runs
    assert run.result.stopped
    assert len(run.result.rules) == 1


def test_a_failed_save_keeps_the_window_and_its_work(qtbot, working, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    save(qtbot, working, folder / "work.narm").unlink()
    folder.rmdir()
    working.workspace.set_settings(Settings("scripted", seed=1))
    working.close()
    answer(qtbot, working, "Save")
    assert "Could not write" in shown(qtbot, working).text()
    assert working.isVisible()
    assert working.isWindowModified()


def test_an_edit_during_a_save_is_still_unsaved_and_saves_keep_their_order(
    qtbot, working, tmp_path, monkeypatch
):
    path = save(qtbot, working, tmp_path / "work.narm")
    may_write, write = Event(), project_file.write_project
    monkeypatch.setattr(
        project_file, "write_project", lambda *what: (may_write.wait(), write(*what))
    )
    modified_after_first = []
    working.project.save(lambda: modified_after_first.append(working.project.modified))
    working.workspace.set_settings(Settings("scripted", seed=2))
    working.project.save()
    may_write.set()
    qtbot.waitUntil(lambda: not working.project.may_lose_work)
    assert modified_after_first == [True]
    assert read_project(path).studies[0].settings.seed == 2


def test_what_another_copy_saved_is_not_overwritten_in_silence(qtbot, working, tmp_path):
    path = save(qtbot, working, tmp_path / "work.narm")
    path.write_bytes(b"theirs")
    working.commands.save.trigger()
    assert "changed by another program" in answer(qtbot, working, "Cancel")
    assert path.read_bytes() == b"theirs"


def test_a_damaged_project_leaves_the_open_work_alone(qtbot, working, tmp_path):
    study = working.workspace.study
    (tmp_path / "bad.narm").write_bytes(b"not a zip")
    working.open_path(tmp_path / "bad.narm")
    answer(qtbot, working, "Don't save")
    assert "damaged" in shown(qtbot, working).text()
    assert working.workspace.studies == (study,)
    assert working.project.path is None
    assert working.project.modified


def test_a_new_project_returns_to_the_first_screen(qtbot, working):
    working.commands.new.trigger()
    answer(qtbot, working, "Don't save")
    assert working.start_page.isVisible()
    assert not working.isWindowModified()
    assert not any(box.isVisible() for box in working.findChildren(QMessageBox))
