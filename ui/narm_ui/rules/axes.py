"""Plot axes for a table's columns."""

import numpy as np
import pyqtgraph as pg

from narm_core.inspecting.spread import is_stepped, shown_labels
from narm_core.table.formatting import format_date
from narm_core.table.table import Column

_MOST_LABELS = 12
_DAY = 86_400


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def set_column_ticks(axis: pg.AxisItem, column: Column, wanted_labels: list[str]) -> None:
    if column.type == "numeric" and is_stepped(column):
        first, last = map(round, column.extent)
        stops = range(first, last + 1, (last - first) // _MOST_LABELS + 1)
        axis.setTicks([[(stop, str(stop)) for stop in stops]])
    elif column.type == "numeric":
        axis.setTicks(None)
    elif column.type == "date":
        least, greatest = column.extent
        unit = _DAY if greatest - least > 6 * _DAY else 1
        days = np.round((least + (greatest - least) * np.array([0.15, 0.5, 0.85])) / unit) * unit
        axis.setTicks([[(day, format_date(day)) for day in days]])
    else:
        codes = shown_labels(column, wanted_labels, _MOST_LABELS)
        axis.setTicks([[(code, shortened(column.labels[code], 14)) for code in codes]])
