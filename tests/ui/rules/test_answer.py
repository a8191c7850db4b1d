import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from docx import Document
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTabBar,
    QTableView,
)

from benchmarks.questions import patients
from narm_core.conditions.parsing import parse_condition
from narm_core.mining import mine_table
from narm_core.project.reading import read_project
from narm_core.project.study import Study
from narm_core.project.writing import write_project
from narm_core.reading.frames import from_frame
from narm_core.reading.samples import open_sample
from narm_core.results import Result, Run
from narm_core.rules.matching import count_rule
from narm_core.rules.rule import Rule
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.table.recipe.editing import with_name
from narm_core.table.table import Table
from narm_core.templates.items import scheme_arguments
from narm_core.templates.scheme import Scheme
from narm_ui.preferences import remember_opened
from narm_ui.rules.findings.card import FindingCard
from narm_ui.rules.next_file import TrialDialog
from narm_ui.rules.page import RulesPage
from narm_ui.rules.using import UseDialog
from tests.ui.controls import reachable, settle
from tests.ui.driving import PATIENCE, choose, choose_file, find_answer, shown
from tests.ui.rules.driving import export_to


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = patients(random, 900)[["age", "glasses", "weight"]]
    bp = 100 + frame.age / 2 + 15 * (frame.weight > 85) + random.normal(0, 6, 900)
    return frame.assign(bp=bp.round(), again=(bp + random.normal(0, 2, 900)).round())


@pytest.fixture
def ask(qtbot, main_window, frame):
    """Asks as a user does, and gives the page once its figures are there."""
    main_window.workspace.add(Study(Dataset("clinic", from_frame(frame))))

    def ask(prepare=lambda asking: None, column="bp"):
        asking = main_window.show_page("ask")
        settle(main_window, 30)
        choose(asking.form.column, column)
        prepare(asking)
        return find_answer(qtbot, main_window)

    return ask


def opened(page):
    page.window().resize(1366, 740)
    page.table_button.click()
    page.details_button.click()
    settle(page, 30)
    return page


def cells(page, name):
    model = page.pane.list.model()
    return [model.index(row, model.column_of[name]).data() for row in range(model.rowCount())]


def test_a_give_away_is_left_out_with_one_click(qtbot, ask, main_window):
    sheet = ask().sheet
    assert sheet.question.text() == "What goes with bp?"
    assert "again all but gives bp away" in sheet.giveaway.message.text()
    with qtbot.waitSignal(main_window.runner.ended, timeout=PATIENCE):
        sheet.leave_out.click()
    settle(main_window, 30)
    assert not sheet.giveaway.isVisible()
    assert sheet.answer.text().endswith("It goes most clearly with age and weight.")
    sheet.background.button.click()
    assert "in new rows" in sheet.background.content.findChildren(QLabel)[1].text()
    assert "Gradual" in sheet.cards[0].tags.text()
    assert "the higher bp" in sheet.cards[0].finding.sentence


def test_the_first_screen_of_an_answer_has_at_most_20_controls(ask, main_window):
    main_window.resize(1366, 740)
    page = ask()
    kinds = QAbstractButton, QComboBox, QLineEdit, QAbstractSlider, FindingCard
    seen = [w for w in reachable(main_window) if not w.visibleRegion().isEmpty()]
    controls = sum(w.count() if isinstance(w, QTabBar) else isinstance(w, kinds) for w in seen)
    assert 10 < controls <= 20
    words = " ".join(w.text() for w in seen if isinstance(w, QLabel))
    assert not re.search(r"\b(If|Then|p-value|[Cc]onfidence|ratio|[Ss]upport)\b", words)
    assert all(card.picture.picture is not None for card in page.sheet.cards)


def test_the_keyboard_opens_a_finding_and_the_page_remembers_what_is_open(qtbot, ask, main_window):
    main_window.resize(1366, 740)
    page = ask()
    first, second = page.sheet.cards[:2]
    qtbot.keyClick(first, Qt.Key.Key_Down)
    qtbot.keyClick(second, Qt.Key.Key_Space)
    qtbot.keyClick(second, Qt.Key.Key_Return)
    assert page.inspector.isVisible()
    assert page.inspector.draft.key == second.finding.rule.key
    assert main_window.workspace.study.marks[second.finding.rule.key].starred
    assert not ask().inspector.isVisible()
    page.table_button.click()
    page.details_button.click()
    qtbot.addWidget(later := RulesPage(main_window.workspace))
    later.resize(1340, 640)
    later.show()
    assert (later.pane.isVisible(), later.inspector.isVisible()) == (True, True)


