"""Asks for the one condition that a column may take."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from narm_core.conditions import Condition, offers_for
from narm_core.inspecting.spread import split
from narm_core.table.table import Column
from narm_ui.rules.controls import Choice, row
from narm_ui.rules.inspector.cards import Card, card_for
from narm_ui.widgets.buttons import dialog_buttons
from narm_ui.widgets.text import plain_label


class FixDialog(QDialog):
    """Counts the rows as the user edits, and accepts only a condition that some rows meet."""

    chosen = Signal(object)
    """The Condition, or None to leave the choice to the search."""

    def __init__(self, parent: QWidget, column: Column, fixed: Condition | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Fix a condition"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 80)
        self._column = column
        name = column.name
        # What was set for one subject is still there after a look at another.
        self._conditions = {c.subject(name): c for c in (*offers_for(column), fixed) if c}
        self.subject = Choice(self.tr("What to test"), 24)
        self.subject.offer_names(self._conditions, fixed.subject(name) if fixed else None)
        self.outcome = plain_label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        standard = QDialogButtonBox.StandardButton
        buttons = dialog_buttons(standard.Ok | standard.Cancel)
        self.ok = buttons.button(standard.Ok)
        self.free = buttons.addButton(
            self.tr("&Let the search choose"), QDialogButtonBox.ButtonRole.ResetRole
        )
        self.free.setVisible(fixed is not None)

        self._layout = QVBoxLayout(self)
        advice = self.tr("Rules that use this column will use exactly this condition.")
        self._layout.addWidget(plain_label(advice, wrap=True))
        if len(self._conditions) > 1:
            label = plain_label(self.tr("&Test"))
            label.setBuddy(self.subject)
            self._layout.addLayout(row(label, self.subject, stretch=self.subject))
        self.card = self._new_card()
        self._layout.addWidget(self.card)
        self._layout.addWidget(self.outcome, 1)
        self._layout.addWidget(buttons)

        self.subject.activated.connect(self._switch)
        self.free.clicked.connect(lambda: self._finish(None))
        buttons.accepted.connect(self._confirm)
        buttons.rejected.connect(self.reject)
        self._count()
        self.card.first_control.setFocus()

    @property
    def _condition(self) -> Condition:
        return self._conditions[self.subject.currentData()]

    @property
    def _rows(self) -> int:
        return int(np.count_nonzero(self._condition.rows(self._column)))

    @property
    def _is_unbounded(self) -> bool:
        return self._condition.bounds == (None, None)

    def _new_card(self) -> Card:
        card = card_for(self._column, self._condition)
        card.drop.hide()
        card.show_caption("")
        counted = self._condition.levels(self._column) >= 0
        card.bars.show_split(split(card.bars.binning, counted, np.zeros_like(counted)))
        card.changed.connect(self._change)
        return card

    def _switch(self) -> None:
        old, self.card = self.card, self._new_card()
        self._layout.replaceWidget(old, self.card)
        old.changed.disconnect(self._change)
        old.hide()
        old.deleteLater()
        self._count()

    def _change(self, condition: Condition) -> None:
        self._conditions[self.subject.currentData()] = condition
        self.card.show_condition(condition)
        self.card.show_caption("")
        self._count()

    def _count(self) -> None:
        if self._is_unbounded:
            self.outcome.setText(
                self.tr("Type a bound, or drag one in. Else the search finds them.")
            )
            return
        message = self.tr("True for {0:,} of {1:,} rows.")
        self.outcome.setText(message.format(self._rows, len(self._column.values)))

    def _confirm(self) -> None:
        if not self.card.apply_typed():
            return
        if self._rows:
            self._finish(None if self._is_unbounded else self._condition)
        else:
            self.card.show_caption(self.tr("No row meets this condition. Widen it."))

    def _finish(self, condition: Condition | None) -> None:
        self.accept()
        self.chosen.emit(condition)
