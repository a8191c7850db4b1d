"""The columns that matter, side by side, each with the outcome along its values."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from narm_core.answering import Finding
from narm_core.table.words import left_to_right
from narm_ui.widgets.colours import BLUE, VERMILION
from narm_ui.widgets.text import as_rich_text

_SMALLER = 0.88
_LETTERS = 30
_LABEL_SHARE = 0.44
_GAP = 4
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def charts_of(findings: Sequence[Finding]) -> list["FindingChart"]:
    """All on one scale, so that their bars can be compared."""
    values = [p.value / 2 for f in findings for p in f.driver.points if math.isfinite(p.value)]
    ends = min([0, *values]), max([0, *values])
    has_classes = len({found.driver.outcome for found in findings}) > 1
    return [
        FindingChart(f"{rank}. {found.driver.column}", found, ends, has_classes)
        for rank, found in enumerate(findings, 1)
    ]


class FindingChart(QWidget):
    def __init__(
        self, title: str, finding: Finding, half_ends: tuple[float, float], has_classes: bool
    ) -> None:
        super().__init__()
        self.title, self.finding, self._ends = title, finding, half_ends
        self._subtitle = finding.driver.outcome.text if has_classes else ""
        self._small = QFont(self.font())
        self._small.setPointSizeF(self._small.pointSizeF() * _SMALLER)
        self._step = QFontMetrics(self._small).height() - 2
        words = "; ".join(filter(None, (finding.span, finding.caution)))
        lines = [
            self.tr("{}: {}, in {:,} rows").format(point.label, value, point.rows)
            for point, value in zip(finding.driver.points, finding.values, strict=True)
        ]
        self.setAccessibleName(f"{title}: {words}")
        self.setToolTip(as_rich_text("\n".join([f"{finding.driver.column}: {words}", *lines])))
        self.setFixedSize(self.sizeHint())

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        lines = len(self.finding.values) + bool(self._subtitle) + bool(self.finding.caution)
        return QSize(
            _LETTERS * metrics.averageCharWidth(), metrics.height() + lines * self._step + 4
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            bold = QFont(self.font())
            bold.setBold(True)
            painter.setFont(bold)
            line = QRectF(0, 0, self.width(), self.fontMetrics().height())
            _write(painter, line, self.title, _LEFT)
            painter.setFont(self._small)
            line = QRectF(0, line.bottom(), self.width(), self._step)
            muted = self.palette().placeholderText().color()
            for text, colour in ((self._subtitle, muted), (self.finding.caution, VERMILION)):
                if text:
                    painter.setPen(colour)
                    _write(painter, line, text, _LEFT)
                    line.translate(0, self._step)
            painter.setPen(self.palette().text().color())
            self._draw_bars(painter, line.translated(0, 2))

    def _draw_bars(self, painter: QPainter, line: QRectF) -> None:
        texts = [text.removesuffix(" points") for text in self.finding.values]
        left, (low, high) = line.width() * _LABEL_SHARE, self._ends
        widest = max(map(painter.fontMetrics().horizontalAdvance, texts), default=0)
        unit = max(8, line.width() - left - widest - 2 * _GAP) / ((high - low) or 1)
        zero = left + _GAP - low * unit
        for point, text in zip(self.finding.driver.points, texts, strict=True):
            end = zero + (point.value / 2 * unit if math.isfinite(point.value) else 0)
            _write(painter, QRectF(0, line.top(), left, line.height()), point.label, _RIGHT)
            bar = QRectF(min(zero, end), line.top() + 2, max(1, abs(end - zero)), self._step - 3)
            painter.fillRect(bar, BLUE)
            _write(painter, line.adjusted(bar.right() + _GAP, 0, _GAP, 0), text, _LEFT)
            line.translate(0, self._step)


def _write(painter: QPainter, room: QRectF, text: str, alignment: Qt.AlignmentFlag) -> None:
    shown = left_to_right(" ".join(text.split()))
    fitted = painter.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room.adjusted(0, -2, 0, 2), alignment, fitted)
