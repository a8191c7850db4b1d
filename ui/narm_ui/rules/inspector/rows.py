"""The rows that a rule covers, and its exceptions."""

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from narm_core.arrays import Ints
from narm_core.inspecting.editing import IF, THEN, Draft
from narm_core.inspecting.spread import Part, part_rows
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import columns_of
from narm_ui.rules.controls import Choice, row, tool_button
from narm_ui.rules.exporting import Exporter
from narm_ui.widgets.grid import TableGrid


class RowsTab(QWidget):
    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self._exporter = exporter
        self._draft: Draft | None = None
        self._rows: Ints = np.empty(0, np.int64)
        self._titles: dict[Part, str] = {
            "covered": self.tr("Rows that meet If"),
            "holds": self.tr("Rows where the rule holds"),
            "exceptions": self.tr("Exceptions"),
            "missed": self.tr("Rows that meet Then but not If"),
        }
        self.part, self.grid = Choice(self.tr("Which rows")), TableGrid()
        self.export = tool_button("export-variant", self.tr("Export rows"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 2)
        layout.addLayout(row(self.part, self.export, stretch=self.part))
        layout.addWidget(self.grid, 1)
        self.part.activated.connect(lambda: self._draft and self.present(self._draft))
        self.export.clicked.connect(self._export)

    def present(self, draft: Draft) -> None:
        self._draft, table = draft, draft.table
        rows = rule_rows(table, *draft.key)
        parts = {part: part_rows(rows, part) for part in self._titles}
        entries = [(f"{self._titles[p]} ({np.count_nonzero(m):,})", p) for p, m in parts.items()]
        self.part.offer(entries, self.part.currentData())
        self._rows = np.flatnonzero(parts[self.part.currentData()])
        rule_first = dict.fromkeys([*columns_of(draft.key[IF] + draft.key[THEN]), *table.by_name])
        self.grid.set_table(table.select(rule_first), self._rows)
        self.export.setEnabled(len(self._rows) > 0)

    def _export(self) -> None:
        if self._draft is not None:
            table, rows = self._draft.table, self._rows
            name = self._titles[self.part.currentData()]
            self._exporter.export_rows(self, name, len(rows), lambda: table.take(rows))
