"""One ITEM of --if, --then and --require: `age`, `class=a`, `age>=65` or `age=30..65`."""

from typing import NamedTuple

from narm_core.conditions import Condition, Item
from narm_core.conditions.parsing import named_column, parse_condition
from narm_core.table.table import Table

_MOST_PADDING = 8


class Named(NamedTuple):
    """A whole column, one of its values, or the column with a fixed condition."""

    column: str
    value: str | None = None
    fixed: Condition | None = None


def parse_item(table: Table, text: str) -> Named:
    if (column := named_column(table, text)) is not None:
        return Named(column.name)
    condition = parse_condition(table, text)
    if len(condition.labels) == 1:
        return Named(condition.column, condition.labels[0])
    return Named(condition.column, fixed=condition)


def item_text(table: Table, named: Named) -> str:
    """The text that `parse_item` reads as `named`."""
    condition = named.fixed if named.value is None else Item(named.column, named.value)
    if condition is None:
        return named.column
    # Where `a=b` is also the name of a column, `a =b` is not.
    spellings = [condition.typed(named.column + " " * padding) for padding in range(_MOST_PADDING)]
    return next((text for text in spellings if parse_item(table, text) == named), spellings[0])
