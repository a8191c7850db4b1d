"""A column's distribution, drawn small in the list and large beside the grid."""

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from narm_core.arrays import Ints
from narm_core.table.table import Column
from narm_ui.data.distribution import Distribution
from narm_ui.widgets.colours import BLUE
from narm_ui.widgets.column_words import short_value
from narm_ui.widgets.rule_words import count_of_rows
from narm_ui.widgets.text import as_rich_text

_LINES, _BIN_LINES = 7, 4
_LINE_GAP = 5
_LABEL_TINT = 70
_Align = Qt.AlignmentFlag


def paint_bars(painter: QPainter, area: QRect, counts: Ints, colour: QColor) -> None:
    """A bin that holds any row is at least one pixel high, so outliers show."""
    if not len(counts):
        return
    step, scale = area.width() / len(counts), area.height() / int(counts.max())
    gap = 1 if step >= 4 else 0
    for place, count in enumerate(counts.tolist()):
        if count:
            height = max(1, count * scale)
            top = area.bottom() + 1 - height
            painter.fillRect(QRectF(area.left() + place * step, top, step - gap, height), colour)


def _edge(column: Column, value: float) -> str:
    return column.brief(value) if column.is_time or value % 1 else short_value(column, value)


def _share(share: float) -> str:
    return "<1%" if share < 0.005 else ">99%" if 0.995 < share < 1 else f"{share:.0%}"


class Histogram(QWidget):
    """Bins for an ordered column; for any other, a bar for each of its commonest values."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(self.tr("Histogram"))
        self._shown: tuple[Column, Distribution] | None = None

    def plot(self, column: Column, distribution: Distribution | None) -> None:
        has_bars = distribution is not None and len(distribution.counts)
        self._shown = (column, distribution) if distribution and has_bars else None
        is_list = self._shown is not None and not column.is_ordered
        lines = min(len(self._shown[1].counts), _LINES) if self._shown and is_list else _BIN_LINES
        self.setFixedHeight(lines * self._line_height())
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, _BIN_LINES * self._line_height())

    def _line_height(self) -> int:
        return self.fontMetrics().height() + _LINE_GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is not None:
            with QPainter(self) as painter:
                paint = self._paint_bins if self._shown[0].is_ordered else self._paint_values
                paint(painter, *self._shown)

    def _paint_bins(self, painter: QPainter, column: Column, spread: Distribution) -> None:
        paint_bars(
            painter, self.rect().adjusted(0, 0, 0, -self._line_height()), spread.counts, BLUE
        )
        painter.setPen(self.palette().placeholderText().color())
        for end, side in zip(column.extent, (_Align.AlignLeft, _Align.AlignRight), strict=True):
            text = column.brief(end, sum(column.extent) - end)
            text = text.partition(" ")[0] if column.type == "date" else text
            painter.drawText(self.rect(), side | _Align.AlignBottom, text)
        if spread.is_log:
            middle = _Align.AlignHCenter | _Align.AlignBottom
            painter.drawText(self.rect(), middle, self.tr("log scale"))

    def _paint_values(self, painter: QPainter, column: Column, spread: Distribution) -> None:
        metrics, tint = self.fontMetrics(), QColor(BLUE)
        tint.setAlpha(_LABEL_TINT)
        counts = spread.counts.tolist()
        named = len(counts) if len(counts) <= _LINES else _LINES - 1
        lines = [(column.format(spread.starts[place]), counts[place]) for place in range(named)]
        known = len(column.values) - column.missing
        if rest := known - sum(counts[:named]):
            others = int((column.label_counts > 0).sum()) - named
            lines.append((self.tr("{0:,} other values").format(others), rest))
        for place, (label, count) in enumerate(lines):
            line = QRect(0, place * self._line_height(), self.width(), self._line_height() - 2)
            if place < named:
                width = max(1, line.width() * count // max(counts))
                painter.fillRect(QRect(line.topLeft(), QSize(width, line.height())), tint)
            line.adjust(4, 0, -4, 0)
            figures = f"{count:,} · {_share(count / known)}"
            room = line.width() - metrics.horizontalAdvance(f"{figures}  ")
            label = metrics.elidedText(" ".join(label.split()), Qt.TextElideMode.ElideRight, room)
            painter.drawText(line, _Align.AlignVCenter, label)
            painter.drawText(line, _Align.AlignVCenter | _Align.AlignRight, figures)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._shown and self._shown[0].is_ordered:
            QToolTip.showText(event.globalPos(), as_rich_text(self.bin_text(event.x())), self)
            return True
        return super().event(event)

    def bin_text(self, x: int) -> str:
        assert self._shown is not None
        column, (counts, starts, _) = self._shown
        place = min(x * len(counts) // self.width(), len(counts) - 1)
        low, rows = _edge(column, starts[place]), count_of_rows(int(counts[place]))
        if place == len(counts) - 1:
            return self.tr("{0} and above: {1}").format(low, rows)
        high = _edge(column, starts[place + 1])
        return self.tr("From {0} to below {1}: {2}").format(low, high, rows)
