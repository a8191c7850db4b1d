"""Columns described in a few words."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QIcon

from narm_core.table.table import Column, ColumnType
from narm_ui.widgets.icons import icon

_LONGEST_NUMBER = 14
_ICONS = {
    "numeric": "pound",
    "categorical": "shape-outline",
    "ordinal": "stairs",
    "date": "calendar-outline",
    "text": "text-short",
}


def type_icon(column_type: ColumnType) -> QIcon:
    return icon(_ICONS[column_type])


def short_value(column: Column, value: float) -> str:
    text = column.format(value)
    return column.brief(value, digits=7) if len(text) > _LONGEST_NUMBER and value % 1 else text


class ColumnWords(QObject):
    def type_name(self, column_type: ColumnType) -> str:
        return {
            "numeric": self.tr("Numeric"),
            "categorical": self.tr("Categorical"),
            "ordinal": self.tr("Ordinal"),
            "date": self.tr("Date"),
            "text": self.tr("Text"),
        }[column_type]

    def contents(self, column: Column) -> str:
        """Its range or its number of values, and how many cells are missing."""
        if column.missing == len(column.values):
            return self.tr("Empty")
        if column.is_ordered:
            low, high = (short_value(column, end) for end in column.extent)
            held = self.tr("{0} to {1}").format(low, high)
        else:
            count = int((column.label_counts > 0).sum())
            held = self.tr("1 value") if count == 1 else self.tr("{0:,} values").format(count)
        if not column.missing:
            return held
        return self.tr("{0} · {1:,} missing").format(held, column.missing)
