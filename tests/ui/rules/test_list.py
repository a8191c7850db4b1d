from dataclasses import replace
from html import escape

import pytest
from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from narm_core.export.snippets import SNIPPETS
from narm_core.project.study import Study
from narm_core.results import Mark
from narm_core.rules.measures import MEASURES
from narm_ui.rules.cover_dialog import CoverDialog
from narm_ui.rules.listing.model import RuleModel
from narm_ui.rules.page import RulesPage
from tests.sample_run import MARKUP
from tests.ui.controls import settle
from tests.ui.driving import shown
from tests.ui.rules.driving import cell, click_cell, click_heading, column_of, pick


def by(name, rules):
    return sorted(rules, key=lambda rule: -MEASURES[name].of(rule.counts))


def with_result(run, **changes):
    return replace(run, result=structs.replace(run.result, **changes))


def test_a_row_shows_the_rule_its_counts_and_its_verdict(page, rules):
    counts = rules[0].counts
    assert cell(page, 1, "if") == f"age ≤ 59\nand {MARKUP} ≥ 2.01"
    assert cell(page, 5, "if") == "day ≥ 2024-02-01"
    assert cell(page, 0, "confidence").endswith(f"{counts.both} of {counts.antecedent}")
    assert cell(page, 0, "verdict") == "Credible\nproved best"
    assert "It could be luck" in cell(page, 4, "verdict", Qt.ItemDataRole.ToolTipRole)
    page.table_button.click()
    settle(page, 30)
    page.sheet.background.button.click()
    assert (
        page.sheet.background.content.findChildren(QLabel)[-1]
        .text()
        .endswith(f"Left out: {MARKUP}.")
    )
    assert any(escape(MARKUP) in card.sentence.text() for card in page.sheet.cards)


def test_the_model_keeps_the_contract_of_qt(qtmodeltester, page):
    page.pane.view_menu.group.trigger()
    qtmodeltester.check(page.pane.list.model())


def test_rows_grow_to_show_every_condition(qtbot, page):
    view = page.pane.list
    qtbot.waitUntil(lambda: view.rowHeight(3) >= 3 * view.fontMetrics().height())


def test_a_heading_sorts_then_reverses_then_restores(page, rules):
    for expected in (by("support", rules), by("support", rules)[::-1], list(rules)):
        click_heading(page, "support")
        assert page.browser.listed == expected
        assert page.browser.rule == expected[0]


def test_columns_are_chosen_and_remembered(qtbot, page, workspace, rules):
    page.pane.view_menu.sorts["leverage"].trigger()
    page.pane.view_menu.columns["lift"].trigger()
    assert page.browser.listed == by("leverage", rules)
    qtbot.addWidget(later := RulesPage(workspace))
    for view in (page.pane.list, later.pane.list):
        assert view.isColumnHidden(column_of(page, "lift"))
        assert not view.isColumnHidden(column_of(page, "leverage"))


def test_search_and_the_way_back_from_an_empty_list(qtbot, page, rules):
    QTest.keyClicks(page.pane.search, "day")
    qtbot.waitUntil(lambda: page.browser.listed == [rules[5]])
    assert page.pane.count.text() == "1 of 6 rules"
    QTest.keyClicks(page.pane.search, "z\r")
    assert page.pane.empty.isVisible()
    assert not page.export_button.isEnabled()
    page.pane.empty.buttons[0].click()
    assert (page.browser.listed, page.pane.search.text()) == (list(rules), "")


def test_filters_add_up_and_clear(page, rules):
    filters = page.pane.filters
    page.pane.filter_button.click()
    selected = page.browser.rule
    filters.add_column.click()
    assert selected in page.browser.listed
    pick(filters.clauses[0].column, MARKUP)
    pick(filters.clauses[0].where, "if")
    assert page.browser.listed == list(rules[1:4])
    filters.verdicts["redundant"].click()
    filters.add_range.click()
    pick(filters.clauses[1].field, "support")
    QTest.keyClicks(filters.clauses[1].low, "25.5")
    assert page.browser.listed == [rules[1]]
    filters.clauses[0].remove.click()
    assert page.browser.listed == [*rules[:2], rules[5]]
    page.pane.clear_button.click()
    assert (page.browser.listed, filters.clauses) == (list(rules), [])
    assert filters.verdicts["redundant"].isChecked()