def test_a_limit_must_be_a_number(ask, main_window):
    def prepare(asking):
        choose(asking.form.which, "At or above a limit")
        for text, is_sound in (("", False), ("high", False), ("140", True)):
            asking.form.limit.setText(text)
            settle(main_window, 30)
            assert asking.go.isEnabled() == is_sound

    page = opened(ask(prepare))
    study = main_window.workspace.study
    assert scheme_arguments(study.dataset.table, study.scheme) == ["--then", "bp>=140"]
    model = page.pane.list.model()
    titles = [
        model.headerData(model.column_of[name], Qt.Orientation.Horizontal, 0)
        for name in ("level", "size")
    ]
    assert titles == ["Confidence", "Risk ratio"]


def test_adjusting_adds_a_column_and_shows_the_strata(qtbot, ask):
    def prepare(asking):
        asking.form.adjust.tick(["age"])
        asking.columns.model.tick(["again"], False)

    page = opened(ask(prepare))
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
    page.use.trigger()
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
    def past_a_limit(asking):
        choose(asking.form.which, "At or above a limit")
        asking.form.limit.setText("140")

    page = ask(past_a_limit)
    page.use.trigger()
    dialog = shown(qtbot, page, UseDialog)
    qtbot.waitUntil(dialog.export.isEnabled)
    assert dialog.expected.model().index(0, 3).data().endswith("%")
    for tab, grid in enumerate((dialog.expected, dialog.surprises)):
        dialog.tabs.setCurrentIndex(tab)
        named = re.findall(r"(\d+)\.\s", dialog.met.toPlainText())
        assert ", ".join(named) == grid.cells.table.column("Rules met").cell(0)


def test_rows_without_the_outcome_are_not_held_against_each_rule(ask, main_window, frame):
    gappy = frame.assign(bp=frame.bp.where(frame.index % 3 > 0))
    main_window.workspace.add(Study(Dataset("gappy", from_frame(gappy))))
    page = opened(ask())
    model = page.pane.list.model()
    assert model.index(0, model.column_of["verdict"]).data().startswith("Credible")
    assert "not counted" not in model.index(0, model.column_of["verdict"]).data()
    assert "not counted, because bp is missing" in page.inspector.summary.toPlainText()


def test_a_trial_on_rows_without_the_outcome_points_to_using_the_rules(qtbot, ask, frame):
    page = ask()
    page.trial_button.click()
    shown(qtbot, page, QFileDialog).reject()
    dialog = shown(qtbot, page, TrialDialog)
    dialog.opener.opened.emit(Dataset("new", from_frame(frame.drop(columns="bp"))))
    qtbot.waitUntil(lambda: "What to expect of each row" in dialog.summary.toPlainText())


def test_unfolding_changes_neither_the_report_nor_the_copied_table(qtbot, page, tmp_path):
    found = []
    for name in ("folded.docx", "unfolded.docx"):
        page.export_menu.actions()[1].trigger()
        export_to(qtbot, page, tmp_path / name)
        tables = Document(tmp_path / name).tables
        listing = next(table for table in tables if table.cell(0, 1).text == "Rows with")
        with qtbot.waitSignal(page.browser.workspace.announced):
            page.copy_table.trigger()
        copied = QGuiApplication.clipboard().mimeData()
        assert "<table" in copied.html()
        found.append(([cell.text for cell in listing.column_cells(1)], copied.text()))
        page.pane.view_menu.unfold.trigger()
        assert (len(page.browser.listed) > len(page.browser.ranked)) == (name == "folded.docx")
    assert found[0] == found[1]
    assert len(found[0][0]) == len(found[0][1].splitlines()) == len(page.browser.ranked) + 1


def test_a_survey_is_asked_about_by_its_labels_and_its_order(ask, main_window, frame):
    levels = ["never", "seldom", "often", "always"]
    table = from_frame(frame[["age"]].assign(q1=pd.qcut(frame.bp, 4, levels)))
    titled = Table(tuple(replace(c, title=f"About {c.name}") for c in table.columns))
    main_window.workspace.add(Study(Dataset("survey", titled)))
    page = ask(lambda asking: choose(asking.form.which, "q1 ≥ often"), "q1 (About q1)")
    assert {rule.consequent[0][0].labels for rule in page.browser.listed} == {("often", "always")}
    assert "age (About age)" in page.sheet.answer.text()


def test_with_no_rule_every_column_is_listed_against_the_outcome(ask, main_window, frame):
    noise = frame[["age", "weight"]].assign(bp=np.random.default_rng(1).normal(size=900).round(2))
    main_window.workspace.add(Study(Dataset("noise", from_frame(noise))))
    sheet = ask().sheet
    assert (sheet.cards, sheet.background.content.findChild(QTableView).model().rowCount()) == (
        [],
        2,
    )
    assert "No rule" in sheet.answer.text()


