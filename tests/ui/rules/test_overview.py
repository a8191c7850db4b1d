from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QImage

from narm_core.inspecting.overview import pareto_front
from narm_core.rules.measures import MEASURES
from narm_ui.theme import set_theme
from tests.sample_run import MARKUP
from tests.ui.driving import choose_file
from tests.ui.rules.driving import click_cell, click_plot, pick


def show(page, kind):
    page.tabs.setCurrentWidget(page.overview)
    page.overview.kind.setCurrentIndex(kind)
    return page.overview.plot


def percents(rule):
    return [100 * MEASURES[name].of(rule.counts) for name in ("support", "confidence")]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_the_front_is_the_points_that_nothing_beats(points):
    x, y = np.array(points, float).reshape(-1, 2).T
    beaten = {p for p in points for q in points if q != p and q[0] >= p[0] and q[1] >= p[1]}
    assert sorted(points[at] for at in pareto_front(x, y)) == sorted(set(points) - beaten)


def test_the_scatter_and_the_list_follow_each_other(page, rules):
    plot = show(page, 0)
    click_cell(page, 1)
    assert np.ravel(plot.ring.getData()).tolist() == percents(rules[1])
    click_plot(plot, *percents(rules[4]))
    assert page.pane.list.currentIndex().row() == 4
    page.pane.filters.verdicts["supported"].click()
    assert [len(points.data) for points in plot.points] == [0, 0, 1, 1, 1]
    pick(plot.up, "lift")
    assert plot.ring.getData()[1][0] == MEASURES["lift"].of(rules[4].counts)


def test_intervals_turn_to_the_current_rule_and_select_on_a_click(page, rules):
    plot = show(page, 1)
    assert plot.column.currentText() == "age"
    click_cell(page, 4)
    assert plot.column.currentText() == MARKUP
    assert (plot.bars[-1].rect().left(), plot.bars[-1].rect().right()) == (3, 6)
    click_plot(plot, 5, 1.5)
    assert page.browser.rule == rules[2]
    click_cell(page, 5)
    assert plot.column.currentText() == "day"


@pytest.mark.parametrize("kind", range(2))
def test_plots_save_as_pictures_and_follow_the_theme(qtbot, page, tmp_path, kind):
    click_cell(page, 2)
    show(page, kind)
    lightness = {}
    for theme in ("dark", "light"):
        set_theme(theme)
        qtbot.wait(10)
        page.overview.save.click()
        choose_file(qtbot, page, tmp_path / f"{theme}.png")
        lightness[theme] = QImage(tmp_path / f"{theme}.png").pixelColor(1, 1).lightness()
    set_theme("system")
    assert lightness["dark"] < 128 < lightness["light"]
    page.overview.save.click()
    choose_file(qtbot, page, tmp_path / "plot.svg")
    drawing = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert ("Front" if kind == 0 else MARKUP) in "".join(drawing.itertext())
    assert not drawing.findall(".//{*}image")


@pytest.mark.parametrize("kind", range(3))
def test_plots_cope_with_an_empty_list(page, kind):
    show(page, kind)
    page.browser.filter(search="nothing like this")
    assert page.overview.caption.toPlainText() == "No rule is listed."
    assert not page.overview.save.isEnabled()
