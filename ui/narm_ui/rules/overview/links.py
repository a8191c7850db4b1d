"""Which columns the rules link, and how strongly."""

import math
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem

from narm_core.inspecting.overview import Links, link_matrix
from narm_core.rules.measures import MEASURES
from narm_core.rules.rule import columns_of
from narm_core.selection.query import ColumnFilter, arrange
from narm_ui.rules.axes import shortened
from narm_ui.rules.browser import Browser
from narm_ui.rules.overview.base import OverviewPlot, measure_choice
from narm_ui.widgets.colours import VERMILION
from narm_ui.widgets.rule_words import count_of_rules
from narm_ui.widgets.text import plain_label

_MOST_COLUMNS = 20
_MOST_NUMBERED = 7
_NAME_LETTERS = 18
_SCALE_STEPS = 12


class LinkPlot(OverviewPlot):
    def __init__(self, browser: Browser) -> None:
        self._texts: list[pg.TextItem] = []
        super().__init__(browser)
        self.setAccessibleName(self.tr("Links between columns"))
        self.measure = measure_choice(self.tr("Strength"), "certainty_factor")
        self.controls = [plain_label(self.tr("Strength")), self.measure]
        self.links = Links([], [], np.empty((0, 0)), np.empty((0, 0), np.int64), 0)
        self.outlines: list[QGraphicsRectItem] = []
        self._colours = pg.colormap.get("viridis")
        self.invertY(True)
        self.set_axis_titles(self.tr("Column in Then"), self.tr("Column in If"))
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("left").setStyle(tickLength=0)

    def apply_palette(self) -> None:
        super().apply_palette()
        for text in self._texts:
            text.setColor(self.ink)

    def draw(self) -> None:
        # A click sets the column filters, so they do not narrow this plot.
        browser, query = self.browser, self.browser.query
        query = replace(query, filters=replace(query.filters, columns=()), sort=None, grouped=False)
        entries = arrange(browser.catalogue, query, browser.marks).entries
        measure = self.measure.currentData()
        most = min(_MOST_COLUMNS, max(3, int(0.6 * self.height()) // self.fontMetrics().height()))
        self.links = links = link_matrix(browser.catalogue, entries, measure, most)
        self.clear()
        self._texts, self.outlines = [], []
        finite = links.strength[np.isfinite(links.strength)]
        ends = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        self._draw_cells(*ends)
        self._draw_names()
        self._draw_scale(*ends)
        self.mark_current()
        self.caption = self.tr(
            "Each cell is the strongest rule of its link. Click to list them all."
        )
        if links.omitted:
            self.caption += " " + self.tr("The {} strongest columns are shown.").format(most)

    def _draw_cells(self, weakest: float, strongest: float) -> None:
        links, measure = self.links, MEASURES[self.measure.currentData()]
        for row, column in np.ndindex(links.strength.shape):
            value = float(links.strength[row, column])
            if np.isnan(value):
                self._fill(column + 0.02, row + 0.02, 0.96, 0.96, QColor(128, 128, 128, 22))
                continue
            share = (
                min(1.0, (value - weakest) / (strongest - weakest)) if strongest > weakest else 1
            )
            self._fill(column + 0.02, row + 0.02, 0.96, 0.96, self._colours.mapToQColor(share))
            if len(links.then_columns) <= _MOST_NUMBERED:
                ink = "black" if share > 0.55 else "white"
                number = pg.TextItem(measure.format(value), ink, anchor=(0.5, 0.5))
                number.setPos(column + 0.5, row + 0.5)
                self.addItem(number)

    def _fill(self, x: float, y: float, width: float, height: float, colour: QColor) -> None:
        patch = QGraphicsRectItem(x, y, width, height)
        patch.setPen(pg.mkPen(None))
        patch.setBrush(colour)
        self.addItem(patch)

    def _write(
        self, text: str, x: float, y: float, anchor: tuple[float, float], angle: int
    ) -> None:
        item = pg.TextItem(text, self.ink, anchor=anchor, angle=angle)
        item.setPos(x, y)
        self.addItem(item)
        self._texts.append(item)

    def _draw_names(self) -> None:
        """pyqtgraph cannot turn the labels of an axis, so those of Then stand inside the plot."""
        left, right = (
            [shortened(name, _NAME_LETTERS) for name in names] for names in self.links[:2]
        )
        self.getAxis("left").setTicks([[(row + 0.5, name) for row, name in enumerate(left)]])
        is_roomy = len(right) * max(map(len, right), default=0) <= 36
        for column, name in enumerate(right):
            anchor, angle = ((0.5, 0.0), 0) if is_roomy else ((1.0, 0.5), 90)
            self._write(name, column + 0.5, len(left), anchor, angle)
        rows, below = max(1, len(left)), 0.14 if is_roomy else 0.026 * max(map(len, right))
        self.setRange(xRange=(0, max(1, len(right))), yRange=(-0.2 * rows, rows * (1 + below)))

    def _draw_scale(self, weakest: float, strongest: float) -> None:
        measure = MEASURES[self.measure.currentData()]
        rows, columns = (max(1, size) for size in self.links.strength.shape)
        left, step, top = columns * 0.2, columns * 0.6 / _SCALE_STEPS, -0.07 * rows
        for number in range(_SCALE_STEPS):
            colour = self._colours.mapToQColor(number / (_SCALE_STEPS - 1))
            self._fill(left + number * step, top, step, 0.03 * rows, colour)
        self._write(measure.label, columns / 2, top, (0.5, 1.0), 0)
        self._write(measure.format(weakest), left, top + 0.015 * rows, (1.0, 0.5), 0)
        self._write(measure.format(strongest), columns - left, top + 0.015 * rows, (0.0, 0.5), 0)

    def mark_current(self) -> None:
        for outline in self.outlines:
            self.removeItem(outline)
        left, right = map(columns_of, self.browser.rule.key if self.browser.rule else ((), ()))
        self.outlines = [
            QGraphicsRectItem(column + 0.02, row + 0.02, 0.96, 0.96)
            for row, source in enumerate(self.links.if_columns)
            for column, target in enumerate(self.links.then_columns)
            if source in left and target in right
        ]
        for outline in self.outlines:
            outline.setPen(pg.mkPen(VERMILION, width=3))
            self.addItem(outline)

    def _cell(self, point: QPointF) -> tuple[int, int] | None:
        row, column = math.floor(point.y()), math.floor(point.x())
        rows, columns = self.links.rules.shape
        is_linked = 0 <= row < rows and 0 <= column < columns and self.links.rules[row, column]
        return (row, column) if is_linked else None

    def describe(self, point: QPointF) -> str:
        if (cell := self._cell(point)) is None:
            return ""
        links, measure = self.links, MEASURES[self.measure.currentData()]
        words: str = self.tr("{} → {}\n{}; {} up to {}")
        return words.format(
            links.if_columns[cell[0]],
            links.then_columns[cell[1]],
            count_of_rules(int(links.rules[cell])),
            measure.label.lower(),
            measure.format(links.strength[cell]),
        )

    def choose(self, point: QPointF) -> None:
        if (cell := self._cell(point)) is not None:
            link = (
                ColumnFilter(self.links.if_columns[cell[0]], "if"),
                ColumnFilter(self.links.then_columns[cell[1]], "then"),
            )
            self.browser.filter(columns=() if link == self.browser.query.filters.columns else link)
