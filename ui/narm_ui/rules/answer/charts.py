"""The columns that matter, side by side, each with the outcome along its values."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from narm_core.rules.text import name_in
from narm_core.summary.columns import Finding
from narm_core.table.table import Table
from narm_core.table.words import left_to_right
from narm_ui.widgets.colours import BLUE, accent_ink
from narm_ui.widgets.text import as_rich_text

_SMALLER = 0.88
_BAR_LETTERS, _MOST_LABEL_LETTERS, _MOST_TITLE_LETTERS = 7, 22, 40
_GAP = 4
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def charts_of(findings: Sequence[Finding], table: Table) -> list["FindingChart"]:
    """All on one scale, so that their bars can be compared."""
    values = [p.value for f in findings for p in f.points if math.isfinite(p.value)]
    ends = min([0, *values]), max([0, *values])
    return [
        FindingChart(f"{rank}. {name_in(table, found.column)}", found, ends)
        for rank, found in enumerate(findings, 1)
    ]


class FindingChart(QWidget):
    def __init__(self, title: str, finding: Finding, ends: tuple[float, float]) -> None:
        super().__init__()
        self.title, self.finding, self._ends = title, finding, ends
        self._small = QFont(self.font())
        self._small.setPointSizeF(self._small.pointSizeF() * _SMALLER)
        small = QFontMetrics(self._small)
        self._step, letter = small.height() - 2, self.fontMetrics().averageCharWidth()
        self._texts = [text.removesuffix(" points") for text in finding.values]
        labels = [point.label for point in finding.points]
        self._label_width = min(_widest(small, labels), _MOST_LABEL_LETTERS * letter)
        self._bar_width = _BAR_LETTERS * letter
        self._bold = QFont(self.font())
        self._bold.setBold(True)
        titles = max(
            _widest(QFontMetrics(self._bold), [title]),
            _widest(small, [finding.about, finding.caution]),
        )
        bars = self._label_width + self._bar_width + _widest(small, self._texts) + 2 * _GAP
        lines = len(labels) + bool(finding.about) + bool(finding.caution)
        self.setFixedSize(
            max(bars, min(titles, _MOST_TITLE_LETTERS * letter)),
            self.fontMetrics().height() + lines * self._step + 4,
        )
        words = "; ".join(filter(None, (finding.span, finding.caution)))
        levels = [
            self.tr("{}: {}, in {:,} rows").format(point.label, value, point.rows)
            for point, value in zip(finding.points, finding.values, strict=True)
        ]
        self.setAccessibleName(f"{title}: {words}")
        self.setToolTip(as_rich_text("\n".join([f"{title}: {words}", *levels])))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._bold)
            line = QRectF(0, 0, self.width(), self.fontMetrics().height())
            _write(painter, line, self.title, _LEFT)
            painter.setFont(self._small)
            line = QRectF(0, line.bottom(), self.width(), self._step)
            muted, warning = self.palette().placeholderText().color(), accent_ink(self.palette())
            for text, colour in ((self.finding.about, muted), (self.finding.caution, warning)):
                if text:
                    painter.setPen(colour)
                    _write(painter, line, text, _LEFT)
                    line.translate(0, self._step)
            painter.setPen(self.palette().text().color())
            self._draw_bars(painter, line.translated(0, 2))

    def _draw_bars(self, painter: QPainter, line: QRectF) -> None:
        left, (low, high) = self._label_width, self._ends
        unit = self._bar_width / ((high - low) or 1)
        zero = left + _GAP - low * unit
        for point, text in zip(self.finding.points, self._texts, strict=True):
            end = zero + (point.value * unit if math.isfinite(point.value) else 0)
            _write(painter, QRectF(0, line.top(), left, line.height()), point.label, _RIGHT)
            bar = QRectF(min(zero, end), line.top() + 2, max(1, abs(end - zero)), self._step - 3)
            painter.fillRect(bar, BLUE)
            _write(painter, line.adjusted(bar.right() + _GAP, 0, _GAP, 0), text, _LEFT)
            line.translate(0, self._step)


def _widest(metrics: QFontMetrics, texts: Sequence[str]) -> int:
    return max(map(metrics.horizontalAdvance, texts), default=0) + 2


def _write(painter: QPainter, room: QRectF, text: str, alignment: Qt.AlignmentFlag) -> None:
    shown = left_to_right(" ".join(text.split()))
    fitted = painter.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room.adjusted(0, -2, 0, 2), alignment, fitted)
