import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from docx import Document
from PySide6.QtGui import QGuiApplication

from benchmarks.questions import patients
from narm_core.mining import mine_table
from narm_core.project.study import Study
from narm_core.reading.frames import from_frame
from narm_core.results import Result, Run
from narm_core.table.dataset import Dataset
from narm_core.table.table import Table
from narm_core.templates.items import scheme_arguments
from narm_ui.rules.answer.question import QuestionDialog
from narm_ui.rules.answer.using import UseDialog
from narm_ui.rules.inspector.picker import ColumnPicker
from narm_ui.rules.trial.dialog import TrialDialog
from tests.ui.driving import PATIENCE, shown
from tests.ui.rules.driving import export_to


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = patients(random, 900)[["age", "glasses", "weight"]]
    bp = 100 + frame.age / 2 + 15 * (frame.weight > 85) + random.normal(0, 6, 900)
    return frame.assign(bp=bp.round(), again=(bp + random.normal(0, 2, 900)).round())


@pytest.fixture
def ask(qtbot, empty_page, workspace, frame):
    """Asks as a user does, and gives the page once its figures are there."""
    workspace.add(Study(Dataset("clinic", from_frame(frame))))

    def run():
        study = workspace.study
        result = mine_table(study.dataset.table, study.scheme, study.settings)
        workspace.add_run(study, Run(study.dataset, study.scheme, result))

    def ask(prepare=lambda dialog: None):
        empty_page.answer.ask_button.click()
        dialog = shown(qtbot, empty_page, QuestionDialog)
        choose(dialog.column, "bp")
        prepare(dialog)
        dialog.find_button.click()
        settle(qtbot, empty_page)
        return empty_page

    workspace.run_requested.connect(run)
    return ask


def choose(box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())


def settle(qtbot, page):
    qtbot.wait(20)
    qtbot.waitUntil(lambda: not page.browser.figures.busy, timeout=PATIENCE)


def cells(page, name):
    model = page.pane.list.model()
    return [model.index(row, model.column_of[name]).data() for row in range(model.rowCount())]


def test_a_give_away_is_left_out_with_one_click(qtbot, ask):
    page = ask()
    assert page.answer.question.text() == "What goes with bp?"
    assert "again all but gives bp away" in page.answer.giveaway.message.text()
    page.answer.leave_out.click()
    settle(qtbot, page)
    assert not page.answer.giveaway.isVisible()
    assert [chart.title for chart in page.answer.charts.charts[:2]] == ["1. age", "2. weight"]
    assert "in new rows" in page.answer.lead.text()
    assert set(cells(page, "then")) <= {"higher", "lower"}
    assert "the higher bp" in page.inspector.summary.toPlainText()


def test_a_limit_must_be_a_number(ask, workspace):
    def prepare(dialog):
        choose(dialog.which, "At or above a limit")
        for text, is_sound in (("", False), ("high", False), ("140", True)):
            dialog.limit.setText(text)
            assert dialog.find_button.isEnabled() == is_sound

    page = ask(prepare)
    study = workspace.study
    assert scheme_arguments(study.dataset.table, study.scheme) == ["--then", "bp>=140"]
    assert all(text.startswith("× ") for text in cells(page, "size"))


def test_adjusting_adds_a_column_and_shows_the_strata(qtbot, ask):
    def add(columns, name):
        columns.add.click()
        picker = columns.findChild(ColumnPicker)
        picker.search.setText(name)
        picker.search.returnPressed.emit()

    page = ask(lambda dialog: (add(dialog.adjust, "age"), add(dialog.left_out, "again")))
    rules = page.pane.list
    assert not rules.isColumnHidden(rules.model().column_of["adjusted"])
    assert all("weight" in text for text in cells(page, "if"))
    strata = page.inspector.strata
    page.inspector.tabs.setCurrentWidget(strata)
    qtbot.waitUntil(lambda: strata.model.rowCount() > 0)
    assert strata.column.currentText() == "age"
    inside = sum(int(strata.model.item(row, 1).text()) for row in range(strata.model.rowCount()))
    assert inside == page.browser.rule.counts.antecedent


def test_the_list_sorts_by_the_difference_of_means(qtbot, ask):
    page = ask()
    page.pane.list.sort_by("size")
    sizes = [page.browser.figures.answer.effect(r).size().value for r in page.browser.listed]
    assert len(sizes) > 2
    assert sizes == sorted(sizes, reverse=True)


