"""Convergence curves and box plots of the algorithms on one table."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from narm_core.compare.comparison import Series
from narm_core.compare.curves import Band, Box, convergence
from narm_core.compare.metrics import Statistic
from narm_ui.widgets.colours import SERIES
from narm_ui.widgets.legend import add_legend
from narm_ui.widgets.plot import Plot

_HALF_BOX = 0.3
_JITTER = 0.18
_LEGEND_COLUMNS = 2
_LONGEST_TITLE = 26
_DOT, _RING = 8, 5
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _colour(position: int, alpha: int = 255) -> QColor:
    colour = QColor(SERIES[position % len(SERIES)])
    colour.setAlpha(alpha)
    return colour


def _titles(series: Sequence[Series]) -> list[str]:
    """Variants of one algorithm go by what sets them apart."""
    variants = [entry.variant for entry in series]
    is_one = len({variant.algorithm.name for variant in variants}) == 1
    titles = ((is_one and variant.details) or variant.title for variant in variants)
    half = _LONGEST_TITLE // 2
    return [t if len(t) <= _LONGEST_TITLE else f"{t[: half - 1]}…{t[-half:]}" for t in titles]


def share_an_objective(series: Sequence[Series]) -> bool:
    """Whether their fitness is on one scale. A built-in objective is the algorithm's alone."""
    runs = [run for entry in series for run in entry.runs]
    return len({r.result.settings.objective or r.result.settings.algorithm for r in runs}) < 2


class ConvergencePlot(Plot):
    def __init__(self) -> None:
        super().__init__("")
        self.setAccessibleName(self.tr("Convergence curves"))
        add_legend(self, _LEGEND_COLUMNS)

    def show_series(self, series: Sequence[Series], chosen: Series) -> None:
        """The chosen one is drawn bold, over the range of its runs."""
        self.clear()
        scaled = not share_an_objective(series)
        self.set_axis_titles(
            self.tr("Candidates tried"),
            self.tr("Way to its own best (%)") if scaled else self.tr("Best fitness"),
        )
        bands = [convergence([trial.curve for trial in entry.trials], scaled) for entry in series]
        powers = [np.log10(band.evaluations[[0, -1]]) for band in bands if band]
        powers = powers or [np.array([0, 1])]
        # Whole powers of ten, so that the axis always has labels and every line has a length.
        first, last = math.floor(np.min(powers)), math.floor(np.max(powers)) + 1
        titles, ends = _titles(series), list[tuple[float, float, int]]()
        for position, (entry, band) in enumerate(zip(series, bands, strict=True)):
            if band is not None:
                drawn = band.times(100 if scaled else 1)
                self._draw(drawn, position, escape(titles[position]), entry is chosen)
                ends.append((math.log10(drawn.evaluations[-1]), drawn.mean[-1], position))
        self._mark_ends(ends, last)
        ticks = [(power, _power_text(power)) for power in range(first, last + 1)]
        self.getAxis("bottom").setTicks([ticks[::2], ticks[1::2]])
        self.enableAutoRange()
        self.setXRange(first, last, padding=0.06)

    def _draw(self, band: Band, position: int, title: str, bold: bool) -> None:
        steps, colour = np.log10(band.evaluations), _colour(position)
        if steps[0] == steps[-1]:
            name = self.tr("{} (one step)").format(title)
            self.addItem(
                pg.ScatterPlotItem(steps[:1], band.mean[:1], pen=None, brush=colour, name=name)
            )
            return
        if bold:
            edges = (pg.PlotCurveItem(steps, side) for side in (band.lowest, band.highest))
            self.addItem(pg.FillBetweenItem(*edges, brush=_colour(position, 50)))
        style = Qt.PenStyle.SolidLine if position < len(SERIES) else Qt.PenStyle.DashLine
        pen = pg.mkPen(colour, width=3 if bold else 1.5, style=style)
        self.plot(steps, band.mean, pen=pen, name=title)

    def _mark_ends(self, ends: list[tuple[float, float, int]], edge: int) -> None:
        """A dot ends each search, and a dotted line carries its best on. Equal dots nest."""
        for step, best, position in ends:
            dotted = pg.mkPen(_colour(position), width=1.5, style=Qt.PenStyle.DotLine)
            self.addItem(pg.PlotCurveItem([step, edge], [best, best], pen=dotted))
        for number, (*place, position) in enumerate(ends):
            inside = sum(np.allclose(place, other[:2], 0.01) for other in ends[number + 1 :])
            size = _DOT + _RING * inside
            self.addItem(
                pg.ScatterPlotItem(pos=[place], size=size, pen=None, brush=_colour(position))
            )


def _power_text(power: int) -> str:
    return f"{10**power:,}" if power < 5 else f"10{str(power).translate(_RAISED)}"


class BoxPlot(Plot):
    """One box for each algorithm, with a dot for each seed."""

    def __init__(self) -> None:
        super().__init__("")
        self.setAccessibleName(self.tr("Box plots"))
        self.invertY()

    def show_series(self, series: Sequence[Series], statistic: Statistic) -> None:
        self.clear()
        is_share = statistic.unit == "share"
        self.set_axis_titles(f"{statistic.label} (%)" if is_share else statistic.label, "")
        shown = [[v * (100 if is_share else 1) for v in s.values(statistic.name)] for s in series]
        for position, values in enumerate(shown):
            if values:
                self._draw(position, values)
        self.getAxis("left").setTicks([list(enumerate(_titles(series)))])
        self.setYRange(-0.5, len(series) - 0.5, padding=0.02)
        every = [value for values in shown for value in values] or [0]
        room = (max(every) - min(every) or abs(every[0]) or 1) * 0.08
        self.setXRange(min(every) - room, max(every) + room, padding=0)

    def _draw(self, position: int, values: list[float]) -> None:
        box, pen = Box.of(values), pg.mkPen(_colour(position), width=1.5)
        top, bottom = position - _HALF_BOX, position + _HALF_BOX
        self.addItem(
            pg.BarGraphItem(
                x0=[box.lower_quartile],
                x1=[box.upper_quartile],
                y0=[top],
                y1=[bottom],
                pen=pen,
                brush=_colour(position, 60),
            )
        )
        self.plot(
            [box.low, box.lower_quartile, box.upper_quartile, box.high, box.median, box.median],
            [position, position, position, position, top, bottom],
            connect="pairs",
            pen=pen,
        )
        # Spread out, so that seeds with equal values can still be counted.
        heights = position + np.linspace(-_JITTER, _JITTER, len(values) + 2)[1:-1]
        self.addItem(pg.ScatterPlotItem(values, heights, size=5, pen=None, brush=_colour(position)))
