import numpy as np
import pandas as pd
import pytest

from narm_core.conditions import Missing
from narm_core.project.study import Study
from narm_core.reading.frames import from_frame
from narm_core.reading.samples import open_sample
from narm_core.settings import Settings
from narm_core.table.dataset import Dataset
from narm_core.templates.items import scheme_from_items
from narm_core.templates.scheme import Question
from narm_ui.data.steps.lookahead import LookaheadDialog
from tests.every_kind import messy_dataset
from tests.ui.controls import settle
from tests.ui.driving import PATIENCE, choose, find_answer, shown

ROWS = 600


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(0)
    age, arm = random.integers(40, 80, ROWS), random.choice(["a", "b", "c"], ROWS)
    lifetime = random.exponential(900 / np.where(age > 60, 3, 1) / np.where(arm == "a", 0.4, 1))
    watched, years = random.uniform(5, 900, ROWS), random.uniform(0.1, 5, ROWS).round(1)
    return pd.DataFrame(
        {
            "age": age,
            "marker": (random.normal(50, 8, ROWS) + 10 * (lifetime < watched)).round(1),
            "arm": arm,
            "w": random.lognormal(6, 0.5, ROWS).round(3),
            "years": years,
            "days": np.minimum(lifetime, watched).round() + 1,
            "visits": random.poisson(4 * years),
            "died": np.where(lifetime < watched, "yes", "no"),
        }
    )


def asking_about(window, dataset):
    is_frame = isinstance(dataset, pd.DataFrame)
    window.workspace.add(Study(Dataset("table", from_frame(dataset)) if is_frame else dataset))
    settle(window, 30)
    assert window.pages.is_showing("ask")
    return window.pages.currentWidget()


def offered(page):
    return [page.questions.item(row).text() for row in range(page.questions.count())]


def test_only_the_questions_that_fit_are_offered(main_window, cohort):
    page = asking_about(main_window, cohort)
    assert "Does a treatment work?" in offered(page)
    assert "What is bought together?" not in offered(page)
    assert not page.go.isEnabled()
    asking_about(main_window, cohort[["age", "w"]])
    assert "Does a treatment work?" not in offered(page)


def test_the_likely_follow_up_exposure_and_weight_come_first(main_window, cohort):
    form = asking_about(main_window, cohort).form
    choose(form.column, "died")
    assert (form.parts["follow_up"].itemData(1), form.parts["weight"].itemData(1)) == ("days", "w")
    assert not form.parts["exposure"].isVisible()
    choose(form.parts["follow_up"], "days")
    choose(form.column, "visits")
    assert (form.parts["exposure"].itemData(1), form.parts["follow_up"].isVisible()) == (
        "years",
        False,
    )


def test_a_trial_leads_with_its_overall_effect_and_is_asked_again_as_it_was(
    qtbot, main_window, cohort
):
    page = asking_about(main_window, cohort)
    main_window.workspace.set_settings(Settings("cvnar", seed=4))
    page.choose("treatment")
    form = page.form
    for box, text in ((form.column, "died"), (form.treated, "arm = a")):
        choose(box, text)
    assert not page.go.isEnabled()
    choose(form.against, "c")
    choose(form.parts["follow_up"], "days")
    sheet = find_answer(qtbot, main_window).sheet
    study = main_window.workspace.study
    assert study.scheme.question == Question(
        compare="arm", treated="a", against="c", follow_up="days"
    )
    assert study.settings == Settings(seed=4)
    assert "ratio" not in sheet.answer.text()
    sheet.statistics.button.click()
    assert "Hazard ratio: How fast" in sheet.statistics.content.text()
    assert sheet.arms.isVisible()
    assert sheet.arms.y() < sheet.shifts.y()
    main_window.workspace.undo()
    main_window.workspace.undo()
    main_window.show_page("ask")
    main_window.workspace.redo()
    settle(main_window, 30)
    assert (page.question, form.against.currentData()) == ("treatment", "c")
    assert form.parts["follow_up"].currentData() == "days"