def test_next_months_file_says_what_held_and_what_is_new(qtbot, ask, main_window, frame, tmp_path):
    frame = frame[["age", "bp"]].assign(ward=np.random.default_rng(3).choice(["a", "b"], 900))
    main_window.workspace.remove(main_window.workspace.study)
    main_window.workspace.add(Study(Dataset("first", from_frame(frame))))
    page = ask()
    later = frame.assign(bp=frame.bp + 20 * (frame.ward == "a"))
    later.to_csv(tmp_path / "later.csv", index=False)
    page.trial_button.click()
    choose_file(qtbot, page, tmp_path / "later.csv")
    dialog = shown(qtbot, page, TrialDialog)
    qtbot.waitUntil(dialog.keep.isEnabled, timeout=PATIENCE)
    assert "held" in dialog.summary.toPlainText()
    new = dialog.news.toPlainText().splitlines()
    assert new
    assert all("ward" in sentence for sentence in new)
    dialog.keep.click()
    workspace = main_window.workspace
    assert (page.browser.run.dataset.name, len(workspace.studies)) == ("later", 2)

    workspace.select(workspace.studies[0])
    workspace.set_dataset(with_name(workspace.study.dataset, "age", "years"))
    write_project(tmp_path / "work.narm", workspace.project)
    workspace.replace(read_project(tmp_path / "work.narm"))
    settle(main_window, 30)
    assert page.sheet.held.button.text() == "On other data: later"
    page.sheet.held.button.click()
    held = page.sheet.held.content.findChild(QTableView).model()
    assert "years" in held.index(0, 1).data()
    assert "Held" in held.index(0, held.columnCount() - 1).data()


def test_finding_nothing_has_a_report_too(qtbot, empty_page, workspace, frame, tmp_path):
    workspace.add(Study(dataset := Dataset("clinic", from_frame(frame))))
    result = Result(workspace.study.settings, (), notes=("Nothing stands out.",))
    workspace.add_run(workspace.study, Run(dataset, workspace.study.scheme, result))
    assert empty_page.export_button.isEnabled()
    empty_page.export_rules()
    export_to(qtbot, empty_page, tmp_path / "report.html")
    assert "Nothing stands out." in (tmp_path / "report.html").read_text("utf-8")


def test_a_verdict_that_hangs_on_a_guess_is_settled_with_one_click(qtbot, ask, main_window):
    walks = (
        np.random.default_rng(2).normal(size=(200, 2)).cumsum(0).round(1)
        + np.arange(200)[:, None] / 4
    )
    main_window.workspace.add(
        Study(Dataset("walks", from_frame(pd.DataFrame(walks, columns=["x", "bp"]))))
    )
    sheet = ask().sheet
    card = sheet.cards[0]
    assert "Uncertain" in card.tags.text()
    assert "Each finding" not in sheet.caption.text()
    assert card.settle.text() == "The rows are independent"
    with qtbot.waitSignal(main_window.runner.ended, timeout=PATIENCE):
        card.settle.click()
    settle(main_window, 30)
    assert (sheet.cards[0].finding.rule.verdict, sheet.cards[0].settle.text()) == ("supported", "")


def test_an_own_rule_is_judged_anew_under_each_runs_question(ask, main_window):
    page = ask()
    table = page.browser.table
    key = ((parse_condition(table, f"glasses={v}"),) for v in table.column("glasses").labels[1:])
    key = tuple(key), ((parse_condition(table, "bp>=140"),),)
    page.browser.keep(Rule(*key, count_rule(table, *key)), None)
    settle(main_window, 30)
    assert page.sheet.cards[0].tags.text().endswith("Own rule  ·  Credible")
    card = ask(lambda asking: asking.form.adjust.tick(["age"])).sheet.cards[0]
    assert card.tags.text().split("  ·  ")[1:] in (
        ["Own rule", "Chance"],
        ["Own rule", "Trivial"],
    )
    assert "Among rows alike in age" in card.finding.sentence


def test_details_that_open_for_another_table_forget_the_rule_of_the_last(ask, main_window):
    page = ask()
    main_window.resize(1366, 740)
    remember_opened("published details", True)
    dataset, settings = open_sample("iris"), Settings("exact", max_numeric=1)
    run = Run(dataset, Scheme(), mine_table(dataset.table, Scheme(), settings))
    main_window.workspace.add(Study(dataset, runs=(run,), shown_run=run))
    settle(main_window, 30)
    assert "(cm)" in page.inspector.summary.toPlainText()
