"""The project owns the work: no page keeps, loses or mixes up any of it."""

from functools import partial
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from narm_core.errors import InputError
from narm_core.project.reading import read_project
from narm_core.selection.query import RangeFilter
from narm_core.table.options import RowFilter
from narm_core.table.recipe.editing import with_filter, with_left_out, with_name
from narm_ui.worker import Worker
from tests.ui.driving import (
    PATIENCE,
    answer,
    choose_file,
    find_rules,
    open_table,
    shown,
    start_searching,
)
from tests.ui.frame.test_saving import ENDLESS, save


def activate(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is window)


def edit(qtbot, window, change, **arguments):
    with qtbot.waitSignal(window.workspace.edited):
        window.workspace.editor.apply(partial(change, **arguments))


@pytest.fixture
def slow_rename(working):
    """An edit that is under way until the event is set."""
    release = Event()
    working.workspace.editor.apply(lambda d: release.wait(10) and with_name(d, "y", "late"))
    yield release
    release.set()


@pytest.fixture
def rules_page(qtbot, working):
    find_rules(qtbot, working)
    activate(qtbot, working)
    page = working.show_page("rules")
    page.tabs.setCurrentWidget(page.inspector)
    return page


def start_comparing(window, seeds=2):
    page = window.show_page("compare")
    choices = page.setup.algorithms
    for row in range(choices.count()):
        is_scripted = choices.item(row).text() == "Scripted"
        choices.item(row).setCheckState(Qt.Checked if is_scripted else Qt.Unchecked)
    page.setup.seeds.setValue(seeds)
    page.start_button.click()
    return page


def compare(qtbot, window):
    with qtbot.waitSignal(window.workspace.comparisons_changed, timeout=PATIENCE):
        return start_comparing(window)


def test_a_run_waits_for_the_edit_before_it(qtbot, working, slow_rename):
    with qtbot.waitSignal(working.runner.ended, timeout=PATIENCE):
        working.workspace.run_requested.emit()
        assert not working.runner.busy
        slow_rename.set()
    assert "late" in working.runner.study.dataset.table.by_name


def test_saving_and_quitting_wait_for_the_edit_before_them(qtbot, working, slow_rename, tmp_path):
    assert not working.close()
    slow_rename.set()
    answer(qtbot, working, "Save")
    choose_file(qtbot, working, tmp_path / "work.narm")
    qtbot.waitUntil(lambda: not working.isVisible())
    assert "late" in read_project(tmp_path / "work.narm").studies[0].dataset.table.by_name


def test_a_name_that_is_still_being_typed_counts_for_the_run(qtbot, working):
    activate(qtbot, working)
    field = working.show_page("data").inspector.name
    working.show_page("data").select("y")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "typed")
    with qtbot.waitSignal(working.runner.ended, timeout=PATIENCE):
        working.commands.find_rules.trigger()
    assert "typed" in working.runner.study.dataset.table.by_name


def test_a_run_does_not_start_after_an_edit_that_was_refused(qtbot, working):
    working.workspace.editor.apply(partial(with_name, name="y", new_name="x"))
    working.commands.find_rules.trigger()
    assert "already called" in answer(qtbot, working, "OK")
    assert working.runner.study is None


def test_undo_and_redo_reach_every_page_and_the_saved_state(qtbot, working, rules_page, tmp_path):
    save(qtbot, working, tmp_path / "work.narm")
    rules_page.details_button.click()
    rules_page.pane.list.toggle_star()
    rules_page.pane.list.sort_by("lift")
    edit(qtbot, working, with_name, name="x", new_name="width")
    assert rules_page.browser.mark.starred
    assert "width" in rules_page.inspector.summary.toPlainText()
    assert not rules_page.banner.isVisible()
    activate(qtbot, working)
    rules_page.inspector.note.setFocus()
    for title in ("the change to the table", "the change to the list", "the star"):
        assert working.isWindowModified()
        assert working.commands.undo.text() == f"&Undo {title}"
        QTest.keyClick(rules_page.inspector.note, Qt.Key_Z, Qt.ControlModifier)
    assert (rules_page.browser.mark.starred, rules_page.browser.query.sort) == (False, None)
    assert not working.isWindowModified()
    working.commands.redo.trigger()
    assert rules_page.inspector.star.isChecked()


def test_the_filters_and_the_order_are_saved(qtbot, working, rules_page, make_window, tmp_path):
    rules_page.browser.filter(search="kind", ranges=(RangeFilter("confidence", 0.57, None),))
    rules_page.pane.list.sort_by("lift")
    other = make_window()
    open_table(qtbot, other, save(qtbot, working, tmp_path / "work.narm"))
    pane = other.show_page("rules").pane
    assert other.show_page("rules").browser.query == rules_page.browser.query
    assert (pane.search.text(), pane.filters.clauses[0].low.text()) == ("kind", "57")
    assert pane.filters.isVisibleTo(pane)
    assert not other.isWindowModified()


@pytest.mark.parametrize("doing", ["note", "rule"])
def test_a_run_that_ends_leaves_work_in_progress_alone(qtbot, working, rules_page, doing):
    first, inspector = working.workspace.study.shown_run, rules_page.inspector
    working.workspace.set_settings(ENDLESS)
    start_searching(qtbot, working)
    working.show_page("rules")
    if doing == "note":
        inspector.note.setFocus()
        QTest.keyClicks(inspector.note, "ask ")
    else:
        rules_page.new_rule.trigger()
    draft = inspector.draft
    with qtbot.waitSignal(working.runner.ended):
        working.commands.stop.trigger()
    assert (working.workspace.study.shown_run, inspector.draft) == (first, draft)
    if doing == "note":
        QTest.keyClicks(inspector.note, "Kim")
        assert [mark.note for mark in working.workspace.study.marks.values()] == ["ask Kim"]
    rules_page.banner.button.click()
    assert rules_page.browser.run is working.workspace.study.runs[1]
    assert not rules_page.banner.isVisible()


