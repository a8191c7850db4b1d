"""Asks for a target: its limits, how often it must be met, and the columns that can be set."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import structs
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QListView,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from narm_core.conditions import Condition, Item
from narm_core.conditions.interval import bound_for, parse_interval
from narm_core.errors import InputError
from narm_core.rules.matching import condition_rows
from narm_core.rules.text import percent
from narm_core.settings import Settings
from narm_core.summary.target import limits_in, scheme_reaching
from narm_core.table.table import Column, Table
from narm_core.table.words import left_to_right
from narm_core.templates.scheme import Scheme
from narm_core.templates.space import unusable
from narm_ui.ask.ticks import TickList
from narm_ui.widgets.icons import icon
from narm_ui.widgets.text import heading, named, plain_label

_MOST_LIMITS, _MOST_VALUES = 6, 200
_USUAL_PERCENT = 90


def _choice(name: str) -> QComboBox:
    box = named(QComboBox(minimumContentsLength=12), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


class LimitRow(QWidget):
    """A column with its lowest and highest value, or with one of its labels."""

    changed = Signal()

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        super().__init__()
        self._table = table
        self.columns, self.value = _choice(self.tr("Column")), _choice(self.tr("Value"))
        self.columns.addItem(self.tr("Choose a column…"))
        self.columns.setMinimumContentsLength(20)
        for name in names:
            self.columns.addItem(left_to_right(name), name)
        self.low = named(QLineEdit(), self.tr("At least"))
        self.high = named(QLineEdit(), self.tr("At most"))
        self.remove = named(QToolButton(autoRaise=True), self.tr("Remove this limit"))
        self.remove.setIcon(icon("close"))
        self.remove.setToolTip(self.remove.accessibleName())
        at_least, at_most = plain_label(self.tr("at least")), plain_label(self.tr("at most"))
        self._of_numbers = at_least, self.low, at_most, self.high
        self._of_labels = plain_label(self.tr("is")), self.value
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.columns, *self._of_numbers, *self._of_labels):
            layout.addWidget(widget, widget in (self.low, self.high, self.value))
        layout.addStretch(0)
        layout.addWidget(self.remove)
        self.columns.currentIndexChanged.connect(self._follow_column)
        self.value.currentIndexChanged.connect(self.changed)
        for field in (self.low, self.high):
            field.setPlaceholderText(self.tr("no limit"))
            field.textChanged.connect(self.changed)
        self._follow_column()

    @property
    def column(self) -> Column | None:
        return self._table.by_name.get(self.columns.currentData())

    def limit(self) -> Condition | None:
        """None until a column is chosen. Raises InputError."""
        if (column := self.column) is None:
            return None
        if column.is_ordered:
            return parse_interval(column, self.low.text(), self.high.text())
        return Item(column.name, self.value.currentData())

    def show_limit(self, limit: Condition) -> None:
        self.columns.setCurrentIndex(max(0, self.columns.findData(limit.column)))
        if self.column is not None and limit.bounds is not None:
            self.low.setText(bound_for(self.column, limit.bounds[0], is_low=True))
            self.high.setText(bound_for(self.column, limit.bounds[1], is_low=False))
        elif limit.labels:
            self.value.setCurrentIndex(max(0, self.value.findData(limit.labels[0])))

    def _follow_column(self) -> None:
        column, was_blocked = self.column, self.blockSignals(True)
        for field in (self.low, self.high, self.value):
            field.clear()
        if column is not None and column.is_ordered:
            span = self.tr("The values run from {} to {}.").format(
                *map(column.brief, column.extent)
            )
            for field in (self.low, self.high):
                field.setToolTip(span)
        elif column is not None:
            counts = column.label_counts
            for code in np.argsort(-counts, kind="stable")[
                : min(_MOST_VALUES, np.count_nonzero(counts))
            ]:
                self.value.addItem(left_to_right(column.labels[code]), column.labels[code])
        for widget in self._of_numbers:
            widget.setVisible(column is None or column.is_ordered)
            widget.setEnabled(column is not None)
        for part in self._of_labels:
            part.setVisible(column is not None and not column.is_ordered)
        self.blockSignals(was_blocked)
        self.changed.emit()


class TargetForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._table, self._names = Table(()), list[str]()
        self.limits: list[LimitRow] = []
        self.add = QPushButton(icon("plus"), self.tr("Add a limit"), autoDefault=False)
        self.usual = plain_label(wrap=True, muted=True)
        self.share = named(QDoubleSpinBox(decimals=1, suffix="%"), self.tr("Share to reach"))
        self.share.setRange(0.1, 100)
        self.share.setValue(_USUAL_PERCENT)
        self.controls = TickList(self.tr("Columns that you control"))
        self.controls.list.setWrapping(True)
        self.controls.list.setUniformItemSizes(False)
        self.controls.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.controls.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.controls.list.setFixedHeight(8 * self.fontMetrics().height())
        self._rows = QVBoxLayout()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(heading(self.tr("The target"), 1))
        layout.addLayout(self._rows)
        layout.addLayout(_row(self.add, self.usual))
        before, after = self.tr("It must be met in at least"), self.tr("of the rows.")
        layout.addLayout(_row(plain_label(before), self.share, plain_label(after)))
        layout.addSpacing(self.fontMetrics().height() // 2)
        layout.addWidget(heading(self.tr("Columns that you control"), 1))
        layout.addWidget(self.controls)
        self.add.clicked.connect(lambda: self.add_limit().columns.setFocus())
        self.share.valueChanged.connect(self.changed)
        self.controls.changed.connect(self.changed)

    def set_table(
        self, table: Table, scheme: Scheme | None = None, settings: Settings | None = None
    ) -> None:
        """It shows the scheme's target, if it has one. Else what was typed for the table stays."""
        scheme = scheme or Scheme()
        wanted = settings.min_confidence if settings and settings.algorithm == "auto" else None
        limits = [c for c in limits_in(scheme) if c.column in table.by_name] if wanted else []
        if table is self._table and not limits:
            return
        was_blocked, self._table = self.blockSignals(True), table
        self._names = [column.name for column in table.columns if unusable(column) is None]
        for row in list(self.limits):
            self._drop(row)
        entries = {name: scheme.column(name) for name in self._names}
        used = [n for n, e in entries.items() if e.placement.position != "nowhere" or e.values]
        self.controls.offer(self._names, used)
        for limit in limits[:_MOST_LIMITS]:
            self.add_limit().show_limit(limit)
        if not limits:
            self.add_limit()
        elif wanted:
            self.share.setValue(100 * wanted)
        self.blockSignals(was_blocked)

    def add_limit(self) -> LimitRow:
        row = LimitRow(self._table, self._names)
        self.limits.append(row)
        self._rows.addWidget(row)
        first = [self.limits[-2].remove] if self.limits[1:] else []
        chain = [*first, row.columns, row.low, row.high, row.value, row.remove]
        ticks = self.controls.search, self.controls.list, self.controls.all, self.controls.none
        for pair in pairwise([*chain, self.add, self.share, *ticks]):
            self.setTabOrder(*pair)
        row.changed.connect(self._refresh)
        row.remove.clicked.connect(lambda: self._remove(row))
        self._refresh()
        return row

    @property
    def problem(self) -> str:
        """Why it cannot be asked yet; else empty."""
        try:
            share = self._share_now(self._limits())
        except InputError as error:
            return str(error)
        if not share:
            return self.tr("No row meets all these limits. Widen one of them.")
        return "" if self.controls.ticked else self.tr("Tick the columns that you control.")

    def asked(self, scheme: Scheme, settings: Settings) -> tuple[Scheme, Settings]:
        """Of what is given, only the seed and Auto's effort are kept. Raises InputError."""
        parameters = settings.parameters if settings.algorithm == "auto" else {}
        wanted = round(self.share.value() / 100, 4)
        aimed = scheme_reaching(self._limits(), self.controls.ticked)
        return (
            structs.replace(aimed, max_left=scheme.max_left),
            Settings(seed=settings.seed, min_confidence=wanted, parameters=parameters),
        )

    def _limits(self) -> list[Condition]:
        limits = [limit for row in self.limits if (limit := row.limit()) is not None]
        if not limits:
            raise InputError(self.tr("Choose a column for the target, and give its limit."))
        if len({limit.column for limit in limits}) < len(limits):
            raise InputError(self.tr("Two limits are on one column. Give both ends in one line."))
        return limits

    def _share_now(self, limits: list[Condition]) -> float:
        known = np.logical_and.reduce([self._table.column(c.column).known for c in limits])
        met = np.logical_and.reduce([condition_rows(self._table, c) for c in limits])
        return int(met.sum()) / max(1, int(known.sum()))

    def _drop(self, row: LimitRow) -> None:
        self.limits.remove(row)
        self._rows.removeWidget(row)
        row.hide()
        row.deleteLater()

    def _remove(self, row: LimitRow) -> None:
        self.add.setFocus()
        self._drop(row)
        self._refresh()

    def _refresh(self) -> None:
        aimed = {row.column.name for row in self.limits if row.column is not None}
        self.controls.offer([n for n in self._names if n not in aimed], self.controls.model.ticked)
        for row in self.limits:
            row.remove.setVisible(len(self.limits) > 1)
        self.add.setEnabled(len(self.limits) < min(_MOST_LIMITS, len(self._names) - 1))
        try:
            share = percent(self._share_now(self._limits()))
            self.usual.setText(self.tr("As it is, {} of the rows meet it.").format(share))
        except InputError:
            self.usual.clear()
        self.changed.emit()


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget, 100 * (widget is widgets[-1]))
    return row
