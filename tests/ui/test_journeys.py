"""Whole tasks, through the real pages and the real algorithms."""

import csv
from importlib.resources import files

import pytest
from PySide6.QtCore import QPoint, Qt

from narm_core.project.reading import read_project
from narm_core.project.writing import write_project
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from tests.support import naive_counts, shared
from tests.ui.controls import settle
from tests.ui.driving import (
    PATIENCE,
    choose,
    choose_file,
    find_answer,
    find_rules,
    open_table,
    start_searching,
)

LEFT = Qt.MouseButton.LeftButton


def test_a_sample_is_asked_about_in_four_clicks(qtbot, main_window):
    with qtbot.waitSignal(main_window.workspace.studies_changed, timeout=PATIENCE):
        qtbot.mouseClick(main_window.start_page.cards["iris"], LEFT)
    settle(main_window, 30)
    choose(main_window.pages.currentWidget().form.column, "species")
    first, *_ = find_answer(qtbot, main_window).sheet.cards
    assert "species" in first.finding.sentence


def test_open_template_run_stop_sort_export(qtbot, main_window, tmp_path):
    window = main_window
    with qtbot.waitSignal(window.workspace.studies_changed, timeout=PATIENCE):
        window.commands.open.trigger()
        choose_file(qtbot, window, files("narm_resources") / "samples" / "wine.csv")

    window.commands.pages["template"].trigger()
    tree = window.pages.currentWidget().tree
    tree.setCurrentIndex(tree.model().index(0, 0))
    window.pages.currentWidget().commands.place["nowhere"].trigger()

    window.commands.pages["run"].trigger()
    page = window.pages.currentWidget()
    page.setup.chooser.setCurrentIndex(page.setup.chooser.findData("vmo"))
    page.setup.form.fields["max_numeric"].setValue(5)
    start_searching(qtbot, window)
    qtbot.waitUntil(lambda: len(window.runner.progress.rules) > 20, timeout=PATIENCE)
    with qtbot.waitSignal(window.runner.finished, timeout=PATIENCE) as finished:
        qtbot.mouseClick(page.stop_button, LEFT)
    (run,) = finished.args
    assert run.result.stopped
    left_out = run.dataset.table.columns[0].name
    assert all(c.column != left_out for rule in run.result.rules for c in rule.conditions)

    assert window.pages.currentWidget() is page
    page.status.show_rules.click()
    rules_page = window.pages.currentWidget()
    qtbot.waitUntil(lambda: len(rules_page.browser.listed) > 1, timeout=PATIENCE)
    header = rules_page.pane.list.horizontalHeader()
    column = rules_page.pane.list.model().column_of["support"]
    qtbot.mouseClick(
        header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 15, 5)
    )
    window.commands.export.trigger()
    choose_file(qtbot, window, tmp_path / "rules.csv")
    qtbot.waitUntil((tmp_path / "rules.csv").exists, timeout=PATIENCE)
    with (tmp_path / "rules.csv").open(encoding="utf-8-sig", newline="") as stream:
        supports = [float(row["support"]) for row in csv.DictReader(stream)]
    assert supports == [rule.counts.both / 178 for rule in rules_page.browser.listed]
    assert supports == sorted(supports, reverse=True)
    assert supports[0] > supports[-1]


@pytest.mark.parametrize("algorithm", ["vmo", "cvnar"])
@pytest.mark.parametrize("file", ["papers/abalone.csv", "real/titanic.csv"])
def test_the_papers_algorithms_mine_real_tables(qtbot, main_window, tmp_path, algorithm, file):
    table = open_table(qtbot, main_window, shared(f"data/{file}")).dataset.table
    target = next(column.name for column in table.columns if column.type == "categorical")
    main_window.workspace.set_scheme(explaining(target))
    main_window.workspace.set_settings(Settings(algorithm, max_numeric=2, budget=200_000))
    result = find_rules(qtbot, main_window).result
    assert main_window.pages.is_showing("rules")
    assert result.rules[0].counts == naive_counts(table, result.rules[0])
    write_project(tmp_path / "work.narm", main_window.workspace.project)
    assert read_project(tmp_path / "work.narm").studies[0].runs[0].result.rules == result.rules
