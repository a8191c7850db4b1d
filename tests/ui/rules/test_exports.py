import csv
import json
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog, QTableView

from narm_core.project.study import Study
from narm_core.rules.text import side_text
from narm_core.table.dataset import Dataset
from narm_core.table.table import Column, Table
from narm_ui.rules.next_file import TrialDialog
from tests.sample_run import MARKUP, make_table
from tests.support import naive_counts, table_of
from tests.ui.driving import answer, choose_file, shown
from tests.ui.rules.driving import click_heading, export_to


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def try_on(qtbot, page, workspace, table):
    open_beside(workspace, Dataset("later", table))
    page.trial_button.click()
    dialog = shown(qtbot, page, TrialDialog)
    qtbot.waitUntil(lambda: not dialog.worker.busy, timeout=60_000)
    return dialog


def open_beside(workspace, dataset):
    current = workspace.study
    workspace.add(Study(dataset))
    workspace.select(current)


def test_an_export_is_sorted_and_filtered_as_shown(qtbot, page, tmp_path):
    page.pane.filters.verdicts["chance"].click()
    click_heading(page, "support")
    listed = page.browser.listed
    page.export_rules()
    assert export_to(qtbot, page, tmp_path / "r.csv") == "Wrote 5 rules to r.csv."
    assert [row["if"] for row in read_csv(tmp_path / "r.csv")] == [
        side_text(rule.antecedent) for rule in listed
    ]
    page.export_rules()
    export_to(qtbot, page, tmp_path / "r.json")
    written = json.loads((tmp_path / "r.json").read_text("utf-8"))["rules"]
    assert [rule["counts"]["both"] for rule in written] == [rule.counts.both for rule in listed]


@pytest.mark.parametrize(("entry", "start"), [(0, b"%PDF"), (1, b"PK"), (2, b"<!"), (3, b"PK")])
def test_each_menu_entry_gives_its_format(qtbot, page, tmp_path, entry, start):
    page.export_menu.actions()[entry].trigger()
    export_to(qtbot, page, tmp_path / "report")
    (written,) = tmp_path.glob("report.*")
    assert written.read_bytes().startswith(start)


def test_no_open_table_is_overwritten(qtbot, page, workspace, run, tmp_path):
    other = tmp_path / "other.csv"
    open_beside(workspace, replace(run.dataset, path=str(other)))
    page.export_rules()
    with qtbot.waitSignal(workspace.announced, check_params_cb=lambda text: "Nothing" in text):
        other.write_text("data")
        dialog = shown(qtbot, page, QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        choose_file(qtbot, page, other)
    assert "would overwrite" in answer(qtbot, page, "OK")
    assert other.read_text() == "data"


def test_an_empty_list_is_not_exported(qtbot, empty_page):
    empty_page.export_rules()
    assert "nothing to export" in answer(qtbot, empty_page, "OK")


def test_rules_are_counted_on_another_open_table(qtbot, page, workspace, rules, tmp_path):
    table = make_table(seed=1, rows=150)
    dialog = try_on(qtbot, page, workspace, table)
    for row, rule in enumerate(rules):
        _, left, _, both, _ = naive_counts(table, rule)
        old, new = (dialog.findChild(QTableView).model().index(row, n).data() for n in (4, 5))
        assert old.endswith(f"true for {rule.counts.both} of {rule.counts.antecedent}")
        assert new.endswith(f"true for {both} of {left}")
    held = sum(rule.evidence.verdict == "held" for rule in dialog.retest.after)
    assert dialog.summary.toPlainText().count(f"(150 rows), {held} held")
    dialog.export_table.click()
    assert export_to(qtbot, page, tmp_path / "t.csv") == "Wrote 150 rows to t.csv."
    outcomes = [row["Rule 1: age ≥ 60 => kind = yes"] for row in read_csv(tmp_path / "t.csv")]
    assert outcomes.count("holds") == naive_counts(table, rules[0])[3]
    dialog.export_measures.click()
    export_to(qtbot, page, tmp_path / "m.csv")
    assert float(read_csv(tmp_path / "m.csv")[0]["support_before"]) == rules[0].counts.both / 400


def test_missing_and_retyped_columns_are_named_and_the_rest_is_tried(qtbot, page, workspace, rules):
    age, _, formula, kind, _ = make_table().columns
    retyped = Column(MARKUP, "categorical", kind.values, kind.labels)
    dialog = try_on(qtbot, page, workspace, Table((age, retyped, formula, kind)))
    text = dialog.summary.toPlainText()
    assert "5 rules could not be tried" in text
    assert f'"{MARKUP}" has no value of the kind' in text
    assert 'no column "day"' in text
    assert dialog.retest.before == [rules[0]]


def test_an_unrelated_table_is_not_tried_unasked_and_is_refused_once(qtbot, page, workspace):
    open_beside(workspace, Dataset("unrelated", table_of(u=[1.0, 2.0], v=[3.0, 5.0])))
    page.trial_button.click()
    dialog = shown(qtbot, page, TrialDialog)
    assert dialog.summary.toPlainText().startswith("Open a file with the same columns")
    dialog.tables.setCurrentIndex(1)
    dialog.tables.activated.emit(1)
    qtbot.waitUntil(lambda: "could not be tried" in dialog.summary.toPlainText())
    assert dialog.summary.toPlainText().count("The table") == 1


def test_rules_are_tried_on_a_file(qtbot, page, tmp_path):
    lines = (f"{age},{'yes' if age >= 70 else 'no'}\n" for age in range(40, 80))
    (tmp_path / "new.csv").write_text("age,kind\n" + "".join(lines))
    page.trial_button.click()
    dialog = shown(qtbot, page, TrialDialog)
    assert not dialog.export_table.isEnabled()
    choose_file(qtbot, page, tmp_path / "new.csv")
    qtbot.waitUntil(dialog.export_table.isEnabled, timeout=60_000)
    assert "confidence 50.0%" in dialog.findChild(QTableView).model().index(0, 5).data()
