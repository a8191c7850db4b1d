"""Each kind of condition, edited in the inspector and fixed in the template."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from narm_core.conditions import DatePart, Item, Missing, among
from narm_core.inspecting.editing import IF, THEN, Place
from narm_core.project.study import Study
from narm_ui.template.fix_dialog import FixDialog
from narm_ui.template.model import CONDITION
from narm_ui.template.page import TemplatePage
from narm_ui.widgets.value_list import ValueList
from tests.every_kind import messy_dataset
from tests.ui.driving import shown
from tests.ui.rules.driving import LEFT, add_condition, assert_counts_are_a_recount, pick

FIRST, SECOND = Place(IF, 0, 0), Place(IF, 0, 1)
TABLE = messy_dataset().table


@pytest.fixture
def page(qtbot, empty_page, workspace):
    workspace.add(Study(messy_dataset()))
    empty_page.inspector.start_blank()
    add_condition(qtbot, empty_page, Place(THEN, 0, 0), "tick")
    return empty_page


def add(qtbot, page, place, typed):
    add_condition(qtbot, page, place, typed)
    qtbot.wait(10)
    return page.inspector.conditions.cards[place]


def middle_of(bars, slot):
    share = (bars.shown.index(slot) + 0.5) / len(bars.shown)
    return QPoint(round(bars.area.left() + share * bars.area.width()), 20)


def conditions(page):
    assert_counts_are_a_recount(page)
    return page.inspector.draft.key[IF][0]


def test_weekend_nights_are_built_from_two_parts_of_one_date_and_kept(qtbot, page, workspace):
    add(qtbot, page, FIRST, "weekday of at")
    bars = add(qtbot, page, SECOND, "hour of at").bars
    QTest.mousePress(bars, LEFT, pos=middle_of(bars, 21))
    QTest.mouseMove(bars, middle_of(bars, 20))
    QTest.mouseRelease(bars, LEFT)
    QTest.mouseClick(bars, LEFT, pos=middle_of(bars, 5))
    night = DatePart.at("at", "hour", range(20, 29))
    assert conditions(page) == (DatePart("at", "weekday", (6, 7)), night)
    page.inspector.keep.click()
    qtbot.waitUntil(lambda: page.browser.rule.evidence is not None)
    assert workspace.study.own_rules[0].antecedent[0][1] == night


def test_values_are_ticked_in_a_list_until_is_not_is_shorter(qtbot, page):
    card = add(qtbot, page, FIRST, "town")
    card.choose.click()
    values = shown(qtbot, page, ValueList)
    values.all.click()
    values.search.setText("ulm")
    values.none.click()
    assert card.title.text() == "town is not Ulm"
    assert len(conditions(page)[0].labels) == 8
    values.window().close()


def test_an_ordered_range_grows_by_a_click_and_keeps_its_last_value(qtbot, page):
    card = add(qtbot, page, FIRST, "health")
    QTest.mouseClick(card.bars, LEFT, pos=middle_of(card.bars, 2))
    assert card.title.text() == "health ≥ Good"
    for slot in range(2, 6):
        QTest.mouseClick(card.bars, LEFT, pos=middle_of(card.bars, slot))
    assert conditions(page) == (Item("health", "Excellent"),)


def test_a_blank_is_asked_for_and_turned_round(qtbot, page):
    card = add(qtbot, page, FIRST, "level is missing")
    assert conditions(page) == (Missing("level"),)
    assert "not counted" not in page.inspector.summary.toPlainText()
    QTest.mouseClick(card.bars, LEFT, pos=middle_of(card.bars, 0))
    assert conditions(page) == (Missing("level", False),)
    add(qtbot, page, SECOND, "town")
    assert "not counted, because town is missing" in page.inspector.summary.toPlainText()


@pytest.mark.parametrize(
    ("name", "subject", "slots", "fixed", "text"),
    [
        (
            "town",
            "town",
            [0, 1],
            among(TABLE.column("town"), TABLE.column("town").labels[:2]),
            "in {",
        ),
        ("health", "health", [0, 1], among(TABLE.column("health"), ["Poor", "Fair"]), "≤ Fair"),
        ("day", "month of day", [0], DatePart("day", "month", (1,)), "month = January"),
        ("level", "whether level is missing", [1], Missing("level"), "is missing"),
    ],
)
def test_the_template_fixes_each_kind(qtbot, workspace, name, subject, slots, fixed, text):
    workspace.add(Study(messy_dataset()))
    page = TemplatePage(workspace)
    qtbot.addWidget(page)
    page.show()
    row = list(TABLE.by_name).index(name)
    page.tree.setCurrentIndex(page.tree.rows.index(row, 0))
    page.commands.fix.trigger()
    dialog = shown(qtbot, page, FixDialog)
    pick(dialog.subject, subject)
    dialog.card.bars.picked.emit(slots)
    dialog.ok.click()
    assert workspace.study.scheme.columns[name].fixed == fixed
    assert page.tree.rows.index(row, CONDITION).data().startswith(text)
    assert page.tree.rows.rowCount(page.tree.rows.index(row, 0)) == 0


def test_the_scatter_plot_draws_a_wrapping_range_along_its_own_axis(qtbot, page):
    add(qtbot, page, FIRST, "month of at")
    scatter = page.inspector.scatter
    page.inspector.tabs.setCurrentWidget(scatter)
    assert scatter.across.currentText() == "month of at"
    *winter, _ = (box.rect() for box in scatter.plot.boxes)
    assert [(round(box.left()), round(box.right())) for box in winter] == [(0, 1), (11, 11)]