def test_exported_rows_hold_nothing_that_was_left_out_since(qtbot, working, rules_page, tmp_path):
    edit(qtbot, working, with_left_out, names=["y"])
    edit(qtbot, working, with_filter, row_filter=RowFilter("x", low=17.0))
    assert "earlier state" in rules_page.banner.message.text()
    rules_page.details_button.click()
    rows = rules_page.inspector.rows
    rules_page.inspector.tabs.setCurrentWidget(rows)
    rows.export.click()
    choose_file(qtbot, working, tmp_path / "rows.csv")
    qtbot.waitUntil((tmp_path / "rows.csv").exists)
    assert (tmp_path / "rows.csv").read_text("utf-8-sig").split() == [
        "x,kind",
        "17,low",
        "18,low",
        "19,low",
    ]
    edit(qtbot, working, with_left_out, names=["kind"])
    rows.export.click()
    assert 'no column "kind"' in shown(qtbot, working).text()


def test_a_comparison_is_work_that_is_saved_and_left_behind(qtbot, main_window, small_csv):
    window, path = main_window, small_csv.with_name("work.narm")
    open_table(qtbot, window, small_csv)
    page = compare(qtbot, window)
    window.commands.new.trigger()
    answer(qtbot, window, "Save")
    with qtbot.waitSignal(window.workspace.replaced):
        choose_file(qtbot, window, path)
    open_table(qtbot, window, small_csv)
    window.show_page("compare")
    assert not page.results.isVisible()
    assert len(window.workspace.studies) == 1
    open_table(qtbot, window, path)
    window.show_page("compare")
    page.results.show_rules.click()
    assert [len(study.runs) for study in window.workspace.studies] == [1]


def test_quitting_during_a_comparison_asks_and_can_keep_its_runs(qtbot, main_window, small_csv):
    window, path = main_window, small_csv.with_name("work.narm")
    open_table(qtbot, window, small_csv)
    page = start_comparing(window, seeds=100)
    assert not window.close()
    qtbot.waitUntil(page.results.isVisible, timeout=PATIENCE)
    assert "A search is running" in answer(qtbot, window, "Save")
    choose_file(qtbot, window, path)
    qtbot.waitUntil(lambda: not window.isVisible())
    assert read_project(path).shown_comparison.trials


def test_a_name_with_a_dot_gets_its_ending_and_one_without_still_opens(
    qtbot, working, make_window, tmp_path
):
    path = save(qtbot, working, tmp_path / "thesis v1.2")
    assert path.name == "thesis v1.2.narm"
    other = make_window()
    study = open_table(qtbot, other, path.replace(tmp_path / "thesis v1.2"))
    assert study.settings.algorithm == "scripted"


def test_an_added_ending_replaces_no_file_unasked(qtbot, working, tmp_path):
    (taken := tmp_path / "thesis v1.2.narm").write_text("earlier")
    working.commands.save.trigger()
    choose_file(qtbot, working, tmp_path / "thesis v1.2")
    assert "already exists" in answer(qtbot, working, "Cancel")
    assert taken.read_text() == "earlier"


def test_a_failure_that_nobody_listens_for_is_still_shown(qtbot, main_window):
    def refuse(_):
        raise InputError("Not like that.")

    Worker(main_window.workspace).start(refuse)
    assert shown(qtbot, main_window).text() == "Not like that."


def test_saving_asks_once_whether_to_keep_what_is_left_out(qtbot, working, make_window, tmp_path):
    edit(qtbot, working, with_left_out, names=["y"])
    working.commands.save.trigger()
    assert 'Columns: "y"' in answer(qtbot, working, "Keep them")
    choose_file(qtbot, working, path := tmp_path / "work.narm")
    qtbot.waitUntil(lambda: not working.project.may_lose_work)
    other = make_window()
    assert "y" in open_table(qtbot, other, path).dataset.source.by_name
    edit(qtbot, other, with_filter, row_filter=RowFilter("x", low=17.0))
    other.commands.save.trigger()
    qtbot.waitUntil(lambda: not other.project.may_lose_work)


def test_what_is_left_out_can_be_removed_on_saving_and_that_undone(qtbot, working, tmp_path):
    path = save(qtbot, working, tmp_path / "work.narm")
    edit(qtbot, working, with_filter, row_filter=RowFilter("x", low=17.0))
    working.commands.save.trigger()
    assert "17 rows that the filters hide" in answer(qtbot, working, "Remove them")
    qtbot.waitUntil(lambda: not working.project.may_lose_work)
    assert read_project(path).studies[0].dataset.source.rows == 23
    working.commands.undo.trigger()
    assert working.workspace.study.dataset.source.rows == 40


def test_a_copy_for_sharing_leaves_the_project_and_its_file_alone(qtbot, working, tmp_path):
    path = save(qtbot, working, tmp_path / "work.narm")
    edit(qtbot, working, with_left_out, names=["x"])
    working.commands.share.trigger()
    choose_file(qtbot, working, copy := tmp_path / "copy.narm")
    qtbot.waitUntil(copy.exists)
    assert list(read_project(copy).studies[0].dataset.source.by_name) == ["y", "kind"]
    assert (working.project.path, working.project.modified) == (path, True)
