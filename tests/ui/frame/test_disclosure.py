"""The window says what a file holds, and what removing would cost, and its PDF holds no marker."""

import pytest
from pypdf import PdfReader

from narm_core.project.study import Study
from narm_core.table.options import RowFilter
from narm_core.table.recipe.editing import changed, with_filter
from narm_ui.frame.profiles import Profiles
from narm_ui.pdf import export_pdf
from narm_ui.rules.exporting import Exporter
from tests.markers import markers_in, planted
from tests.ui.driving import answer, choose_file, find_rules
from tests.ui.frame.test_ownership import edit


@pytest.mark.parametrize("seed", [0, 4])
def test_no_marker_is_in_the_pdf(qapp, tmp_path, seed):
    run = planted(seed, tmp_path).run
    export_pdf(tmp_path / "r.pdf", run, run.result.rules)
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert "D1" in text
    assert markers_in(text.encode()) == set()


def test_saving_asks_about_replaced_values(qtbot, working):
    edit(qtbot, working, changed, recodes={"x": {"1": "2"}})
    working.commands.save.trigger()
    assert 'values that you replaced in "x"' in answer(qtbot, working, "Cancel")


def test_what_removing_would_cost_is_named_beforehand(qtbot, working):
    find_rules(qtbot, working)
    edit(qtbot, working, with_filter, row_filter=RowFilter("x", low=17.0))
    working.commands.save.trigger()
    text = answer(qtbot, working, "Cancel")
    assert "You also lose" in text
    assert '"What goes' in text


def test_a_rules_file_a_profile_and_a_copy_each_say_what_they_hold(qtbot, main_window, tmp_path):
    run = planted(0, tmp_path).run
    main_window.workspace.add(Study(run.dataset, run.scheme, runs=(run,), shown_run=run))
    main_window.workspace.page_requested.emit("rules")
    exporter = main_window.findChild(Exporter)
    for start, name, words in (
        (lambda: exporter.export_rules(".json"), "r.json", "that you replaced or left out"),
        (main_window.findChild(Profiles).ask_to_save, "p.narm-profile", "Recode values of nurse"),
        (main_window.commands.share.trigger, "c.narm", '"club"'),
    ):
        start()
        choose_file(qtbot, main_window, tmp_path / name)
        assert words in answer(qtbot, main_window, "OK")
