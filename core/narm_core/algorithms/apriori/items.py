"""The frequent items of a space, each with the rows that hold it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Codes, Ints, Mask, Words
from narm_core.conditions import Condition, Item
from narm_core.counting.bitmaps import word_count
from narm_core.errors import InputError
from narm_core.memory import check_bytes
from narm_core.rules.matching import condition_rows
from narm_core.table import limits
from narm_core.table.items import ItemColumn
from narm_core.table.table import Column
from narm_core.templates.space import Role, Space

_ABSENT, _PRESENT = range(2)
_TRUTHS = {("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y")}
_NEARLY_ALL = 0.8
_FEWEST_ITEMS = 3
_MOST_SCANS = 16
"""Past so many frequent values, sorting a column is quicker than scanning it for each."""
_BYTES_AN_ENTRY = 16


class _Found(NamedTuple):
    condition: Condition
    role: int
    code: int
    rows: int
    left: bool
    right: bool


@dataclass(frozen=True, eq=False)
class Items:
    """An item is known by its place here. The rarest come first."""

    space: Space
    conditions: tuple[Condition, ...]
    role: Codes
    """Its column, as a place in the space's roles."""
    left: Mask
    right: Mask
    starts: Ints
    holders: Codes
    """From `starts[item]` to `starts[item + 1]`, the rows that hold it, rising."""
    ticks: frozenset[str]
    """The columns whose absences were left out."""

    @property
    def counts(self) -> Ints:
        return np.diff(self.starts)

    def bitmaps(self, first: int = 0) -> Words:
        """[item - first, word]: a bit for each row."""
        rows = self.space.table.rows
        bitmaps = np.empty((len(self.conditions) - first, word_count(rows)), np.uint64)
        for item, bitmap in enumerate(bitmaps, first):
            held = np.zeros(rows, np.bool_)
            held[self.holders[self.starts[item] : self.starts[item + 1]]] = True
            bitmap[:] = packed(held)
        return bitmaps


def packed(mask: Mask) -> Words:
    octets = np.zeros(8 * word_count(len(mask)), np.uint8)
    octets[: -(-len(mask) // 8)] = np.packbits(mask, bitorder="little")
    return octets.view(np.uint64)


def ticked_roles(space: Space) -> set[str]:
    """The columns that say whether something is present.

    They are those marked so, and the yes/no columns of a table that has hardly other categories.
    """
    ticks = {role.name for role in space.roles if role.column.is_tick}
    truths = {
        role.name for role in space.roles if role.name not in ticks and _says_yes_or_no(role.column)
    } | ticks
    usable = sum(not role.is_searched for role in space.roles)
    is_baskets = len(truths) >= max(_FEWEST_ITEMS, _NEARLY_ALL * usable)
    return truths if is_baskets else ticks


def _says_yes_or_no(column: Column) -> bool:
    return tuple(map(str.casefold, column.labels[:3])) in _TRUTHS


def frequent_items(space: Space, min_rows: int, with_absences: bool) -> Items:
    ticks = set() if with_absences else ticked_roles(space)
    found = [
        item
        for place, role in enumerate(space.roles)
        if not role.is_searched
        for item in _items_of(space, place, min_rows, role.name in ticks)
    ]
    if (entries := sum(item.rows for item in found)) > limits.MAX_CELLS and with_absences:
        raise InputError(
            f"With their absences, the baskets hold more than {limits.MAX_CELLS:,} items in all. "
            "Count only what is present, or allow fewer columns."
        )
    check_bytes(_BYTES_AN_ENTRY * entries, "Counting these items")
    scans = np.bincount([item.role for item in found], minlength=len(space.roles)).tolist()
    held = list(_holders(space, found, scans))
    order = sorted(range(len(found)), key=lambda place: found[place].rows)
    found = [found[place] for place in order]
    return Items(
        space,
        tuple(item.condition for item in found),
        np.array([item.role for item in found], np.int32),
        np.array([item.left for item in found], np.bool_),
        np.array([item.right for item in found], np.bool_),
        np.cumsum([0, *(item.rows for item in found)], dtype=np.int64),
        np.concatenate([np.zeros(0, np.int32), *(held[p] for p in order)], dtype=np.int32),
        frozenset(ticks),
    )


def _items_of(space: Space, place: int, min_rows: int, is_tick: bool) -> Iterator[_Found]:
    role = space.roles[place]
    if role.fixed is not None:
        rows = int(np.count_nonzero(condition_rows(space.table, role.fixed)))
        if rows >= min_rows:
            yield _Found(role.fixed, place, 0, rows, role.can_left, role.can_right)
        return
    lefts, rights = role.left.tolist(), role.right.tolist()
    if is_tick:
        # An absence counts only on a side where the template asks for it in place of the item.
        lefts[_ABSENT] &= not lefts[_PRESENT]
        rights[_ABSENT] &= not rights[_PRESENT]
    for code, rows in enumerate(role.column.label_counts.tolist()):
        if rows >= min_rows and (lefts[code] or rights[code]):
            item = Item(role.name, role.column.labels[code])
            yield _Found(item, place, code, rows, lefts[code], rights[code])


def _holders(space: Space, found: list[_Found], scans: list[int]) -> Iterator[NDArray[Any]]:
    """`found` comes column by column, and `scans` has the number of items of each."""
    sorted_role: Role | None = None
    for item in found:
        role = space.roles[item.role]
        column = role.column
        if role.fixed is not None:
            yield np.flatnonzero(condition_rows(space.table, role.fixed))
        elif isinstance(column, ItemColumn) and item.code == _PRESENT:
            yield column.holders
        elif scans[item.role] <= _MOST_SCANS:
            yield np.flatnonzero(column.values == item.code).astype(np.int32)
        else:
            if sorted_role is not role:
                sorted_role, order = role, np.argsort(column.values, kind="stable")
                ends = column.missing + np.cumsum(column.label_counts)
            yield order[ends[item.code] - item.rows : ends[item.code]].astype(np.int32)
