"""Finding the columns that say whether something is present."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from narm_core.table.table import Column
from narm_core.table.ticks import tick_column

_TRUTHS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_DENIALS = frozenset(absent for absent, _ in _TRUTHS) - {"f"}
_MARKS = frozenset(present for _, present in _TRUTHS) | {"x"}
_FEWEST_BLANKS = 0.2
_FEWEST_ITEMS = 5
_FEWEST_OPTIONS = 3


def with_ticks(columns: Sequence[Column], as_typed: Collection[str]) -> list[Column]:
    """Ticked-or-blank columns become yes/no; a table of baskets in 0 and 1 is marked as such."""
    marks = {c.name: mark for c in columns if c.name not in as_typed and (mark := _only_value(c))}
    # One value and a few gaps is a constant, unless its like are plainly ticks.
    plain = {
        c.name
        for c in columns
        if c.name in marks
        and c.missing >= _FEWEST_BLANKS * len(c.values)
        and len(c.values) - c.missing >= (2 if marks[c.name].casefold() in _MARKS else 4)
    }
    plain = {name for name in plain if not marks[name].isdecimal() or marks[name] == "1"} | {
        name for run in _options(columns, marks) if len(plain & set(run)) > 1 for name in run
    }
    shared = {marks[name] for name in plain}
    result = []
    for column in columns:
        mark = marks.get(column.name, "")
        if column.name in plain or mark in shared:
            says_more = len(mark) > 1 and mark.casefold() not in {*_MARKS, column.name.casefold()}
            title = column.title or (mark if says_more else "")
            ticks = tick_column(column.name, column.known, title)
            column = replace(ticks, tick_mark=mark, blank_words=column.blank_words)
        result.append(column)
    return _with_baskets_marked(result)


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
    is_tick = value and column.missing and not column.strays and value.casefold() not in _DENIALS
    return value if is_tick else ""


def _with_baskets_marked(columns: list[Column]) -> list[Column]:
    items = [c for c in columns if tuple(map(str.casefold, c.labels[:3])) in _TRUTHS]
    if len(items) < max(_FEWEST_ITEMS, 0.8 * len(columns)):
        return columns
    if np.mean([item.label_counts[1] for item in items]) > len(items[0].values) / 3:
        return columns
    return [replace(column, is_tick=True) if column in items else column for column in columns]
