"""The rows on two columns, with the rule's box and its exceptions."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsRectItem, QVBoxLayout, QWidget

from narm_core.inspecting import spread
from narm_core.inspecting.editing import IF, THEN, Draft
from narm_core.inspecting.spread import Part
from narm_core.rules.matching import rule_rows
from narm_core.rules.rule import RuleKey, columns_of, conditions_of
from narm_core.table.table import Column
from narm_core.templates.space import unusable
from narm_ui.rules.axes import set_column_ticks
from narm_ui.rules.controls import Choice, row, tool_button
from narm_ui.widgets.colours import BLUE, GREEN, GREY, VERMILION
from narm_ui.widgets.legend import add_legend
from narm_ui.widgets.pictures import ask_to_save_picture
from narm_ui.widgets.plot import Plot
from narm_ui.widgets.text import plain_label

_LOOKS: dict[Part, tuple[str, QColor, int, int]] = {
    "neither": ("o", GREY, 90, 4),
    "missed": ("t1", GREEN, 170, 6),
    "holds": ("o", BLUE, 190, 6),
    "exceptions": ("x", VERMILION, 255, 8),
}


class RowsPlot(Plot):
    def __init__(self) -> None:
        self.boxes: list[QGraphicsRectItem] = []
        super().__init__("")
        self.setAccessibleName(self.tr("Scatter plot of the rule"))
        self.setMouseEnabled(True, True)
        names = {
            "neither": self.tr("Neither"),
            "missed": self.tr("Only Then"),
            "holds": self.tr("Holds"),
            "exceptions": self.tr("Exception"),
        }
        self.points = {}
        for part, (symbol, colour, opacity, size) in _LOOKS.items():
            brush = QColor(colour)
            brush.setAlpha(opacity)
            self.points[part] = pg.ScatterPlotItem(symbol=symbol, brush=brush, pen=None, size=size)
            self.addItem(self.points[part])
        legend = add_legend(self, 4)
        for part in reversed(_LOOKS):
            legend.addItem(self.points[part], names[part])

    def draw(self, draft: Draft, x: Column, y: Column) -> bool:
        """Whether every row was drawn."""
        rows, is_whole = rule_rows(draft.table, *draft.key), True
        for part, points in self.points.items():
            members = spread.part_rows(rows, part) & x.known & y.known
            drawn = spread.sample_rows(members, spread.drawn_share(draft.counts, part))
            is_whole &= len(drawn) == members.sum()
            points.setData(spread.positions(x, drawn, 1), spread.positions(y, drawn, 2))
        conditions = conditions_of(draft.key[IF] + draft.key[THEN])
        for side, column in (("bottom", x), ("left", y)):
            values = [label for c in conditions if c.column == column.name for label in c.labels]
            set_column_ticks(self.getAxis(side), column, values)
        self.set_axis_titles(x.name, y.name)
        (left, right), (bottom, top) = spread.axis_range(x), spread.axis_range(y)
        wider, taller = (right - left) / 100, (top - bottom) / 100
        self.setLimits(
            xMin=left - wider, xMax=right + wider, yMin=bottom - taller, yMax=top + taller
        )
        self.setRange(xRange=(left, right), yRange=(bottom, top), padding=0.01)
        self._draw_boxes(draft.key, x, y)
        return is_whole

    def _draw_boxes(self, key: RuleKey, x: Column, y: Column) -> None:
        for box in self.boxes:
            self.removeItem(box)
        self.boxes = []
        for side, style in ((IF, Qt.PenStyle.SolidLine), (THEN, Qt.PenStyle.DashLine)):
            for alternative in key[side]:
                across, up = spread.span(alternative, x), spread.span(alternative, y)
                if across or up:
                    left, right = across or spread.axis_range(x)
                    bottom, top = up or spread.axis_range(y)
                    box = QGraphicsRectItem(QRectF(left, bottom, right - left, top - bottom))
                    box.setPen(pg.mkPen(self.ink, width=1.4, style=style))
                    self.addItem(box)
                    self.boxes.append(box)

    def apply_palette(self) -> None:
        super().apply_palette()
        for box in self.boxes:
            box.setPen(pg.mkPen(box.pen(), color=self.ink))


class ScatterTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._draft: Draft | None = None
        self._offered_for: tuple[object, ...] = ()
        self.across, self.up = Choice(self.tr("Across"), 8), Choice(self.tr("Up"), 8)
        self.save = tool_button("image-outline", self.tr("Save as a picture"), bare=True)
        self.plot, self.caption = RowsPlot(), plain_label(wrap=True)
        controls = row(plain_label(self.tr("Across")), self.across, plain_label(self.tr("Up")))
        controls.setStretch(1, 1)
        controls.addWidget(self.up, 1)
        controls.addWidget(self.save)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 2)
        layout.addLayout(controls)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.caption)
        self.across.activated.connect(self._draw)
        self.up.activated.connect(self._draw)
        self.save.clicked.connect(lambda: ask_to_save_picture(self.plot, self.tr("rule")))

    def present(self, draft: Draft) -> None:
        self._draft = draft
        left, right = (list(map(draft.table.column, columns_of(side))) for side in draft.key)
        if (*left, *right) != self._offered_for:
            self._offered_for = (*left, *right)
            used = [column.name for column in spread.telling_first(left, right)]
            others = (c.name for c in draft.table.columns if unusable(c) is None)
            names = list(dict.fromkeys([*used, *others]))
            self.across.offer_names(names, used[0])
            self.up.offer_names(names, used[1])
        self._draw()

    def _draw(self) -> None:
        if self._draft is None:
            return
        x, y = (self._draft.table.column(axis.currentData()) for axis in (self.across, self.up))
        is_whole = self.plot.draw(self._draft, x, y)
        sampled = self.tr("A sample is drawn.")
        boxes = self.tr("Solid box: If. Dashed: Then. Scroll to zoom.")
        self.caption.setText(boxes if is_whole else f"{boxes} {sampled}")
