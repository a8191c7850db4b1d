"""Tick columns, which say whether something is present, and the lists that they can come from."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from narm_core.arrays import Codes, Mask
from narm_core.errors import InputError
from narm_core.table.cells import cells_of
from narm_core.table.limits import check_size
from narm_core.table.table import Column
from narm_core.table.words import natural, spread

TICK_LABELS = ("no", "yes")
TRUTHS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
DENIALS = frozenset(absent for absent, _ in TRUTHS) - {"f"}
MARKS = frozenset(present for _, present in TRUTHS) | {"x"}
_SEPARATORS = (";", "|", "\n", ",")
_MOST_ITEMS_OFFERED = 300
_MOST_LISTS_COMPARED = 2_000
_BRACKETS = re.compile(r"\[(.*)\]|\{(.*)\}", re.DOTALL)


def tick_column(name: str, ticked: Mask | Codes, title: str = "") -> Column:
    return Column(
        name, "categorical", ticked.astype(np.int32), TICK_LABELS, title=title, is_tick=True
    )


def label_for(column: Column, text: str) -> str:
    """A tick column's "yes" can also be named by the mark that the file has for it."""
    is_mark = column.tick_mark and text == column.tick_mark and text not in column.code_of
    return column.labels[1] if is_mark else text


def holds_lists(column: Column) -> bool:
    """Whether its cells combine a small stock of items, each of which turns up in any company."""
    if column.is_ordered or column.type == "ordinal":
        return False
    labels = spread(column.labels, _MOST_LISTS_COMPARED)
    if (separator := _separator(labels)) is None:
        return False
    lists = [_items(label, separator) for label in labels]
    places = defaultdict(set)
    for items in lists:
        for place, item in enumerate(items):
            places[item].add(place)
    # In "Kiel, Germany" each part keeps its place.
    moving = sum(len(found) > 1 for found in places.values())
    several = sum(len(items) > 1 for items in lists)
    return (
        several >= 3
        and len(places) <= min(_MOST_ITEMS_OFFERED, len(lists))
        and 2 * moving >= len(places)
    )


def list_items(column: Column) -> list[str]:
    """Everything that the column's lists name."""
    return sorted(_lists_by_item(cells_of(column).spelled_out(column.type).words), key=natural)


def as_ticks(column: Column, items: Sequence[str] | None = None) -> list[Column]:
    """A tick column for each item, called "column: item". A blank list ticks none."""
    cells = cells_of(column).spelled_out(column.type)
    holders = _lists_by_item(cells.words)
    items = sorted(holders, key=natural) if items is None else items
    if not items:
        raise InputError(f'Column "{column.name}" is empty, so it has no lists to split.')
    check_size(len(column.values), len(items))
    columns = []
    for item in items:
        ticks = np.zeros(len(cells.words) + 1, np.int32)
        ticks[holders.get(item, [])] = 1
        title = f"{column.title}: {item}" if column.title else ""
        columns.append(tick_column(f"{column.name}: {item}", ticks[cells.codes], title))
    return columns


def _lists_by_item(labels: Sequence[str]) -> dict[str, list[int]]:
    separator = _separator(labels) or _SEPARATORS[0]
    holders = defaultdict(list)
    for code, label in enumerate(labels):
        for item in _items(label, separator):
            holders[item].append(code)
    return holders


def _separator(labels: Sequence[str]) -> str | None:
    """Beside another sign, a comma is part of an item."""
    counts = {sign: sum(sign in label for label in labels) for sign in _SEPARATORS}
    most = max(counts.values())
    return next(sign for sign in _SEPARATORS if 4 * counts[sign] >= most) if most else None


def _items(label: str, separator: str) -> list[str]:
    if inside := _BRACKETS.fullmatch(label):
        parts = [part.strip(" '\"") for part in (inside[1] or inside[2] or "").split(separator)]
    else:
        # A separator inside round brackets belongs to its item: "Pets (cats, dogs), Books".
        parts = re.findall(rf"(?:\([^()]{{0,200}}\)|[^{separator}])+", label)
    return [" ".join(part.split()) for part in parts if part.strip()]