def test_stars_and_notes_go_to_the_study(page, workspace, rules):
    click_cell(page, 2, "star")
    QTest.keyClicks(page.inspector.note, "ask Ada")
    QTest.keyClick(page.pane.list, Qt.Key.Key_Down)
    QTest.keyClick(page.pane.list, Qt.Key.Key_Space)
    assert workspace.study.marks == {rules[2].key: Mark(True, "ask Ada"), rules[3].key: Mark(True)}
    assert page.inspector.note.text() == ""
    page.pane.filters.starred.click()
    page.inspector.star.click()
    assert page.browser.listed == [rules[2]]


def test_the_keyboard_skips_the_headings_of_groups(page, rules):
    page.pane.view_menu.group.trigger()
    assert cell(page, 0, "star") == "kind = yes (4 rules)"
    click_cell(page, 4)
    QTest.keyClick(page.pane.list, Qt.Key.Key_Down)
    assert page.browser.rule == rules[1]


def test_folded_and_set_aside_rules_come_on_request(page, run, rules):
    click_cell(page, 0, "similar")
    assert page.browser.listed[:2] == [rules[0], *rules[0].folded]
    QTest.keyClick(page.pane.list, Qt.Key.Key_Down)
    QTest.keyClick(page.pane.list, Qt.Key.Key_Left)
    assert page.browser.rule == rules[0]
    page.pane.set_aside.click()
    assert page.browser.listed == [*rules, *run.result.set_aside]
    assert cell(page, 6, "verdict") == "Chance\nset aside"


@pytest.mark.parametrize("label", SNIPPETS)
def test_a_rule_is_copied(page, rules, label):
    click_cell(page, 3)
    page.pane.rule_menu.copies[label].trigger()
    assert QGuiApplication.clipboard().text() == SNIPPETS[label](rules[3], page.browser.dataset)


def test_empty_states_say_what_to_do(qtbot, empty_page, workspace, run):
    empty = empty_page.pane.empty
    assert empty.title.text() == "No table is open"
    workspace.add(Study(run.dataset))
    with qtbot.waitSignal(workspace.page_requested):
        empty.buttons[0].click()
    workspace.add_run(workspace.study, with_result(run, rules=()))
    assert empty.title.text() == "This run found no rule to report"
    empty.buttons[2].click()
    assert empty_page.browser.listed == list(run.result.set_aside)
    workspace.remove(workspace.study)
    assert (empty.title.text(), empty_page.inspector.draft) == ("No table is open", None)


def test_a_past_run_is_shown_with_its_own_table(page, workspace, run, rules):
    edited = replace(run.dataset, source=run.dataset.table.select(["age", "kind"]))
    workspace.set_dataset(edited)
    workspace.add_run(workspace.study, replace(with_result(run, rules=rules[:1]), dataset=edited))
    assert page.runs.currentText() == "2. What goes together? (Auto, 1 rule, seed 3)"
    QTest.keyClick(page.runs, Qt.Key.Key_Down)
    assert page.browser.listed == list(rules)
    assert page.inspector.draft.table is run.dataset.table
    assert page.banner.isVisible()
    assert "earlier state of the table" in page.banner.message.text()


def test_smallest_set_shows_its_coverage_and_narrows_the_list(qtbot, page, run, rules):
    page.cover.trigger()
    dialog = shown(qtbot, page, CoverDialog)
    qtbot.waitUntil(dialog.use.isEnabled)
    age, size, _, kind, _ = (column.values for column in run.dataset.table.columns)
    covered = (((age >= 60) | (size <= 2)) & (kind == 1)).sum()
    assert f"{covered} of the {kind.sum()} rows with kind = yes" in dialog.summary.toPlainText()
    dialog.use.click()
    assert len(page.browser.listed) == 2
    assert rules[2] in page.browser.listed


def test_a_long_list_makes_only_the_text_that_is_seen(qtbot, page, workspace, run, monkeypatch):
    asked, data = set(), RuleModel.data

    def counting(model, index, role=0):
        asked.add(index.row())
        return data(model, index, role)

    monkeypatch.setattr(RuleModel, "data", counting)
    qtbot.addWidget(page := RulesPage(workspace))
    page.show()
    workspace.add_run(workspace.study, with_result(run, rules=run.result.rules[1:] * 20_000))
    page.pane.view_menu.sorts["lift"].trigger()
    page.pane.view_menu.group.trigger()
    QTest.keyClick(page.pane.list, Qt.Key.Key_End)
    page.grab()
    assert page.pane.count.text() == "100,000 rules"
    assert max(asked) > 100_000
    assert len(asked) < 300
