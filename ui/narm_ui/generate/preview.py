"""A generated table at a glance."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from narm_core.arrays import Floats
from narm_core.compare.plan import Subject
from narm_core.rules.matching import side_rows
from narm_core.rules.rule import Rule
from narm_core.rules.text import side_text
from narm_core.table.table import Column
from narm_ui.widgets.colours import GREY, SERIES
from narm_ui.widgets.legend import add_legend
from narm_ui.widgets.plot import Plot

_LEGEND_COLUMNS = 3


class PreviewPlot(Plot):
    """The first two columns, with each planted rule's box and the rows that meet its Then."""

    def __init__(self) -> None:
        super().__init__("")
        self.setAccessibleName(self.tr("Preview of the table"))
        self._legend = add_legend(self, _LEGEND_COLUMNS)

    def show_subject(self, subject: Subject) -> None:
        table = subject.dataset.table
        across, up = table.columns[:2]
        self.clear()
        self._legend.clear()
        self.set_axis_titles(across.name, up.name)
        self.getAxis("left").setTicks([list(enumerate(up.labels))] if up.labels else None)
        background = np.ones(table.rows, bool)
        for rule, colour in zip(subject.planted, SERIES, strict=False):
            concluded = side_rows(table, rule.consequent)
            background &= ~concluded
            dots = self._dots(across.values[concluded], up.values[concluded], colour)
            self._legend.addItem(dots, side_text(rule.consequent))
            self._outline(rule, across, up, colour)
        faint = QColor(GREY)
        faint.setAlpha(110)
        self._dots(across.values[background], up.values[background], faint).setZValue(-1)
        self.enableAutoRange()

    def _dots(self, across: Floats, up: Floats, colour: QColor) -> pg.ScatterPlotItem:
        dots = pg.ScatterPlotItem(across, up, size=4, pen=None, brush=colour)
        self.addItem(dots)
        return dots

    def _outline(self, rule: Rule, across: Column, up: Column, colour: QColor) -> None:
        bounds = {c.column: c.bounds for c in rule.conditions if c.bounds}
        left, right = bounds[across.name]
        bottom, top = bounds.get(up.name, (up.values.min(), up.values.max()))
        corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
        self.plot(*corners, pen=pg.mkPen(colour, width=2))
