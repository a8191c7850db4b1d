import csv
from dataclasses import replace

import numpy as np
from msgspec import structs
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from narm_core.conditions import Interval, Item
from narm_core.inference.wording import explanation
from narm_core.inspecting.editing import IF, THEN, Place
from narm_core.project.commands import keep_rule
from narm_core.project.study import Study
from narm_core.results import Mark
from narm_core.rules.measures import MEASURES
from narm_core.rules.text import percent, rule_sentence, rule_text
from tests.sample_run import DAY, FORMULA, MARKUP, NEW_YEAR
from tests.support import naive_counts
from tests.ui.rules.driving import (
    LEFT,
    add_condition,
    assert_counts_are_a_recount,
    cell,
    click_cell,
    export_to,
    pick,
    type_bound,
)

FIRST, CONCLUSION = Place(IF, 0, 0), Place(THEN, 0, 0)


def card(page, place=FIRST):
    return page.inspector.conditions.cards[place]


def condition(page, place=FIRST):
    return page.inspector.draft.key[place.side][place.alternative][place.position]


def keep(qtbot, page):
    page.inspector.keep.click()
    qtbot.waitUntil(lambda: page.browser.rule.evidence is not None, timeout=60_000)
    return page.browser.rule


def test_it_says_the_rule_and_its_verdict_in_words(page, rules):
    click_cell(page, 4)
    text = page.inspector.summary.toPlainText()
    assert text.startswith(rule_sentence(rules[4]))
    assert f"Chance. {explanation(rules[4])}" in text
    assert "50% to 90%" in text


def test_counts_follow_every_move_of_a_drag(qtbot, page):
    qtbot.wait(10)
    bars = card(page).histogram
    QTest.mousePress(bars, LEFT, pos=QPoint(round(bars.x_of(60)), 20))
    for age in (55, 41, 77):
        QTest.mouseMove(bars, QPoint(round(bars.x_of(age)), 20))
        assert condition(page) == Interval("age", age, None)
        assert card(page).low.text() == str(age)
        assert_counts_are_a_recount(page)
    QTest.mouseMove(bars, QPoint(1, 20))
    QTest.mouseRelease(bars, LEFT)
    QTest.mouseClick(bars, LEFT, pos=QPoint(round(bars.x_of(70)), 20))
    assert condition(page) == Interval("age", None, 70)
    assert_counts_are_a_recount(page)
    assert "Not judged yet" in page.inspector.summary.toPlainText()


def test_bounds_move_by_key_and_by_typing(page):
    QTest.keyClick(card(page).low, Qt.Key.Key_Up)
    type_bound(card(page).high, "80.5")
    assert condition(page) == Interval("age", 61, 80.5)
    assert_counts_are_a_recount(page)
    for wrong, cause in (("old", "must be a number"), ("12", "above its upper bound")):
        type_bound(card(page).high, wrong)
        assert cause in card(page).caption.text()
        assert condition(page) == Interval("age", 61, 80.5)
    page.inspector.undo.click()
    assert condition(page) == Interval("age", 60, None)


def test_dates_categories_and_alternatives_can_be_changed(qtbot, page):
    click_cell(page, 5)
    type_bound(card(page).high, "2024-03-01")
    assert condition(page) == Interval("day", NEW_YEAR + 31 * DAY, NEW_YEAR + 60 * DAY, True)
    assert_counts_are_a_recount(page)
    click_cell(page, 3)
    qtbot.wait(10)
    type_bound(card(page, Place(IF, 1, 0)).high, "7")
    values = card(page, Place(IF, 1, 1))
    values.bars.picked.emit([values.column.code_of["b & c"]])
    QTest.mouseClick(card(page, CONCLUSION).bars, LEFT, pos=QPoint(30, 20))
    assert page.inspector.draft.key[IF][1] == (Interval(MARKUP, None, 7), Item(FORMULA, "b & c"))
    assert condition(page, CONCLUSION) == Item("kind", "no")
    assert_counts_are_a_recount(page)


def test_a_condition_does_what_its_caption_says(qtbot, page):
    click_cell(page, 1)
    caption = card(page).caption.text()
    card(page).drop.click()
    counts = page.inspector.draft.counts
    assert f"{percent(counts.both / counts.antecedent)} of {counts.antecedent} rows" in caption
    add_condition(qtbot, page, Place(IF, 0, 1), "1+")
    add_condition(qtbot, page, Place(IF, 1, 0), "DA")
    sides = [[c.column for c in part] for part in page.inspector.draft.key[IF]]
    assert sides == [[MARKUP, FORMULA], ["day"]]
    assert_counts_are_a_recount(page)


def test_histograms_are_split_by_the_conclusion(page, rules):
    click_cell(page, 2)
    split, counts = card(page).bars.split, rules[2].counts
    assert (split.rows.sum(), split.meeting.sum()) == (counts.rows, counts.consequent)


def test_a_long_table_is_counted_off_the_windows_thread(qtbot, page, monkeypatch):
    click_cell(page, 2)
    expected = card(page).bars.split.meeting.tolist(), card(page).caption.text()
    monkeypatch.setattr("narm_ui.rules.inspector.conditions._CELLS_AT_ONCE", 0)
    for row in (1, 0, 2):
        click_cell(page, row)
    qtbot.waitUntil(lambda: card(page).bars.split is not None)
    assert (card(page).bars.split.meeting.tolist(), card(page).caption.text()) == expected