def test_planned_rules_are_typed_or_ticked_and_a_bound_has_its_roc_curve(
    qtbot, main_window, cohort
):
    main_window.resize(1366, 740)
    page = asking_about(main_window, cohort)
    page.choose("planned")
    choose(page.form.column, "died")
    page.form.planned.setPlainText("markr >= 55")
    settle(main_window, 30)
    assert not page.go.isEnabled()
    assert '"marker"' in page.wording.text()
    page.form.planned.setPlainText("marker >= 55\n\n")
    page.form.groups.tick(["arm=b"])
    findings = find_answer(qtbot, main_window)
    cards = findings.sheet.cards
    assert [card.finding.rule.antecedent[0][0].column for card in cards] == ["marker", "arm"]
    assert all("Planned" in card.tags.text() for card in cards)
    assert findings.sheet.forest.isVisible()
    cards[0].opened.emit()
    settle(main_window, 30)
    conditions = findings.inspector.conditions
    before = [value.text() for _, value, _ in conditions.marker.lines]
    next(iter(conditions.cards.values())).low.stepBy(20)
    settle(main_window, 30)
    assert conditions.marker.isVisible()
    assert [value.text() for _, value, _ in conditions.marker.lines] != before


def test_till_lines_are_grouped_and_given_to_apriori(qtbot, main_window):
    page = asking_about(main_window, open_sample("till"))
    assert page.question == "baskets"
    sheet = find_answer(qtbot, main_window).sheet
    run = main_window.workspace.study.shown_run
    assert (run.result.settings.algorithm, run.dataset.is_reshaped) == ("apriori", True)
    assert sheet.question.text() == "What is bought together?"
    assert "Support" in sheet.cards[0].tags.text()


def test_a_rare_event_in_a_series_is_asked_about_in_advance(qtbot, main_window):
    hours = np.arange(3000)
    noise = np.random.default_rng(0).normal(size=3000)
    series = {
        "time": pd.date_range("2026-01-01", periods=3000, freq="h"),
        "shake": (noise + 4 * (hours % 200 > 190)).round(2),
        "failure": np.where(hours % 200 == 199, "yes", "no"),
    }
    form = asking_about(main_window, pd.DataFrame(series)).form
    choose(form.column, "failure")
    assert form.look_ahead.isVisible()
    form.look_ahead.click()
    dialog = shown(qtbot, main_window, LookaheadDialog)
    qtbot.waitUntil(lambda: not dialog.busy, timeout=PATIENCE)
    with qtbot.waitSignal(main_window.runner.finished, timeout=PATIENCE) as finished:
        dialog.accept()
    (rule, *_) = finished.args[0].result.rules
    assert rule.consequent[0][0].column.startswith("failure within")
    assert rule.antecedent[0][0].column == "shake"


def test_a_question_keeps_a_fixed_then_and_asks_who_leaves_a_column_blank(main_window):
    dataset, workspace = messy_dataset(), main_window.workspace
    page = asking_about(main_window, dataset)
    workspace.set_scheme(scheme_from_items(dataset.table, [], ["town!=Ulm"]))
    settle(main_window, 30)
    assert page.form.which.currentText() == "town is not Ulm"
    choose(page.form.which, "Who leaves it blank")
    page.go.click()
    assert workspace.study.scheme.columns["town"].fixed == Missing("town")


def test_a_target_shows_its_window_and_leaves_nothing_to_the_next_question(
    qtbot, main_window, cohort
):
    page = asking_about(main_window, cohort)
    page.choose("target")
    page.target.columns.model.tick(["died"], True)
    sheet = find_answer(qtbot, main_window).sheet
    assert (sheet.target.isVisible(), sheet.cards) == (True, [])
    main_window.show_page("ask")
    page.choose("around")
    sheet = find_answer(qtbot, main_window).sheet
    assert main_window.workspace.study.settings == Settings()
    assert (sheet.map.isVisible(), sheet.target.isVisible()) == (True, False)
    with qtbot.waitSignal(main_window.runner.ended, timeout=PATIENCE):
        sheet.map.column_chosen.emit("visits")
    settle(main_window, 30)
    assert sheet.question.text() == "What goes with visits?"


def test_a_trial_in_which_nobody_has_the_event_has_an_answer(qtbot, main_window, cohort):
    page = asking_about(main_window, cohort.assign(died=cohort.died.where(cohort.arm == "b", "no")))
    page.choose("treatment")
    form = page.form
    choose(form.column, "died")
    for box, text in (
        (form.treated, "arm = a"),
        (form.against, "c"),
        (form.parts["follow_up"], "days"),
    ):
        choose(box, text)
    form.which.setCurrentIndex(form.which.findData("=yes"))
    form.which.activated.emit(form.which.currentIndex())
    sheet = find_answer(qtbot, main_window).sheet
    assert sheet.cards == []
    assert "0%" in sheet.answer.text()
