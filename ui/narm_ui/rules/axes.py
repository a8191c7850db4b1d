"""Plot axes for a table's columns."""

import pyqtgraph as pg

from narm_core.inspecting.ruler import Ruler, Tick
from narm_core.table.words import left_to_right

_MOST_TICKS = 20
_LABEL_LETTERS = 14
_LETTERS_PER_NUMBER = 10


def shortened(text: str, letters: int) -> str:
    return left_to_right(text if len(text) <= letters else text[: letters - 1] + "…")


def set_ticks(plot: pg.PlotWidget, side: str, ruler: Ruler, wanted_labels: list[str]) -> int:
    """As many as there is room for, and gives their number."""
    metrics, labels = plot.fontMetrics(), ruler.column.labels
    if side == "left":
        room = (plot.height() - 6 * metrics.height()) / metrics.height()
        # Labels that are not all shown may be next to each other, on steps thinner than a line.
        room /= 1 if len(labels) <= room and labels else 2
    else:
        letters = min(_LABEL_LETTERS, max(map(len, labels))) + 2 if labels else _LETTERS_PER_NUMBER
        room = (plot.width() - 6 * metrics.height()) / (letters * metrics.averageCharWidth())
    most = min(_MOST_TICKS, max(2, int(room)))
    ticks = ruler.ticks(most, wanted_labels)
    if ticks and len(ticks) < len(labels):
        ticks = _apart(ticks, len(labels) / (2 * most if side == "left" else most), wanted_labels)
    named = [(place, shortened(text, _LABEL_LETTERS + 6)) for place, text in ticks or ()]
    plot.getAxis(side).setTicks(None if ticks is None else [named])
    return len(named)


def _apart(ticks: list[Tick], gap: float, wanted: list[str]) -> list[Tick]:
    kept: list[Tick] = []
    for tick in sorted(ticks, key=lambda tick: tick.text not in wanted):
        if all(abs(tick.place - other.place) >= gap for other in kept):
            kept.append(tick)
    return kept