def test_the_rules_rank_rows_whose_outcome_is_not_known(qtbot, ask, frame, tmp_path):
    page = ask()
    page.answer.use_button.click()
    dialog = shown(qtbot, page, UseDialog)
    qtbot.waitUntil(dialog.export.isEnabled)
    assert dialog.surprises.model().rowCount() == 100
    dialog.add(Dataset("new", from_frame(frame.drop(columns="bp")[:50])))
    qtbot.waitUntil(dialog.export.isEnabled)
    expected = dialog.expected.model().table.column("Expected bp").values
    assert len(expected) == 50
    assert (np.diff(expected) <= 0).all()
    assert not dialog.tabs.isTabEnabled(1)


def test_an_expected_rate_is_a_percentage_and_each_tab_names_its_own_rows_rules(qtbot, ask):
    def past_a_limit(dialog):
        choose(dialog.which, "At or above a limit")
        dialog.limit.setText("140")

    page = ask(past_a_limit)
    page.answer.use_button.click()
    dialog = shown(qtbot, page, UseDialog)
    qtbot.waitUntil(dialog.export.isEnabled)
    assert dialog.expected.model().index(0, 3).data().endswith("%")
    for tab, grid in enumerate((dialog.expected, dialog.surprises)):
        dialog.tabs.setCurrentIndex(tab)
        named = re.findall(r"(\d+)\.\s", dialog.met.toPlainText())
        assert ", ".join(named) == grid.cells.table.column("Rules met").cell(0)


def test_rows_without_the_outcome_are_not_held_against_each_rule(ask, workspace, frame):
    gappy = frame.assign(bp=frame.bp.where(frame.index % 3 > 0))
    workspace.add(Study(Dataset("gappy", from_frame(gappy))))
    page = ask()
    model = page.pane.list.model()
    assert model.index(0, model.column_of["verdict"]).data().startswith("Supported")
    assert "not counted" not in model.index(0, model.column_of["verdict"]).data()
    assert "not counted, because bp is missing" in page.inspector.summary.toPlainText()


def test_a_trial_on_rows_without_the_outcome_points_to_using_the_rules(qtbot, ask, frame):
    page = ask()
    page.trial_button.click()
    dialog = shown(qtbot, page, TrialDialog)
    dialog.opener.opened.emit(Dataset("new", from_frame(frame.drop(columns="bp"))))
    qtbot.waitUntil(lambda: "press Use the rules" in dialog.summary.toPlainText())


def test_unfolding_changes_neither_the_report_nor_the_copied_table(qtbot, page, tmp_path):
    found = []
    for name in ("folded.docx", "unfolded.docx"):
        page.export_menu.actions()[1].trigger()
        export_to(qtbot, page, tmp_path / name)
        tables = Document(tmp_path / name).tables
        listing = next(table for table in tables if table.cell(0, 1).text == "If")
        with qtbot.waitSignal(page.browser.workspace.announced):
            page.copy_table.trigger()
        copied = QGuiApplication.clipboard().mimeData()
        assert "<table" in copied.html()
        found.append(([cell.text for cell in listing.column_cells(1)], copied.text()))
        page.pane.view_menu.unfold.trigger()
        assert (len(page.browser.listed) > len(page.browser.ranked)) == (name == "folded.docx")
    assert found[0] == found[1]
    assert len(found[0][0]) == len(found[0][1].splitlines()) == len(page.browser.ranked) + 1


def test_a_survey_is_asked_about_by_its_labels_and_its_order(qtbot, empty_page, workspace, frame):
    levels = ["never", "seldom", "often", "always"]
    table = from_frame(frame[["age"]].assign(q1=pd.qcut(frame.bp, 4, levels)))
    titled = Table(tuple(replace(c, title=f"About {c.name}") for c in table.columns))
    workspace.add(Study(Dataset("survey", titled)))
    empty_page.answer.ask_button.click()
    dialog = shown(qtbot, empty_page, QuestionDialog)
    choose(dialog.column, "q1 (About q1)")
    choose(dialog.which, "q1 ≥ often")
    dialog.find_button.click()
    study = workspace.study
    result = mine_table(study.dataset.table, study.scheme, study.settings)
    workspace.add_run(study, Run(study.dataset, study.scheme, result))
    settle(qtbot, empty_page)
    assert {rule.consequent[0][0].labels for rule in result.rules} == {("often", "always")}
    assert empty_page.answer.charts.charts[0].title == "1. age (About age)"


def test_finding_nothing_has_a_report_too(qtbot, empty_page, workspace, frame, tmp_path):
    workspace.add(Study(dataset := Dataset("clinic", from_frame(frame))))
    result = Result(workspace.study.settings, (), notes=("Nothing stands out.",))
    workspace.add_run(workspace.study, Run(dataset, workspace.study.scheme, result))
    assert empty_page.export_button.isEnabled()
    empty_page.export_rules()
    export_to(qtbot, empty_page, tmp_path / "report.html")
    assert "Nothing stands out." in (tmp_path / "report.html").read_text("utf-8")
