"""A condition drawn over the bars of its column."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from narm_core.conditions import Interval
from narm_core.conditions.kind import Slots
from narm_core.inspecting.editing import with_bound
from narm_core.inspecting.rates import rates_along
from narm_core.inspecting.spread import Split, shown_slots
from narm_core.rules.scale import Scale
from narm_core.rules.text import percent
from narm_core.table.table import Column
from narm_ui.widgets.colours import BLUE, GREY, VERMILION, accent_ink
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.text import as_rich_text

_MARGIN = 8
_BARS_HEIGHT = 50
_MOST_BARS = 60
_FEWEST_FOR_A_SHARE = 10
_LEAST_LETTERS = 5
_OUTSIDE_OPACITY = 0.35


class _Bars(QWidget):
    def __init__(self, binning: Scale | Column) -> None:
        super().__init__()
        self.binning = binning
        self.split: Split | None = None
        self.setFixedHeight(_BARS_HEIGHT + self.fontMetrics().height() + 2)

    def show_split(self, split: Split) -> None:
        self.split = split
        self.update()

    @property
    def area(self) -> QRectF:
        return QRectF(_MARGIN, 0, self.width() - 2 * _MARGIN, _BARS_HEIGHT)

    @property
    def _caption_area(self) -> QRectF:
        return QRectF(_MARGIN, _BARS_HEIGHT + 2, self.area.width(), self.fontMetrics().height())

    def _share_at(self, event: QMouseEvent) -> float:
        return (event.position().x() - _MARGIN) / self.area.width()

    def _draw_bars(self, painter: QPainter, bars: list[int], gap: float) -> None:
        if self.split is None or not bars:
            return
        area, width = self.area, self.area.width() / len(bars)
        unit = (area.height() - 3) / max(1, self.split.rows[bars].max())
        for slot, bar in enumerate(bars):
            for counts, colour in (
                (self.split.rows, GREY.lighter(115)),
                (self.split.meeting, BLUE),
            ):
                height = max(1.0, counts[bar] * unit) if counts[bar] else 0.0
                left = area.left() + slot * width + gap / 2
                painter.fillRect(QRectF(left, area.bottom() - height, width - gap, height), colour)

    def _draw_chosen(self, painter: QPainter, chosen: QRegion, bars: list[int], gap: float) -> None:
        """The bars are faint, except for the part that the condition takes."""
        painter.setOpacity(_OUTSIDE_OPACITY)
        self._draw_bars(painter, bars, gap)
        painter.setOpacity(1)
        painter.save()
        painter.setClipRegion(chosen)
        painter.fillRect(self.rect(), self.palette().base())
        tint = QColor(BLUE)
        tint.setAlpha(30)
        painter.fillRect(self.rect(), tint)
        self._draw_bars(painter, bars, gap)
        painter.restore()
        painter.setPen(self.palette().placeholderText().color())
        painter.drawLine(self.area.bottomLeft(), self.area.bottomRight())

    def _draw_rates(self, painter: QPainter, bars: list[int]) -> None:
        """On a scale of its own, which the figure at its highest point gives."""
        if self.split is None or not self.split.meeting[bars].any():
            return
        rows, meeting = self.split.rows[bars], self.split.meeting[bars]
        is_line = isinstance(self.binning, Scale)
        if is_line:
            places, rates = rates_along(Split(rows, meeting))
        else:
            # A handful of rows would set the scale with a share that is mostly luck.
            sure = rows >= min(_FEWEST_FOR_A_SHARE, rows[meeting > 0].max())
            places, rates = np.array([sure.nonzero()[0] + 0.5, meeting[sure] / rows[sure]])
        area = self.area.adjusted(0, self.fontMetrics().ascent() / 2, 0, -1)
        xs = area.left() + places * area.width() / len(bars)
        points = list(map(QPointF, xs, area.bottom() - rates / rates.max() * area.height()))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(VERMILION, 1.5))
        painter.setBrush(VERMILION)
        if is_line:
            painter.drawPolyline(points)
        for point in points:
            painter.drawEllipse(point, *[1 if is_line else 2.5] * 2)
        self._draw_peak(painter, points[int(rates.argmax())], percent(rates.max()))
        painter.restore()

    def _draw_peak(self, painter: QPainter, peak: QPointF, text: str) -> None:
        metrics = self.fontMetrics()
        room = QRectF(peak.x() + 6, 0, metrics.horizontalAdvance(text) + 4, metrics.ascent() + 1)
        if room.right() > self.area.right() - _MARGIN:
            room.moveRight(peak.x() - 6)
        painter.fillRect(room, self.palette().base())
        painter.setPen(accent_ink(self.palette()))
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter, text)


class Histogram(_Bars):
    """A press takes hold of the nearer bound. Dragging one off the end leaves it open."""

    dragged = Signal(object)
    """The new interval."""

    def __init__(self, scale: Scale, interval: Interval) -> None:
        super().__init__(scale)
        self._scale = scale
        self.interval = interval
        self._holds_low = True
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleName(self.tr("Histogram of {}").format(interval.column))

    @property
    def _shares(self) -> tuple[float, float]:
        return self._scale.shares_of(self.interval.bounds)

    def x_of(self, value: float) -> float:
        return _MARGIN + self._scale.share_of(value) * self.area.width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._holds_low = self._share_at(event) < sum(self._shares) / 2
            self._drag_to(self._share_at(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._drag_to(self._share_at(event))

    def _drag_to(self, share: float) -> None:
        is_low, scale = self._holds_low, self._scale
        is_open = share <= 0 if is_low else share >= 1
        bound = None if is_open else scale.snap(scale.value_at(share), is_low=is_low)
        if (moved := with_bound(self.interval, bound, is_low=is_low)) != self.interval:
            self.dragged.emit(moved)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, scale = self.area, self._scale
        left, right = (area.left() + share * area.width() for share in self._shares)
        with QPainter(self) as painter:
            chosen = QRegion(QRectF(left, 0, right - left, area.height()).toRect())
            self._draw_chosen(painter, chosen, list(range(scale.bars)), 1)
            self._draw_values(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_handle(painter, left, is_open=self.interval.low is None)
            self._draw_handle(painter, right, is_open=self.interval.high is None)
            self._draw_rates(painter, list(range(scale.bars)))

    def _draw_values(self, painter: QPainter) -> None:
        scale, area = self._scale, self._caption_area
        start, end = scale.end_labels
        width = area.width() / scale.bars
        if scale.has_bar_per_value and self.fontMetrics().horizontalAdvance(f" {end}") < width:
            between = (scale.text(scale.start + bar) for bar in range(1, scale.bars - 1))
            for bar, text in enumerate([start, *between, end][: scale.bars]):
                room = QRectF(area.left() + bar * width, area.top(), width, area.height())
                painter.drawText(room, Qt.AlignmentFlag.AlignHCenter, text)
        else:
            painter.drawText(area, Qt.AlignmentFlag.AlignLeft, start)
            painter.drawText(area, Qt.AlignmentFlag.AlignRight, end)

    def _draw_handle(self, painter: QPainter, x: float, *, is_open: bool) -> None:
        ink = (self.palette().placeholderText() if is_open else self.palette().text()).color()
        painter.setPen(QPen(ink, 1.5, Qt.PenStyle.DotLine if is_open else Qt.PenStyle.SolidLine))
        painter.drawLine(QPointF(x, 0), QPointF(x, _BARS_HEIGHT))
        painter.setPen(QPen(ink, 1.2))
        painter.setBrush(self.palette().base())
        painter.drawRoundedRect(QRectF(x - 4, _BARS_HEIGHT / 2 - 9, 8, 18), 3, 3)


class SlotBars(_Bars):
    """A bar for each value. A click ticks or unticks one, and a drag all that it passes."""

    picked = Signal(list)
    """The slots that are to be chosen; never none."""

    def __init__(self, slots: Slots) -> None:
        super().__init__(slots.column)
        self._column = column = slots.column
        self.chosen = set(slots.chosen)
        self.shown = shown_slots(column, slots.chosen, _MOST_BARS)
        self._adds = True
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(self.tr("Rows for each value of {}").format(column.name))

    def show_chosen(self, chosen: Sequence[int]) -> None:
        """Bars keep their places, unless a value that has none is chosen."""
        if not set(chosen) - self.chosen <= set(self.shown):
            self.shown = shown_slots(self._column, chosen, _MOST_BARS)
        self.chosen = set(chosen)
        self.update()

    def _slot_at(self, x: float) -> int | None:
        share = (x - _MARGIN) / self.area.width()
        return self.shown[int(share * len(self.shown))] if 0 <= share < 1 and self.shown else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        slot = self._slot_at(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton and slot is not None:
            self._adds = slot not in self.chosen
            self._paint(slot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        slot = self._slot_at(event.position().x())
        if event.buttons() & Qt.MouseButton.LeftButton and slot is not None:
            self._paint(slot)

    def _paint(self, slot: int) -> None:
        wanted = self.chosen | {slot} if self._adds else self.chosen - {slot}
        # Of two values, both would say nothing.
        wanted = {slot} if len(self.shown) == 2 else wanted
        if wanted and wanted != self.chosen:
            self.picked.emit(sorted(wanted))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self.setToolTip(as_rich_text(self._describe(self._slot_at(event.pos().x()))))
        return super().event(event)

    def _describe(self, slot: int | None) -> str:
        hint = self.tr("Click a bar, or drag over several, to add or remove values.")
        if slot is None or self.split is None:
            return hint
        return f"{self._column.labels[slot]}: {count_of_rows(int(self.split.rows[slot]))}\n{hint}"

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.area.width() / (len(self.shown) or 1)
        chosen = QRegion()
        for number in (n for n, slot in enumerate(self.shown) if slot in self.chosen):
            left, right = (round(_MARGIN + edge * width) for edge in (number, number + 1))
            chosen += QRect(left, 0, right - left, _BARS_HEIGHT)
        with QPainter(self) as painter:
            self._draw_chosen(painter, chosen, self.shown, width * 0.3)
            self._draw_rates(painter, self.shown)
            self._draw_labels(painter, width)

    def _draw_labels(self, painter: QPainter, width: float) -> None:
        area, metrics = self._caption_area, self.fontMetrics()
        labels = [self._column.labels[slot] for slot in self.shown]
        room = int(width) - 2
        if self._column.type == "ordinal":
            labels = _shortened(labels, lambda text: metrics.horizontalAdvance(text) <= room)
        too_wide = any(metrics.horizontalAdvance(label) > room for label in labels)
        if too_wide and room < _LEAST_LETTERS * metrics.averageCharWidth():
            self._draw_outline(painter)
            return
        for number, (slot, label) in enumerate(zip(self.shown, labels, strict=True)):
            role = self.palette().text if slot in self.chosen else self.palette().placeholderText
            painter.setPen(role().color())
            painter.drawText(
                QRectF(area.left() + number * width, area.top(), width, area.height()),
                Qt.AlignmentFlag.AlignHCenter,
                metrics.elidedText(label, Qt.TextElideMode.ElideRight, room + 1),
            )

    def _draw_outline(self, painter: QPainter) -> None:
        """In place of labels that have no room."""
        area, column = self._caption_area, self._column
        if column.type == "ordinal":
            painter.drawText(area, Qt.AlignmentFlag.AlignLeft, column.labels[self.shown[0]])
            painter.drawText(area, Qt.AlignmentFlag.AlignRight, column.labels[self.shown[-1]])
            return
        held = int((column.label_counts > 0).sum())
        text = self.tr("Point at a bar for its value")
        if len(self.shown) < held:
            text = self.tr("{0} of {1:,} values are drawn").format(len(self.shown), held)
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter, text)


def _shortened(labels: list[str], fits: Callable[[str], bool]) -> list[str]:
    """Monday as Mon and 22:00 as 22, where the whole has no room and the start tells them apart."""
    for length in (None, 3, 2):
        short = [label[:length].rstrip(":") for label in labels]
        if len(set(short)) == len(labels) and all(map(fits, short)):
            return short
    return labels
