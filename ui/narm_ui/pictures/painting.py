"""Drawings set by QPainter: on the screen, in a picture file and in the PDF."""

from collections.abc import Mapping
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPalette, QPen

from narm_core.pictures.shapes import FONT_SIZE, ON_PAPER, Box, Dots, Drawing, Ink, Text
from narm_ui.widgets.colours import BLUE, accent_ink

PAPER = {ink: QColor(colour) for ink, colour in ON_PAPER.items()}
_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}
_BASELINE = 0.35 * FONT_SIZE


def inks_of(palette: QPalette) -> dict[Ink, QColor]:
    """Faint ones are translucent, and so suit any background."""

    def faint(colour: QColor, opacity: float) -> QColor:
        return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))

    text = palette.text().color()
    return {
        "text": text,
        "muted": faint(text, 0.7),
        "grid": faint(text, 0.15),
        "main": BLUE,
        "wash": faint(BLUE, 0.4),
        "other": faint(text, 0.45),
        "second": accent_ink(palette),
    }


@lru_cache(2)
def _font(is_bold: bool) -> QFont:
    """Unhinted, so that its widths hold at any scale."""
    font = QFont()
    font.setPixelSize(FONT_SIZE)
    font.setBold(is_bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@lru_cache(4096)
def text_width(text: str, is_bold: bool = False) -> float:
    return QFontMetricsF(_font(is_bold)).horizontalAdvance(text)


def paint(painter: QPainter, drawing: Drawing, inks: Mapping[Ink, QColor]) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    for shape in drawing.shapes:
        colour = inks[shape.ink]
        if isinstance(shape, Text):
            start = shape.x - _ANCHORS[shape.anchor] * text_width(shape.text, shape.is_bold)
            painter.setFont(_font(shape.is_bold))
            painter.setPen(colour)
            painter.drawText(QPointF(start, shape.y + _BASELINE), shape.text)
        elif isinstance(shape, Box):
            painter.fillRect(QRectF(*shape[:4]), colour)
        elif isinstance(shape, Dots):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for spot in shape.spots:
                painter.drawEllipse(QPointF(*spot), shape.radius, shape.radius)
        else:
            style = Qt.PenStyle.DashLine if shape.is_dashed else Qt.PenStyle.SolidLine
            ends = Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(colour, shape.width, style, *ends))
            painter.drawPolyline([QPointF(*spot) for spot in shape.spots])
    painter.restore()
