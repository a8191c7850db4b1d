"""From a file of till lines or baskets to its rules."""

from PySide6.QtWidgets import QAbstractButton

from narm_core.compare.plan import Plan, Subject
from narm_core.compare.running import compare
from narm_core.project.reading import read_project
from narm_core.project.writing import write_project
from narm_core.reading.invented import till
from narm_core.settings import Settings
from narm_core.table.items import ItemColumn
from tests.core.algorithms.test_apriori import TEXTBOOK
from tests.ui.driving import PATIENCE, find_rules, open_table


def test_till_lines_give_their_pairs_from_the_data_page(qtbot, main_window, tmp_path):
    (path := tmp_path / "till.csv").write_bytes(till())
    open_table(qtbot, main_window, path)
    main_window.workspace.page_requested.emit("data")

    def offers():
        buttons = main_window.findChildren(QAbstractButton)
        return [b for b in buttons if b.isVisible() and "Group the rows" in b.text()]

    qtbot.waitUntil(lambda: bool(offers()), timeout=PATIENCE)
    offers()[0].click()
    rules = find_rules(qtbot, main_window).result.rules
    assert {"+".join(sorted(c.column for c in rule.conditions)) for rule in rules[:4]} == {
        "bread+butter",
        "cereal+milk",
        "gin+tonic",
        "pasta+sauce",
    }


def test_a_file_of_baskets_starts_with_apriori_and_is_kept_with_its_variants(
    qtbot, main_window, tmp_path
):
    (path := tmp_path / "five.csv").write_text("\n".join(TEXTBOOK).replace(" ", ","))
    study, workspace = open_table(qtbot, main_window, path), main_window.workspace
    assert study.settings == Settings("apriori")
    workspace.set_settings(Settings("apriori", min_support=0.4, min_confidence=0.6))
    rules = find_rules(qtbot, main_window).result.rules
    variants = ("apriori: min_support=0.4", "apriori: min_support=0.4, closed=true")
    workspace.add_comparison(compare(Plan((Subject(study.dataset),), variants, seeds=1)))
    write_project(tmp_path / "five.narm", workspace.project)
    project = read_project(tmp_path / "five.narm")
    assert len(rules) == 27
    assert project.studies[0].runs[0].result.rules == rules
    assert all(isinstance(c, ItemColumn) for c in project.studies[0].dataset.table.columns)
    assert tuple(series.algorithm for series in project.comparisons[0].series) == variants
