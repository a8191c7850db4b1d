"""One condition, with the controls that change it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QSizePolicy, QVBoxLayout, QWidget

from narm_core.conditions import Condition, Interval, Item
from narm_core.conditions.interval import parse_interval
from narm_core.errors import InputError
from narm_core.inspecting.editing import with_bound
from narm_core.rules.scale import scale_of
from narm_core.table.table import Column
from narm_ui.rules.controls import Choice, row, tool_button
from narm_ui.rules.inspector.bars import Histogram, ValueBars
from narm_ui.widgets.text import as_rich_text, heading, plain_label


class BoundEdit(QAbstractSpinBox):
    """A bound to type, or to step with the arrow keys. Empty means no limit."""

    stepped = Signal(int)

    def __init__(self, name: str, longest: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(as_rich_text(self.tr("Type it or use ↑ and ↓. Empty means no limit.")))
        self.setAccelerated(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lineEdit().setPlaceholderText(self.tr("any"))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(longest) + 32)

    def set_text(self, text: str) -> None:
        self.lineEdit().setText(text)
        self.lineEdit().setCursorPosition(0)
        if self.hasFocus():
            self.selectAll()

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self.stepped.emit(steps)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Card(QWidget):
    changed = Signal(object)
    """The condition that the user asks for."""

    def __init__(
        self, column: Column, controls: list[QWidget], bars: Histogram | ValueBars
    ) -> None:
        super().__init__()
        self.column, self.bars = column, bars
        self.drop = tool_button("close", self.tr("Drop this condition"), bare=True)
        self.caption = plain_label(wrap=True)
        name = heading(column.name, 1.0, wrap=True)
        name.setToolTip(as_rich_text(column.name))
        name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 4)
        layout.setSpacing(2)
        layout.addLayout(row(name, *controls, self.drop, stretch=name))
        layout.addWidget(bars)
        layout.addWidget(self.caption)
        self.first_control = next(c for c in controls if c.focusPolicy() != Qt.FocusPolicy.NoFocus)

    def show_condition(self, condition: Condition) -> None:
        raise NotImplementedError

    def show_caption(self, caption: str) -> None:
        self.caption.setText(caption)
        self.caption.setVisible(bool(caption))


class IntervalCard(Card):
    def __init__(self, column: Column, interval: Interval) -> None:
        self._scale = scale = scale_of(column, (interval.low, interval.high))
        self.histogram = Histogram(scale, interval)
        bounds = [b for b in (interval.low, interval.high, *column.extent) if b is not None]
        longest = "0" * min(18, max(6, *(len(scale.text(bound)) for bound in bounds)))
        self.low = BoundEdit(self.tr("Lower bound of {}").format(column.name), longest)
        self.high = BoundEdit(self.tr("Upper bound of {}").format(column.name), longest)
        controls = [plain_label(self.tr("from")), self.low, plain_label(self.tr("to")), self.high]
        super().__init__(column, controls, self.histogram)
        self.histogram.dragged.connect(self.changed)
        self.low.stepped.connect(lambda steps: self._step(steps, is_low=True))
        self.high.stepped.connect(lambda steps: self._step(steps, is_low=False))
        self.low.editingFinished.connect(self._take_typed)
        self.high.editingFinished.connect(self._take_typed)
        self.show_condition(interval)

    def show_condition(self, condition: Condition) -> None:
        assert isinstance(condition, Interval)
        self.histogram.interval = condition
        self.histogram.update()
        for edit, bound in ((self.low, condition.low), (self.high, condition.high)):
            edit.set_text("" if bound is None else self._scale.text(bound))

    def _step(self, steps: int, *, is_low: bool) -> None:
        self._take_typed()
        interval, scale = self.histogram.interval, self._scale
        bound, end = (interval.low, scale.least) if is_low else (interval.high, scale.greatest)
        moved = scale.step(end if bound is None else bound, steps, is_low=is_low)
        takes_all = moved <= end if is_low else moved >= end
        self.changed.emit(with_bound(interval, None if takes_all else moved, is_low=is_low))

    def _take_typed(self) -> None:
        low, high = self.low.text(), self.high.text()
        unlimited = Interval(self.column.name, None, None, self._scale.is_date)
        try:
            typed = parse_interval(self.column, low, high) if (low + high).strip() else unlimited
        except InputError as error:
            # The typed text stays, since the other bound may be the next to change.
            self.show_caption(self.tr("Not applied. {}").format(error))
        else:
            self.changed.emit(typed)


class ValueCard(Card):
    def __init__(self, column: Column, item: Item) -> None:
        self.value_bars = ValueBars(column, item.value)
        self.values = Choice(self.tr("Value of {}").format(column.name), 20)
        present = (column.labels[code] for code in column.label_counts.nonzero()[0])
        self.values.offer_names(dict.fromkeys([*present, item.value]), item.value)
        super().__init__(column, [plain_label(self.tr("is")), self.values], self.value_bars)
        self.value_bars.picked.connect(self._pick)
        self.values.activated.connect(lambda: self._pick(self.values.currentData()))

    def _pick(self, value: str) -> None:
        self.changed.emit(Item(self.column.name, value))

    def show_condition(self, condition: Condition) -> None:
        assert isinstance(condition, Item)
        self.value_bars.value = condition.value
        self.value_bars.update()
        self.values.setCurrentIndex(self.values.findData(condition.value))


def card_for(column: Column, condition: Condition) -> Card:
    if isinstance(condition, Interval):
        return IntervalCard(column, condition)
    return ValueCard(column, condition)
