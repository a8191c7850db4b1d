from narm_core.table.recipe import editing, preparing
from narm_core.templates.items import scheme_from_items
from narm_ui.rules.next_file import TrialDialog
from tests.ui.driving import PATIENCE, find_rules, open_table, shown

CSV = "ozone,sun,note\n" + "".join(
    f"{0 if n % 7 == 0 else n % 50 + 1},{'high' if n % 50 > 24 else 'low'},a\n"
    for n in range(0, 900, 3)
)


def test_a_file_that_is_tried_gets_the_first_tables_recipe(qtbot, main_window, tmp_path):
    (tmp_path / "air.csv").write_text(CSV)
    dataset = open_table(qtbot, main_window, tmp_path / "air.csv").dataset
    dataset = preparing.with_computed(editing.with_missing(dataset, "ozone", ["0"]), "x", "ozone*2")
    main_window.workspace.set_dataset(dataset)
    main_window.workspace.set_scheme(scheme_from_items(dataset.table, ["x"], ["sun"], []))
    assert find_rules(qtbot, main_window).result.rules
    page = main_window.show_page("rules")
    qtbot.waitUntil(lambda: bool(page.browser.listed), timeout=PATIENCE)
    page.trial_button.click()
    dialog = shown(qtbot, page, TrialDialog)
    dialog.opener.open_path(tmp_path / "air.csv")
    qtbot.waitUntil(lambda: bool(dialog.retest.after), timeout=PATIENCE)
    assert [rule.counts for rule in dialog.retest.after] == [r.counts for r in dialog.retest.before]
    assert "Treat as missing in ozone: 0; x = [ozone]*2" in dialog.summary.toPlainText()
