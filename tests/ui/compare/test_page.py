import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from narm_core.algorithms.declaration import Algorithm
from narm_core.algorithms.job import Step
from narm_core.algorithms.registry import ALGORITHMS
from narm_core.compare.recipes import Recipe
from narm_core.compare.synthetic import generate
from narm_core.project.study import Study
from narm_core.reading.samples import open_sample
from narm_core.results import CurvePoint
from narm_core.settings import Settings
from narm_core.templates.scheme import explaining
from narm_desktop.cli import main
from narm_ui.compare.page import ComparePage
from narm_ui.compare.sweep import SweepDialog
from narm_ui.workspace import Workspace

COMPILING = 300_000


@pytest.fixture
def workspace():
    workspace = Workspace()
    made = generate(Recipe(rows=300, unrelated=0), "made")
    workspace.add(Study(made.dataset, made.scheme, planted=made.planted))
    return workspace


@pytest.fixture
def open_page(qtbot, workspace):
    def build(*algorithms):
        page = ComparePage(workspace)
        qtbot.addWidget(page)
        page.show()
        for row, name in enumerate(ALGORITHMS):
            tick(page.setup.algorithms, row, name in algorithms)
        page.setup.seeds.setValue(2)
        page.setup.equal_budget.setChecked(True)
        page.setup.budget.setValue(20_000)
        return page

    return build


def tick(ticks, row, on=True):
    ticks.item(row).setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)


def run(qtbot, page):
    with qtbot.waitSignal(page.worker.succeeded, timeout=COMPILING):
        page.start_button.click()


def shown(page):
    """The text of every cell, by statistic."""
    model = page.results.model
    return {
        model.headerData(column, Qt.Orientation.Horizontal).replace("\n", " "): [
            model.index(row, column).data() for row in range(model.rowCount())
        ]
        for column in range(model.columnCount())
    }


def test_the_table_equals_the_command_lines(qtbot, workspace, open_page, capsys):
    iris = open_sample("iris")
    species = iris.table.columns[-1].name
    workspace.add(Study(iris, explaining(species)))
    page = open_page("auto", "vmo", "genetic", "cvnar")
    run(qtbot, page)

    assert main(["compare", iris.path, "--then", species, "--seeds", "2", "--budget", "20000"]) == 0
    lines = capsys.readouterr().out.split("\n\n")[0].splitlines()
    printed = {cells[0]: cells[1:] for cells in (re.split(r" {2,}", line) for line in lines[2:])}
    cells = shown(page)
    assert len(cells.pop("Time (s)")) == 4
    assert cells == printed
    assert {"Share of optimum", "Lift", "Rows covered"} < set(cells)


def test_a_cell_drives_the_charts_and_leads_to_any_runs_rules(qtbot, workspace, open_page):
    page, study = open_page("vmo", "cvnar"), workspace.study
    run(qtbot, page)
    results = page.results
    results.table.setCurrentIndex(results.model.index(1, list(shown(page)).index("Recovery")))
    assert "Recovery" in results.boxes.getAxis("bottom").labelText
    assert [label.text for _, label in results.convergence.getPlotItem().legend.items] == [
        "QM_VMO",
        "CVNAR",
    ]

    workspace.remove(study)
    results.runs.selectRow(1)
    for _ in range(2):
        with qtbot.waitSignal(workspace.page_requested) as requested:
            results.show_rules.click()
    (study,) = workspace.studies
    settings = study.shown_run.result.settings
    assert requested.args == ["rules"]
    assert len(study.runs) == 1
    assert (settings.algorithm, settings.seed) == ("cvnar", 1)


def test_stop_and_a_failure_keep_the_other_runs(qtbot, open_page, monkeypatch, tmp_path):
    def moody(job):
        if job.settings.seed == 1:
            raise RuntimeError("<b>broken</b>")
        while job.settings.seed == 2 and not job.stop.requested:
            yield Step(0.5, 1)

    monkeypatch.setitem(ALGORITHMS, "moody", Algorithm("moody", "Moody", "free", "", "", moody))
    monkeypatch.setattr("narm_ui.compare.page.wait_for_kernels", lambda *_: None)
    page = open_page("moody")
    page.setup.seeds.setValue(3)
    page.start_button.click()
    qtbot.waitUntil(lambda: page.comparison is not None and len(page.comparison.trials) == 2)
    assert not page.start_button.isEnabled()
    with qtbot.waitSignal(page.worker.succeeded):
        page.stop_button.click()

    assert page.start_button.isEnabled()
    assert page.results.model.headerData(0, Qt.Orientation.Vertical) == "Moody\n1 failed"
    page.results.runs.selectRow(1)
    assert not page.results.show_rules.isEnabled()
    page.export(tmp_path / "out.tex")
    assert "Stopped after 2 of 3 runs." in (tmp_path / "out.tex").read_text("utf-8")


