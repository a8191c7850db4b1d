"""Asks which values of a categorical or text column to keep."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QVBoxLayout,
    QWidget,
)

from narm_core.table.table import Column
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.sizing import resize_within_screen
from narm_ui.widgets.text import heading, plain_label
from narm_ui.widgets.value_list import ValueList


class ValuesDialog(QDialog):
    chosen = Signal(object)
    """The values to keep; none if that is every row."""

    def __init__(self, parent: QWidget, column: Column, kept: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Filter rows"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        resize_within_screen(self, 420, 460)
        self._column = column
        ticked = [column.code_of[value] for value in kept or column.labels]
        self.list = ValueList(column, ticked)
        self.outcome = plain_label(wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = dialog_buttons(standard.Ok | standard.Cancel)
        self.ok = buttons.button(standard.Ok)

        layout = QVBoxLayout(self)
        layout.addWidget(heading(column.name, wrap=True))
        layout.addWidget(plain_label(self.tr("Only the rows with a ticked value are used.")))
        layout.addWidget(self.list, 1)
        layout.addWidget(self.outcome)
        layout.addWidget(buttons)

        self.list.changed.connect(self._count)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._announce)
        self._count()

    def _kept_rows(self) -> int:
        """With every value ticked there is no filter, so rows with a missing cell stay too."""
        rows, total = self._column.label_counts[self.list.ticked].sum(), len(self._column.values)
        return total if rows + self._column.missing == total else int(rows)

    def _count(self) -> None:
        rows, total = self._kept_rows(), len(self._column.values)
        self.outcome.setText(self.tr("Keeps {0:,} of {1:,} rows.").format(rows, total))
        self.ok.setEnabled(rows > 0)

    def _announce(self) -> None:
        column = self._column
        codes = [code for code in self.list.ticked if column.label_counts[code]]
        everything = self._kept_rows() == len(column.values)
        self.chosen.emit(() if everything else tuple(column.labels[code] for code in codes))
