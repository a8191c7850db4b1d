"""Finding the columns that say whether something is present."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from narm_core.table.table import Column
from narm_core.table.ticks import DENIALS, MARKS, TRUTHS

_FEWEST_BLANKS = 0.2
_FEWEST_ITEMS = 5
_FEWEST_OPTIONS = 3


def tick_marks(
    columns: Sequence[Column], as_typed: Collection[str], known: Collection[str]
) -> dict[str, str]:
    """The columns that are ticked or blank, each with what a ticked cell holds."""
    marks = {c.name: mark for c in columns if c.name not in as_typed and (mark := _only_value(c))}
    # One value and a few gaps is a constant, unless its like are plainly ticks.
    plain = {
        c.name
        for c in columns
        if c.name in marks
        and c.missing >= _FEWEST_BLANKS * len(c.values)
        and len(c.values) - c.missing >= (2 if marks[c.name].casefold() in MARKS else 4)
    }
    plain = {name for name in plain if not marks[name].isdecimal() or marks[name] == "1"} | {
        name for run in _options(columns, marks) if len(plain & set(run)) > 1 for name in run
    }
    plain |= marks.keys() & known
    shared = {marks[name] for name in plain}
    return {name: mark for name, mark in marks.items() if name in plain or mark in shared}


def _options(columns: Sequence[Column], marks: Collection[str]) -> Iterator[list[str]]:
    """Such columns side by side are the options of one question, each with its text or its code."""
    for are_marked, run in groupby((column.name for column in columns), marks.__contains__):
        if are_marked and len(names := list(run)) >= _FEWEST_OPTIONS:
            yield names


def _only_value(column: Column) -> str:
    """The one value of a column that is otherwise blank."""
    if column.is_ordered:
        low, high = column.extent
        is_code = column.type == "numeric" and 0 < low == high < 100 and low % 1 == 0
        value = f"{low:.0f}" if is_code else ""
    else:
        value = column.labels[0] if len(column.labels) == 1 else ""
    is_tick = value and column.missing and not column.strays and value.casefold() not in DENIALS
    return value if is_tick else ""


def basket_items(columns: Sequence[Column]) -> list[Column]:
    """The columns of a table of baskets in 0 and 1; none for any other table."""
    items = [c for c in columns if tuple(map(str.casefold, c.labels[:3])) in TRUTHS]
    if len(items) < max(_FEWEST_ITEMS, 0.8 * len(columns)):
        return []
    is_sparse = np.mean([item.label_counts[1] for item in items]) <= len(items[0].values) / 3
    return [item for item in items if not item.is_tick] if is_sparse else []