def test_the_choices_follow_the_workspace_and_the_algorithms(workspace, open_page):
    page, first = open_page("cvnar"), workspace.study
    setup = page.setup
    assert [setup.objective.itemData(n) for n in range(5)] == [
        None,
        *ALGORITHMS["cvnar"].objectives,
    ]
    assert not setup.prove.isEnabled()
    setup.same_thresholds.setChecked(True)
    setup.min_support.setValue(28)
    assert setup.plan().settings("cvnar", 0).min_support == 0.28

    workspace.add(second := Study(first.dataset))
    assert setup.chosen_studies() == [second]
    tick(setup.tables, 0)
    workspace.remove(second)
    assert setup.chosen_studies() == [first]
    workspace.remove(first)
    assert not (page.start_button.isEnabled() or page.watch_button.isEnabled())
    assert page.generate_button.isEnabled()


def test_every_comparison_is_kept_under_its_tables_name(qtbot, workspace, open_page):
    page = open_page("cvnar")
    for budget in (300, 2_000):
        page.setup.budget.setValue(budget)
        run(qtbot, page)
    titles = ["2. made: budget 2,000; CVNAR", "1. made: budget 300; CVNAR"]
    assert [page.choice.itemText(row) for row in range(page.choice.count())] == titles
    assert shown(page)["Candidates tried"][0].startswith("2,000")
    page.choice.setCurrentIndex(1)
    page.choice.activated.emit(1)
    assert shown(page)["Candidates tried"][0].startswith("300")
    for left in (1, 0):
        page.delete_button.click()
        assert len(workspace.comparisons) == page.choice.count() == left
    assert not (page.results.isVisible() or page.delete_button.isEnabled())
    workspace.undo()
    assert page.results.isVisible()


def test_many_quick_runs_are_drawn_a_few_times(qtbot, open_page, monkeypatch):
    page, drawn = open_page("cvnar"), []
    monkeypatch.setattr(page.results, "show_comparison", drawn.append)
    page._redraw.setInterval(COMPILING)
    page.setup.seeds.setValue(20)
    page.setup.budget.setValue(100)
    run(qtbot, page)
    assert [len(comparison.trials) for comparison in drawn] == [20]


def test_a_search_of_one_step_is_drawn_and_a_small_screen_gets_tabs(qtbot, open_page, monkeypatch):
    def sudden(job):
        yield Step(1.0, 50, curve=(CurvePoint(50, 0.5, 0.5),))

    monkeypatch.setitem(ALGORITHMS, "sudden", Algorithm("sudden", "Sudden", "free", "", "", sudden))
    monkeypatch.setattr("narm_ui.compare.page.wait_for_kernels", lambda *_: None)
    page = open_page("sudden")
    run(qtbot, page)
    spans = [np.ptp(item.getData()[0]) for item in page.results.convergence.listDataItems()]
    assert max(spans) > 0.3
    ((key, label),) = page.results.convergence.getPlotItem().legend.items
    assert (label.text, len(key.item.data)) == ("Sudden (one step)", 1)

    page.resize(880, 360)
    qtbot.waitUntil(page.results.tabs.isVisible)
    assert page.width() == 880 and not page.results.convergence.isVisible()
    page.results.tabs.setCurrentIndex(1)
    assert page.results.convergence.isVisible() and not page.results.table.isVisible()


def test_a_sweep_and_the_run_pages_settings_become_rows(qtbot, open_page, workspace):
    page = open_page("auto")
    page.setup.sweep_action.trigger()
    dialog = page.findChild(SweepDialog)
    for row in range(dialog.algorithm.count()):
        dialog.algorithm.setCurrentIndex(row)
        for setting in range(dialog.setting.count()):
            dialog.setting.setCurrentIndex(setting)
            assert len(dialog.variants) > 1, dialog.message.text()
    dialog.algorithm.setCurrentIndex(dialog.algorithm.findData("cvnar"))
    dialog.setting.setCurrentIndex(dialog.setting.findData("rules"))
    dialog.values.setText("0, 5")
    assert (dialog.variants, "from 1 to" in dialog.message.text()) == ([], True)
    dialog.values.setText("3, 5")
    dialog.accept()
    workspace.set_settings(Settings("cvnar", objective="leverage", parameters={"rules": 7}))
    page.setup.run_page_action.trigger()
    run(qtbot, page)
    assert [cell.split(" ")[0] for cell in shown(page)["Rules"]] == ["3.0", "5.0", "7.0"]
    assert page.results.model.headerData(0, Qt.Orientation.Vertical) == "CVNAR\nrules=3"
