from narm_core.mining import mine_table
from narm_core.results import Run
from narm_core.table.dataset import Dataset
from narm_core.templates.scheme import Scheme
from narm_ui.run.itemsets import ItemsetsDialog
from tests.core.algorithms.test_apriori import TEXTBOOK, apriori, baskets


def test_the_itemsets_are_shown_level_by_level_and_exported(qtbot, working, tmp_path):
    table, page = baskets(TEXTBOOK), working.show_page("run")
    assert not page.status.show_itemsets.isVisible()
    run = Run(Dataset("five", table), Scheme(), mine_table(table, Scheme(), apriori(0.4)))
    working.workspace.add_run(working.workspace.study, run)
    page.status.show_itemsets.click()
    dialog = page.findChild(ItemsetsDialog)
    qtbot.waitUntil(lambda: dialog.levels.count() > 0, timeout=120_000)

    def levels():
        return [dialog.levels.item(row).text() for row in range(dialog.levels.count())]

    assert levels() == ["Size 1 (5)", "Size 2 (8)", "Size 3 (4)"]
    dialog.levels.setCurrentRow(1)
    first = [dialog.model.index(0, column).data() for column in range(4)]
    assert first == ["beer = yes and diapers = yes", "3", "60.0%", "closed"]
    assert dialog.minimumSizeHint().width() <= 900 and dialog.minimumSizeHint().height() <= 430
    dialog.kind.setCurrentIndex(2)
    assert (levels(), dialog.model.rowCount()) == (["Size 3 (4)"], 4)
    dialog.export(tmp_path / "sets.csv")
    qtbot.waitUntil(lambda: "Exported" in dialog.summary.text())
    assert len((tmp_path / "sets.csv").read_text("utf-8-sig").splitlines()) == 5
