"""Every page and dialog fits 1366 by 768 pixels at 150%, with a wide table and long names."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QDialog,
    QFileDialog,
    QPushButton,
    QTabBar,
    QToolButton,
)

from narm_core.results import CurvePoint
from narm_core.templates.scheme import explaining
from narm_ui.run.charts import Charts
from narm_ui.theme import set_theme
from narm_ui.widgets.plot import Plot
from tests.ui.controls import LAPTOP, entries, fits, least_size, reachable, settle
from tests.ui.driving import find_rules, open_table

NAME = "How satisfied were you, all things considered, with part {} of the service you received?"
OUTCOME = "Would you recommend the service to a friend or to a member of your family?"


@pytest.fixture
def window(qtbot, main_window, tmp_path, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: LAPTOP + QSize(10, 30))
    random = np.random.default_rng(0)
    table = pd.DataFrame({NAME.format(n): random.normal(size=300).round(2) for n in range(30)})
    agrees = table[NAME.format(0)] + table[NAME.format(1)] > 0
    table[OUTCOME] = np.where(agrees, "Yes, without any hesitation at all", "No, or not as it is")
    table.to_csv(path := tmp_path / f"{'a long name for a survey ' * 5}.csv", index=False)
    open_table(qtbot, main_window, path)
    main_window.workspace.set_scheme(explaining(OUTCOME))
    main_window.resize(LAPTOP)
    assert find_rules(qtbot, main_window).result.rules
    return main_window


def assert_within_reach(top):
    settle(top, 5)
    title = f"{type(top).__name__} {top.windowTitle()}"
    assert fits(least_size(top)), (title, least_size(top))
    assert fits(top.size()), (title, top.size())
    for button in reachable(top, QPushButton):
        if not button.visibleRegion().isEmpty():
            assert button.width() >= button.minimumSizeHint().width(), (title, button.text())


def assert_every_tab_fits(top):
    assert_within_reach(top)
    for bar in reachable(top, QTabBar):
        for tab in range(bar.count()) if bar.accessibleName() != "Pages" else ():
            bar.setCurrentIndex(tab)
            assert_within_reach(top)


def ways_to_a_dialog(window):
    """An entry that opens a dialog ends in an ellipsis. Some buttons that do so do not."""
    for button in reachable(window, QAbstractButton):
        if isinstance(button, QPushButton | QToolButton) and button.menu():
            yield from (a.trigger for a in entries(button.menu()) if a.text().endswith("…"))
        elif any(word in button.text() for word in ("…", "Explain")):
            yield button.click


def dialogs_seen(window, ways):
    seen = set()
    for opens in ways:
        opens()
        settle(window, 5)
        for dialog in (d for d in window.findChildren(QDialog) if d.isVisible()):
            if not isinstance(dialog, QFileDialog):
                assert_every_tab_fits(dialog)
                seen.add(type(dialog).__name__)
            dialog.close()
    return seen


def test_every_page_and_dialog_fits(window):
    commands = window.commands
    seen = dialogs_seen(window, [commands.manual.trigger, commands.about.trigger])
    for name in commands.pages:
        window.show_page(name)
        assert_within_reach(window)
        seen |= dialogs_seen(window, list(ways_to_a_dialog(window)))
        assert_every_tab_fits(window)
    assert len(seen) >= 14, seen


def test_the_list_of_rules_has_the_whole_width_and_shows_whole_verdicts(window):
    page = window.show_page("rules")
    assert page.sheet.isVisible()
    page.table_button.click()
    settle(window, 5)
    rules = page.pane.list
    verdict = rules.visualRect(rules.model().index(0, rules.model().column_of["verdict"]))
    assert verdict.right() < rules.viewport().width()
    assert rules.viewport().height() > LAPTOP.height() / 2
    rules.inspect_requested.emit()
    assert (page.inspector.isVisible(), rules.isVisible()) == (True, False)
    window.resize(1366, 740)
    settle(window, 5)
    assert (page.inspector.isVisible(), rules.isVisible()) == (True, True)


def test_an_unticked_box_has_an_outline_in_the_dark(qtbot):
    set_theme("dark")
    try:
        qtbot.addWidget(box := QCheckBox())
        picture = box.grab().toImage()
        levels = [picture.pixelColor(x, box.height() // 2).lightness() for x in range(16)]
    finally:
        set_theme("system")
    assert sum(level > 110 for level in levels) >= 2


def test_the_charts_of_a_run_stay_within_their_frames(qtbot):
    qtbot.addWidget(charts := Charts())
    series = {"Infected": 5.0, "Recovered": 400_000.0, "Dead": 9.0}
    charts.show_run([CurvePoint(tried, 1.0, 0.5, series) for tried in (10, 200_000)], ())
    charts.show()
    for width, count in ((900, 3), (500, 2)):
        charts.resize(width, 200)
        settle(charts, 1)
        plots = reachable(charts, Plot)
        assert len(plots) == count
        assert all(plot.getPlotItem().width() <= plot.width() for plot in plots)
