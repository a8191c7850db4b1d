"""The pyqtgraph plot that every page builds on."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsScene

from narm_ui.widgets.text import as_rich_text


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Follows light and dark, and has none of pyqtgraph's own menus and buttons."""

    def __init__(self, name: str, bottom: str = "", left: str = "") -> None:
        super().__init__(enableMenu=False)
        # Qt's index can keep a deleted item whose bounds changed unannounced, as pyqtgraph's do.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        for side in ("bottom", "left"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1)
        self.getPlotItem().setContentsMargins(4, 4, 8, 2)
        self.set_axis_titles(bottom, left)
        self.apply_palette()

    @property
    def ink(self) -> QColor:
        return QApplication.palette().color(QPalette.ColorRole.Text)

    def set_axis_titles(self, bottom: str, left: str) -> None:
        self._titles = bottom, left
        self._fit_titles()

    def _fit_titles(self) -> None:
        metrics = self.fontMetrics()
        lengths = self.width(), self.height()
        for side, title, length in zip(("bottom", "left"), self._titles, lengths, strict=True):
            room = max(
                length - (5 if side == "left" else 2) * metrics.height(), 6 * metrics.height()
            )
            shown = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, room)
            if self.getAxis(side).labelText != (markup := shown and as_rich_text(shown)):
                self.getAxis(side).setLabel(markup or None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_titles" in vars(self):
            self._fit_titles()

    def apply_palette(self) -> None:
        """Extend this to recolour what a plot draws in `ink`."""
        self.setBackground(QApplication.palette().color(QPalette.ColorRole.Base))
        faint = self.ink
        faint.setAlpha(110)
        for side in ("bottom", "left"):
            self.getAxis(side).setPen(faint)
            self.getAxis(side).setTextPen(self.ink)
        if (legend := self.getPlotItem().legend) is not None:
            legend.setLabelTextColor(self.ink)
            for _, label in legend.items:
                label.setText(label.text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and vars(self).get("plotItem") is not None:
            self.apply_palette()
