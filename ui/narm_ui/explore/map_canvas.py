"""The picture of the map: a line of names for each family, and arcs between the families."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from narm_core.summary.column_map import ColumnMap
from narm_core.table.words import left_to_right
from narm_ui.widgets.colours import BLUE, GREY

_FAMILIES, _NAMES = 7, 12
"""Until more are asked for."""
_GAP, _PADDING, _GUTTER, _LONGEST_NAME = 4, 6, 5, 32
_FURTHER_FAMILIES = -1


class Chip(NamedTuple):
    place: QRectF
    text: str
    band: int
    column: str | None = None
    """None for one that shows more."""


class _Band(NamedTuple):
    number: int
    """Of its family; the columns in none follow those."""
    title: str
    names: tuple[str, ...]


class MapCanvas(QWidget):
    column_chosen = Signal(str)
    pointed = Signal(str)
    """The column under the pointer or the keyboard's cursor; empty for none."""

    def __init__(self) -> None:
        super().__init__()
        self.map: ColumnMap | None = None
        self.chips: list[Chip] = []
        self._opened: set[int] = set()
        self._current = -1
        self.setAccessibleName(self.tr("Map of the columns"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_map(self, found: ColumnMap | None) -> None:
        self.map, self._opened, self._current = found, set(), -1
        self._lay_out()

    def heightForWidth(self, width: int) -> int:
        return int(max((chip.place.bottom() for chip in self._chips(width)), default=0)) + _GAP

    def sizeHint(self) -> QSize:
        return QSize(self.width(), self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.chips = list(self._chips(self.width()))

    def _lay_out(self) -> None:
        self.chips = list(self._chips(self.width()))
        self.updateGeometry()
        self.update()

    def _bands(self) -> Iterator[_Band]:
        if self.map is None:
            return
        families, count = self.map.families, len(self.map.families)
        is_whole = _FURTHER_FAMILIES in self._opened or count <= _FAMILIES + 1
        yield from (
            _Band(n, "", f) for n, f in enumerate(families[: count if is_whole else _FAMILIES])
        )
        if not is_whole:
            yield _Band(_FURTHER_FAMILIES, "", ())
        if self.map.loose:
            yield _Band(count, self.tr("In no family"), tuple(link.one for link in self.map.loose))
        if self.map.alone:
            yield _Band(count + 1, self.tr("No link"), self.map.alone)

    @property
    def _gutter(self) -> int:
        return max(
            _GUTTER * self.fontMetrics().height(),
            self.fontMetrics().horizontalAdvance(self.tr("In no family")) + 3 * _GAP,
        )

    def _chips(self, width: int) -> Iterator[Chip]:
        metrics, top, start = self.fontMetrics(), _GAP, self._gutter + _GAP
        height, longest = metrics.height() + _GAP, _LONGEST_NAME * metrics.averageCharWidth()
        for number, _, names in self._bands():
            shown = names if number in self._opened or len(names) <= _NAMES + 1 else names[:_NAMES]
            entries: list[tuple[str, str | None]] = [
                (" ".join(name.split()), name) for name in shown
            ]
            if number == _FURTHER_FAMILIES and self.map:
                more = len(self.map.families) - _FAMILIES
                entries.append((self.tr("{:,} more families…").format(more), None))
            elif len(shown) < len(names):
                entries.append((self.tr("{:,} more…").format(len(names) - len(shown)), None))
            left = start
            for words, name in entries:
                text = metrics.elidedText(
                    left_to_right(words), Qt.TextElideMode.ElideMiddle, longest
                )
                size = metrics.horizontalAdvance(text) + 2 * _PADDING
                if left > start and left + size > width - _GAP:
                    left, top = start, top + height + _GAP
                yield Chip(QRectF(left, top, size, height), text, number, name)
                left += size + _GAP
            top += height + 3 * _GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.map is None:
            return
        palette, frames = self.palette(), dict[int, QRectF]()
        for chip in self.chips:
            frames[chip.band] = frames.get(chip.band, chip.place).united(chip.place)
        current = self._chip
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_links(painter, frames, current.band if current else None)
            for number, title, names in self._bands():
                frame = frames[number].adjusted(-_GAP, -_GAP, _GAP, _GAP)
                painter.setPen(palette.placeholderText().color())
                words = QRectF(
                    0, frame.top() + _GAP, frame.left() - _GAP, self.chips[0].place.height()
                )
                painter.drawText(
                    words, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, title
                )
                if names and not title:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(_tint(BLUE, 70))
                    painter.drawRoundedRect(frame, 6, 6)
            for chip in (chip for chip in self.chips if chip.place.intersects(event.rect())):
                is_current = chip is current
                painter.setPen(_tint(GREY, 110) if chip.column else QColor(0, 0, 0, 0))
                fill = palette.base() if chip.column else Qt.BrushStyle.NoBrush
                painter.setBrush(palette.highlight() if is_current else fill)
                painter.drawRoundedRect(chip.place, 4, 4)
                ink = palette.text() if chip.column else palette.link()
                painter.setPen((palette.highlightedText() if is_current else ink).color())
                painter.drawText(chip.place, Qt.AlignmentFlag.AlignCenter, chip.text)

    def _draw_links(self, painter: QPainter, frames: dict[int, QRectF], lit: int | None) -> None:
        assert self.map is not None
        family = self.map.family_of
        ends = [(family[link.one], family[link.other], link.strength) for link in self.map.links]
        ends = [end for end in ends if end[0] in frames and end[1] in frames]
        longest = max((abs(one - other) for one, other, _ in ends), default=1)
        for one, other, strength in sorted(ends, key=lambda end: lit in end[:2]):
            first, last = (QPointF(self._gutter, frames[n].center().y()) for n in (one, other))
            bulge = QPointF(-1.25 * self._gutter * (abs(one - other) / max(longest, 3)) ** 0.7, 0)
            arc = QPainterPath(first)
            arc.cubicTo(first + bulge, last + bulge, last)
            colour = BLUE if lit in (one, other) else _tint(GREY, 170)
            painter.strokePath(arc, QPen(colour, 1 + 3.5 * strength**2, c=Qt.PenCapStyle.FlatCap))

    @property
    def _chip(self) -> Chip | None:
        return self.chips[self._current] if 0 <= self._current < len(self.chips) else None

    def _point_at(self, number: int) -> None:
        if number != self._current:
            self._current = number
            self.setAccessibleDescription(self._chip.text if self._chip else "")
            self.pointed.emit((self._chip and self._chip.column) or "")
            self.update()

    def _choose(self) -> None:
        if (chip := self._chip) and chip.column is not None:
            self.column_chosen.emit(chip.column)
        elif chip:
            self._opened.add(chip.band)
            self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under = (n for n, chip in enumerate(self.chips) if chip.place.contains(event.position()))
        self._point_at(next(under, -1))
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if self._chip else Qt.CursorShape.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose()

    def leaveEvent(self, event: QEvent) -> None:
        if not self.hasFocus():
            self._point_at(-1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.MouseFocusReason:
            self._point_at(max(0, self._current))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = event.key(), len(self.chips) - 1
        moves = {
            Qt.Key.Key_Left: self._current - 1,
            Qt.Key.Key_Right: self._current + 1,
            Qt.Key.Key_Up: self._beside(-1),
            Qt.Key.Key_Down: self._beside(1),
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: last,
        }
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose()
        elif key in moves and self.chips:
            self._point_at(min(max(moves[Qt.Key(key)], 0), last))
            self._scroll_to(self.chips[self._current].place.center())
        else:
            super().keyPressEvent(event)

    def _beside(self, way: int) -> int:
        """The nearest chip in the next line up or down."""
        if self._chip is None:
            return 0
        here = self._chip.place.center()
        gaps = ((chip.place.center() - here, n) for n, chip in enumerate(self.chips))
        beyond = [(way * gap.y(), abs(gap.x()), n) for gap, n in gaps if way * gap.y() > 0]
        return min(beyond)[2] if beyond else self._current

    def _scroll_to(self, point: QPointF) -> None:
        area = self.parentWidget()
        while area is not None and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if area is not None and (sheet := area.widget()) is not None:
            there = self.mapTo(sheet, point.toPoint())
            area.ensureVisible(there.x(), there.y())


def _tint(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)
