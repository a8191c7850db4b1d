"""How rules and their rows are drawn, whatever the names and the values."""

import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics, QIcon, QTextLayout

from narm_core.conditions import Interval, Item
from narm_core.project.commands import keep_rule
from narm_core.project.study import Study
from narm_core.table.dataset import Dataset
from narm_ui.rules.controls import Prose
from narm_ui.rules.wrapping import breakable
from narm_ui.widgets.rule_words import verdict_icon
from narm_ui.widgets.text import for_display, plain_label
from tests.core.project.work import rule_on
from tests.support import table_of

RANDOM = np.random.default_rng(0)


def scatter_of(page, workspace, x):
    table = table_of(x=x, town=[f"a town called {n % 40}" for n in range(200)])
    workspace.add(Study(Dataset("t", table)))
    sides = ((Interval("x", float(x[0]), None),),), ((Item("town", "a town called 0"),),)
    workspace.do(keep_rule(workspace.study, rule_on(table, *sides)))
    page.inspector.tabs.setCurrentWidget(page.inspector.scatter)
    page.grab()
    return page.inspector.scatter


def test_values_at_the_limits_of_a_float_are_drawn(empty_page, workspace):
    tab = scatter_of(empty_page, workspace, RANDOM.choice([-1e150, 0.5, 1e150], 200))
    assert len(tab.plot.dots.data) == 200
    assert np.isfinite(tab.plot.viewRange()).all()


def test_a_skewed_axis_starts_as_a_log_and_unnamed_values_are_owned_up_to(empty_page, workspace):
    tab = scatter_of(empty_page, workspace, RANDOM.lognormal(5, 2, 200))
    assert tab.plot.getAxis("bottom").label.toPlainText().strip() == "x (log)"
    assert "of 40 values are named" in tab.caption.text()
    tab.logs[0].click()
    assert tab.plot.viewRange()[0][1] > 1000


def laid_out(text, width):
    layout, lines = QTextLayout(text), []
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        lines.append(line)
    layout.endLayout()
    return layout, lines


@pytest.mark.parametrize("shown", [for_display, lambda text: plain_label(text).text()])
def test_a_right_to_left_name_stays_before_its_operator_and_value(shown):
    text = shown("גיל ≥ 65 and עיר = חיפה")
    _layout, (line,) = laid_out(text, 10_000)
    places = [line.cursorToX(text.index(part) + 1)[0] for part in ("גיל", "≥", "65", "עיר", "חיפה")]
    assert places == sorted(places)


def test_a_condition_is_not_broken_at_its_operator():
    text = for_display("age ≥ 65 and town = Ulm")
    _layout, lines = laid_out(text, 1)
    assert [text[line.textStart()] for line in lines] == ["a", "a", "t"]


@pytest.mark.parametrize("height", range(60, 80, 4))
def test_prose_shows_no_part_of_a_line(qtbot, height):
    qtbot.addWidget(prose := Prose("", most_lines=9))
    prose.set_paragraphs(["word " * 200])
    prose.setFixedSize(200, height)
    prose.show()
    layout = prose.document().begin().layout()
    ends = [layout.lineAt(n).rect().bottom() + layout.position().y() for n in range(9)]
    assert min(abs(prose.viewport().height() - end) for end in ends) <= 1.5


def test_the_verdict_dot_keeps_its_colour_on_a_selected_row():
    plain, selected = (
        verdict_icon("supported").pixmap(16, mode).toImage()
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected)
    )
    assert plain == selected


def test_a_range_moves_to_the_next_line_whole(qapp):
    metrics, text = QFontMetrics(qapp.font()), "and insulin in [1.25, 17.5]"
    room = metrics.horizontalAdvance("and insulin in [1.25,") + 2
    layout, lines = laid_out(breakable(for_display(text), metrics, room), room)
    assert layout.text()[lines[1].textStart() :].split() == ["in", "[1.25,", "17.5]"]


@pytest.mark.parametrize("name", ["blast_furnace_slag", "Hochofenschlackenanteil"])
def test_a_long_name_in_a_narrow_cell_wraps_and_keeps_its_bound(qapp, name):
    text = breakable(for_display(f"{name} ≤ 120"), QFontMetrics(qapp.font()), 90)
    layout, lines = laid_out(text, 90)
    assert max(line.naturalTextWidth() for line in lines) <= 90
    assert layout.text().endswith("≤\u00a0120")


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.1, 1 / 3, 5 / 3, 9], "x in [0.333333, 1.66667]"),
        ([0, 0.125, 123456.789, 1e6], "x in [0.125, 123456.789]"),
        ([1, 1 + 2e-15, 1 + 4e-15, 1 + 8e-15], "x in [1.000000000000002, 1.000000000000004]"),
    ],
)
def test_endless_decimals_are_shown_rounded_outward(values, shown):
    assert Interval("x", *values[1:3]).shown(table_of(x=values).column("x")) == shown
