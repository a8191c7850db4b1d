"""Colours that readers with any kind of colour blindness can tell apart (Okabe and Ito)."""

from PySide6.QtGui import QColor, QPalette

from narm_core.rules.rule import Replication, Verdict

BLUE = QColor("#2a8ccc")
ORANGE = QColor("#e69f00")
GREEN = QColor("#009e73")
VERMILION = QColor("#d55e00")
PURPLE = QColor("#cc79a7")
SKY = QColor("#56b4e9")
GREY = QColor("#8c8c8c")

SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY)
VERDICT_COLOURS: dict[Verdict | Replication, QColor] = {
    "supported": GREEN,
    "uncertain": SKY,
    "chance": ORANGE,
    "trivial": GREY,
    "redundant": PURPLE,
    "held": GREEN,
    "weaker": ORANGE,
    "failed": VERMILION,
    "too few rows": GREY,
}


def accent_ink(palette: QPalette) -> QColor:
    """Vermilion for small text, dark or light enough to be read on the theme's background."""
    is_dark = palette.window().color().lightness() < palette.windowText().color().lightness()
    return QColor("#ffa262" if is_dark else "#b34e00")
