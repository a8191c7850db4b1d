import pandas as pd
import pytest

import narm_core
from narm_core.project.study import Study
from narm_core.reading.frames import from_frame
from narm_core.table.dataset import Dataset
from narm_ui.rules.using import UseDialog
from tests.cli.test_scoring import deals
from tests.ui.driving import PATIENCE, shown
from tests.ui.rules.driving import export_to


@pytest.fixture
def dialog(qtbot, empty_page, workspace):
    run = narm_core.mine(deals(), then="state=won", filter="age=18..", leave_out="id", jobs=1).run
    workspace.add(Study(run.dataset, run.scheme))
    workspace.add_run(workspace.study, run)
    empty_page.use.trigger()
    dialog = shown(qtbot, empty_page, UseDialog)
    dialog.add(Dataset("new", from_frame(deals(300, 1))))
    qtbot.waitUntil(dialog.export.isEnabled, timeout=PATIENCE)
    return dialog


@pytest.mark.parametrize(("tab", "best", "rows"), [(0, None, 300), (0, 25, 25), (1, None, None)])
def test_the_export_has_the_rows_on_screen(qtbot, empty_page, dialog, tmp_path, tab, best, rows):
    if best:
        dialog.only_best.click()
        dialog.count.setValue(best)
        assert dialog.outlook.text().startswith("In the best 25 rows, expect about")
    dialog.tabs.setCurrentIndex(tab)
    cells = dialog.tabs.currentWidget().cells
    on_screen = [cells.table.column("id").cell(row) for row in range(cells.rowCount())]
    dialog.export.click()
    export_to(qtbot, empty_page, tmp_path / "rows.csv")
    exported = pd.read_csv(tmp_path / "rows.csv", dtype={"id": str})
    assert exported["id"].tolist()[: len(on_screen)] == on_screen
    assert dialog.export.text() == f"&Export {len(exported)} rows…"
    if rows:
        ranks = exported.iloc[:, 0].dropna().tolist()
        assert (len(exported), ranks) == (rows, list(range(1, len(ranks) + 1)))
