"""A Data page on its own, and the ways to drive it."""

from functools import partial

from PySide6.QtCore import Qt

from narm_core.project.study import Study
from narm_ui.data.page import DataPage
from narm_ui.widgets.text import show_problem
from narm_ui.workspace import Workspace
from tests.ui.driving import PATIENCE, shown


class Browser:
    def __init__(self, qtbot, dataset):
        self.qtbot, self.workspace = qtbot, Workspace()
        self.workspace.add(Study(dataset))
        self.page = DataPage(self.workspace)
        self.workspace.editor.refused.connect(partial(show_problem, self.page))
        qtbot.addWidget(self.page)
        self.page.resize(1340, 640)
        self.page.show()
        self.settle()

    def settle(self):
        page = self.page
        workers = page.editor.worker, page.survey.worker, page.grid.sorter
        self.qtbot.waitUntil(lambda: not any(w.busy for w in workers), timeout=PATIENCE)

    @property
    def table(self):
        self.settle()
        return self.workspace.study.dataset.table

    def cells(self, name):
        place, cells = list(self.table.by_name).index(name), self.page.grid.cells
        return [cells.text(row, place) for row in range(cells.rowCount())]

    def details(self):
        self.settle()
        columns, role = self.page.list.columns, Qt.ItemDataRole.AccessibleDescriptionRole
        return [columns.index(row).data(role) for row in range(columns.rowCount())]

    def toggle(self, name):
        self.page.select(name)
        self.qtbot.keyClick(self.page.list, Qt.Key.Key_Space)

    def rename(self, name, new_name):
        self.page.select(name)
        self.page.inspector.name.selectAll()
        self.qtbot.keyClicks(self.page.inspector.name, new_name)
        self.qtbot.keyClick(self.page.inspector.name, Qt.Key.Key_Return)

    def filter_dialog(self, name, kind):
        self.page.select(name)
        self.page.inspector.filter.click()
        return shown(self.qtbot, self.page, kind)