def test_a_changed_rule_is_kept_judged_changed_again_and_deleted(qtbot, page, workspace, rules):
    type_bound(card(page).low, "70")
    kept = keep(qtbot, page)
    assert workspace.study.own_rules == (kept,)
    assert page.browser.listed == [kept, *rules]
    assert cell(page, 0, "verdict") == "Credible\nown rule"
    page.inspector.star.click()
    type_bound(card(page).low, "75")
    kept = keep(qtbot, page)
    assert rule_text(kept) == "age ≥ 75 => kind = yes"
    assert (workspace.study.own_rules, workspace.study.marks) == ((kept,), {kept.key: Mark(True)})
    assert page.inspector.delete.isVisible()
    page.inspector.delete.click()
    assert (workspace.study.own_rules, workspace.study.marks) == ((), {})


def test_a_rule_is_written_before_any_run(qtbot, empty_page, workspace, run):
    page = empty_page
    workspace.add(Study(run.dataset))
    page.new_rule.trigger()
    add_condition(qtbot, page, FIRST, "day")
    assert not page.inspector.keep.isEnabled()
    add_condition(qtbot, page, CONCLUSION, "size")
    kept = keep(qtbot, page)
    assert tuple(kept.counts) == naive_counts(run.dataset.table, kept)
    assert kept.evidence.verdict in ("chance", "trivial")


def test_changes_outlast_sorting_and_filtering_and_no_empty_rule_is_kept(page):
    type_bound(card(page).low, "200")
    page.pane.view_menu.sorts["lift"].trigger()
    page.browser.filter(search="day")
    assert condition(page) == Interval("age", 200, None)
    assert not page.inspector.keep.isEnabled()


def test_own_rules_are_recounted_on_the_shown_table(qtbot, page, workspace, run, rules):
    for rule in (rules[5], rules[1]):
        workspace.do(keep_rule(workspace.study, rule))
    table = run.dataset.table.select(["age", MARKUP, "kind"]).take(np.arange(200))
    later = replace(run, dataset=replace(run.dataset, source=table))
    workspace.add_run(workspace.study, replace(later, result=structs.replace(run.result, rules=())))
    qtbot.waitUntil(lambda: page.browser.rule.evidence is not None)
    (own,) = page.browser.listed
    assert tuple(own.counts) == naive_counts(table, own)
    assert 'no column "day"' in page.banner.message.text()
    assert len(workspace.study.own_rules) == 2


def test_the_scatter_plot_has_the_box_and_the_exceptions(page, rules):
    click_cell(page, 1)
    page.inspector.tabs.setCurrentWidget(page.inspector.scatter)
    plot, counts = page.inspector.scatter.plot, rules[1].counts
    parts = plot.dots.data["data"]
    x, y = (values[parts == "exceptions"] for values in plot.dots.getData())
    assert set(parts[-20:]) == {"holds", "exceptions"}
    assert len(x) == counts.antecedent - counts.both
    assert (plot.boxes[0].rect().right(), plot.boxes[0].rect().top()) == (59, 2.01)
    assert x.max() <= 59 and y.min() >= 2.01


def test_the_table_of_counts_and_every_measure(page, rules):
    click_cell(page, 2)
    tab, (rows, left, right, both, total) = page.inspector.measures, rules[2].counts
    page.inspector.tabs.setCurrentWidget(tab)
    cells = [[int(label.text()) for label in line[:2]] for line in tab.cells[:2]]
    assert cells == [[both, left - both], [right - both, rows - left - right + both]]
    assert f"{total - rows} rows" in tab.skipped.text()
    for line, measure in enumerate(MEASURES.values()):
        assert tab.model.item(line, 1).text() == measure.format(measure.of(rules[2].counts))
    assert tab.model.item(1, 2).text().startswith("Of the rows with “")


def test_exceptions_are_listed_and_exported(qtbot, page, rules, tmp_path):
    tab, counts = page.inspector.rows, rules[0].counts
    page.inspector.tabs.setCurrentWidget(tab)
    assert tab.grid.model().rowCount() == counts.antecedent
    pick(tab.part, "exceptions")
    tab.export.click()
    exceptions = counts.antecedent - counts.both
    assert export_to(qtbot, page, tmp_path / "x.csv") == f"Wrote {exceptions} rows to x.csv."
    rows = list(csv.DictReader((tmp_path / "x.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == exceptions
    assert all(float(row["age"]) >= 60 and row["kind"] == "no" for row in rows)


def test_names_stay_text(page):
    def read(markup):
        return QTextDocumentFragment.fromHtml(markup).toPlainText()

    click_cell(page, 4)
    labels = [label for label in page.findChildren(QLabel) if MARKUP in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    tips = [w.toolTip() for w in page.findChildren(QWidget) if "size" in w.toolTip()]
    tips += [cell(page, 4, "if", Qt.ItemDataRole.ToolTipRole)]
    assert all(MARKUP in read(tip) for tip in tips)
    assert f"{FORMULA} = <i>a</i>" in page.inspector.summary.toPlainText()
    page.inspector.tabs.setCurrentWidget(page.inspector.scatter)
    axes = (page.inspector.scatter.plot.getAxis(side) for side in ("bottom", "left"))
    assert [axis.label.toPlainText().strip() for axis in axes] == [FORMULA, MARKUP]
