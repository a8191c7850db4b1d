"""Asks for an interval of one numeric or date column."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from narm_core.conditions import Interval
from narm_core.conditions.interval import bound_for, parse_interval
from narm_core.errors import InputError
from narm_core.rules.matching import condition_rows
from narm_core.rules.text import condition_text
from narm_core.table.table import Column, Table
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.column_words import ColumnWords
from narm_ui.widgets.text import heading, plain_label


class RangeDialog(QDialog):
    """Counts the rows as the user types, and accepts only an interval that holds some."""

    chosen = Signal(object)
    """The Interval, or None where both ends were left empty."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        help_text: str,
        column: Column,
        ends: tuple[float | None, float | None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self._column = column
        self._interval: Interval | None = None
        self.low = QLineEdit(bound_for(column, ends[0], is_low=True))
        self.high = QLineEdit(bound_for(column, ends[1], is_low=False))
        self.outcome = plain_label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        standard = QDialogButtonBox.StandardButton
        buttons = dialog_buttons(standard.Ok | standard.Cancel)
        self.ok = buttons.button(standard.Ok)

        form = QFormLayout(self)
        form.addRow(heading(column.name, wrap=True))
        form.addRow(plain_label(ColumnWords(self).contents(column), muted=True))
        form.addRow(plain_label(help_text, wrap=True))
        form.addRow(self.tr("At &least"), self.low)
        form.addRow(self.tr("At &most"), self.high)
        form.addRow(self.outcome)
        form.addRow(buttons)

        for field in (self.low, self.high):
            field.setPlaceholderText(self.tr("No limit"))
            field.setClearButtonEnabled(True)
            field.textChanged.connect(self._read)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._interval))
        self._read()

    def _read(self) -> None:
        low, high = self.low.text().strip(), self.high.text().strip()
        try:
            self._interval = parse_interval(self._column, low, high) if low or high else None
        except InputError as error:
            self._report(str(error), False)
            return
        if self._interval is None:
            self._report("", True)
            return
        table = Table((self._column,))
        rows = int(np.count_nonzero(condition_rows(table, self._interval)))
        message = self.tr("{0} is true for {1:,} of {2:,} rows.")
        total = len(self._column.values)
        self._report(message.format(condition_text(self._interval, table), rows, total), rows > 0)

    def _report(self, message: str, acceptable: bool) -> None:
        self.outcome.setText(message)
        self.ok.setEnabled(acceptable)
