import time
from dataclasses import replace

import pytest
from msgspec import structs
from PySide6.QtWidgets import QApplication

from narm_core.project.study import Study
from narm_core.reading.samples import open_sample
from narm_core.settings import Settings
from narm_core.table.recipe.editing import with_left_out, with_name
from narm_core.templates.scheme import Scheme, explaining
from narm_ui.run import runner
from tests.ui.driving import answer, find_rules, open_table, start_searching

ENDLESS = Settings("scripted", parameters={"endless": True})


@pytest.fixture
def page(working):
    return working.show_page("run")


@pytest.fixture
def searching(qtbot, working, page):
    working.workspace.set_settings(ENDLESS)
    start_searching(qtbot, working)
    return working


def stop(qtbot, window):
    with qtbot.waitSignal(window.runner.ended):
        window.pages.page("run").stop_button.click()


def test_a_run_is_shown_live_and_stop_keeps_its_rules(qtbot, searching, page):
    qtbot.waitUntil(lambda: "left" in page.status.detail.text())
    assert page.status.detail.text().startswith("1 rule so far")
    assert not page.start_button.isEnabled()
    assert [list(axis) for axis in page.charts.rules.dots.getData()] == [[50], [100]]
    assert page.charts.fitness.lines["Mean"].yData[-1] == 0.5
    assert page.charts.series.isVisible()
    assert list(page.charts.series.lines) == ["Alive"]
    stop(qtbot, searching)
    result = searching.workspace.study.shown_run.result
    assert result.stopped
    assert len(result.rules) == 1
    assert "A note." in page.status.detail.text()
    assert searching.pages.is_showing("run")
    page.status.show_rules.click()
    assert searching.pages.is_showing("rules")


@pytest.mark.parametrize(("glance", "ends_on"), [(1000, "rules"), (0, "run")])
def test_find_rules_leads_to_them_unless_the_charts_were_followed(
    qtbot, working, monkeypatch, glance, ends_on
):
    monkeypatch.setattr("narm_ui.main_window._GLANCE_SECONDS", glance)
    find_rules(qtbot, working)
    assert working.pages.is_showing(ends_on)


def test_a_second_start_neither_replaces_nor_adds_to_the_run(qtbot, searching):
    searching.workspace.run_requested.emit()
    stop(qtbot, searching)
    assert len(searching.workspace.study.runs) == 1


def test_a_run_ends_in_its_own_table_while_another_is_shown(qtbot, searching, small_csv):
    open_table(qtbot, searching, small_csv)
    stop(qtbot, searching)
    assert [len(study.runs) for study in searching.workspace.studies] == [1, 0]
    assert searching.pages.is_showing("ask")


def test_a_run_keeps_the_table_it_started_on(qtbot, searching):
    before = searching.workspace.study.dataset
    searching.workspace.set_dataset(with_left_out(before, ["y"]))
    stop(qtbot, searching)
    assert searching.workspace.study.shown_run.dataset is before


def test_closing_the_table_ends_its_run(qtbot, searching):
    study = searching.workspace.study
    searching.commands.close_table.trigger()
    answer(qtbot, searching, "Close table")
    assert not searching.runner.busy
    qtbot.wait(50)
    assert searching.start_page.isVisible()
    assert not study.runs


def test_compiling_is_explained_and_can_be_stopped(qtbot, working, page, monkeypatch):
    def compile_forever(_, stop):
        while not stop.requested:
            yield
            time.sleep(0.01)

    monkeypatch.setattr(runner, "prepare_kernels", compile_forever)
    page.start_button.click()
    qtbot.waitUntil(lambda: "only once" in page.status.detail.text())
    assert "first time only" in working.activity.label.text()
    stop(qtbot, working)
    assert not working.workspace.study.runs
    assert page.start_button.isEnabled()


def test_a_refusal_names_its_cause_and_the_rules_stay(qtbot, working, page):
    run = find_rules(qtbot, working)
    working.workspace.set_scheme(Scheme(others="left"))
    assert find_rules(qtbot, working) is run
    assert page.isVisible()
    assert "No usable column may go in Then" in page.status.detail.text()


def test_finding_nothing_gives_the_cause_first(qtbot, working, page):
    working.workspace.set_settings(Settings("scripted", min_support=0.9))
    working.show_page("data")
    cause = find_rules(qtbot, working).result.notes[0]
    assert working.pages.currentWidget().pane.empty.text.text() == cause
    working.show_page("run")
    assert page.status.headline.text() == "No rule was found"
    assert page.status.detail.text().splitlines()[0] == cause


def test_uncertain_rules_are_counted_and_shown(qtbot, working, page):
    found = find_rules(qtbot, working)
    (rule,) = found.result.rules
    doubtful = structs.replace(rule, evidence=structs.replace(rule.evidence, verdict="uncertain"))
    result = structs.replace(found.result, rules=(), set_aside=(doubtful,))
    working.workspace.add_run(working.workspace.study, replace(found, result=result))
    working.show_page("run")
    assert page.status.headline.text() == "No rule is credible, 1 uncertain"
    page.status.show_rules.click()
    rules = working.pages.currentWidget()
    assert (rules.browser.listed, rules.pane.count.text()) == ([doubtful], "1 uncertain")
    assert rules.runs.currentText().endswith("(Scripted, 1 uncertain)")


def test_a_past_run_can_be_shown_reused_copied_and_deleted(qtbot, working, page):
    workspace, history = working.workspace, page.history
    workspace.set_scheme(explaining("kind"))
    workspace.set_settings(Settings("scripted", seed=3, min_support=0.07))
    first = find_rules(qtbot, working)
    workspace.set_scheme(Scheme())
    workspace.set_settings(Settings("scripted"))
    second = find_rules(qtbot, working)
    assert history.model.index(1, 1).data() == "What goes with kind?"
    assert [history.model.index(row, 6).data() for row in (0, 1)] == [
        "defaults",
        "support ≥ 7%, seed 3",
    ]

    history.view.setCurrentIndex(history.model.index(1, 0))
    assert workspace.study.shown_run is first
    history.copy.trigger()
    assert (
        "--then kind --algorithm scripted --seed 3 --min-support 0.07"
        in QApplication.clipboard().text()
    )
    workspace.set_dataset(with_name(first.dataset, "kind", "class"))
    workspace.set_scheme(Scheme())
    history.reuse.trigger()
    assert workspace.study.scheme == explaining("class")
    assert page.setup.form.fields["seed"].value() == 3

    history.delete.trigger()
    (left,) = workspace.study.runs
    assert left.result.settings == second.result.settings
    assert workspace.study.shown_run is left
    working.commands.undo.trigger()
    assert len(workspace.study.runs) == 2


def test_the_front_is_drawn_while_it_is_searched(qtbot, working, page):
    working.workspace.add(Study(open_sample("iris")))
    working.workspace.set_settings(Settings("cvnar", objective="pareto", budget=10**9))
    page.start_button.click()
    qtbot.waitUntil(lambda: len(page.charts.front.dots.data) > 10, timeout=300_000)
    assert working.runner.busy
    assert page.charts.front.isVisible() and not page.charts.rules.isVisible()
    stop(qtbot, working)
    rules = working.workspace.study.shown_run.result.rules
    supports = [100 * rule.counts.both / 150 for rule in rules]
    assert list(page.charts.front.dots.getData()[0]) == pytest.approx(supports)
