"""What a search may ask of a column. A feature turns rows into bins, and bins into a condition."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.conditions import Condition, DatePart, Interval, Missing, among
from narm_core.conditions.date_part import CYCLE_SECONDS, NAMES, Part, parts_of, positions_of
from narm_core.counting.ranks import RankCache, Ranks
from narm_core.table.table import Column
from narm_core.templates.space import Role

RANGE, CYCLE, SET = range(3)
"""The shapes of a condition: neighbouring bins; those that wrap round; any bins."""

_MOST_SLICES = 28
_FEWEST_SLICES = 8
_ROWS_IN_A_SLICE = 40
_TAILS = np.array([0.003, 0.008, 0.018])
_MOST_VALUES = 1000
_LEAST_CYCLES = 0.75
"""Over a shorter time a part of a date is only the date again."""


class Feature:
    shape: int
    is_numeric: ClassVar[bool] = False
    """Whether it counts toward the user's limits on numeric columns."""

    def __init__(self, column: Column, codes: np.ndarray, bin_of_code: Ints, width: int) -> None:
        self.column = column
        self.width = width
        self.allowed: Mask = np.ones(width, bool)
        self._codes = codes
        self._bin_of_code = np.append(bin_of_code, width).astype(np.uint16)

    def bins(self, rows: Ints) -> np.ndarray:
        """`width` where the feature is not known."""
        bins: np.ndarray = self._bin_of_code[self._codes[rows]]
        return bins

    def condition(self, member: Mask) -> Condition:
        """The condition that the rows of just these bins meet."""
        raise NotImplementedError

    def levels(self, member: Mask) -> tuple[int, int]:
        """Of a RANGE: the first level of these bins, and the one after their last."""
        raise NotImplementedError


class Amounts(Feature):
    """A numeric or date column, in even slices and thin tails."""

    shape = RANGE
    is_numeric = True

    def __init__(self, ranks: Ranks) -> None:
        self.ranks = ranks
        self.edges = _edges(ranks.starts)
        """The level that opens each bin, and the number of levels."""
        bins = np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))
        super().__init__(ranks.column, ranks.levels, bins, len(self.edges) - 1)

    def levels(self, member: Mask) -> tuple[int, int]:
        inside = np.flatnonzero(member)
        return int(self.edges[inside[0]]), int(self.edges[inside[-1] + 1])

    def condition(self, member: Mask) -> Condition:
        return between_levels(self.ranks, *self.levels(member))


def between_levels(ranks: Ranks, start: int, end: int) -> Condition:
    """From one level up to another, which is left out. A bound that cuts nothing off is open."""
    column = ranks.column
    if not column.is_ordered:
        return among(column, column.labels[start:end])
    low, high = float(ranks.values[start]), float(ranks.values[end - 1])
    # `survived = 1` reads better than `survived ≥ 1`.
    is_one = end - start == 1
    return Interval(
        column.name,
        low if start > 0 or is_one else None,
        high if end < len(ranks.values) or is_one else None,
        column.type == "date",
    )


def _edges(below: np.ndarray) -> Ints:
    levels, rows = len(below) - 1, int(below[-1])
    slices = min(max(rows // _ROWS_IN_A_SLICE, _FEWEST_SLICES), _MOST_SLICES)
    if levels <= _MOST_SLICES:
        return np.arange(levels + 1)
    shares = np.concatenate([np.arange(1, slices) / slices, _TAILS, 1 - _TAILS])
    after = below.searchsorted((shares * rows).astype(below.dtype)).clip(1, levels)
    return np.array(sorted({0, *after.tolist(), levels}))


class Values(Feature):
    """A column of labels: any set of them, or neighbouring ones if they are in order."""

    def __init__(self, column: Column, allowed: Mask) -> None:
        counts = column.label_counts
        held = np.flatnonzero(counts)
        self._named = np.sort(held[np.argsort(-counts[held], kind="stable")[:_MOST_VALUES]])
        # The values that are too rare to be searched share a bin that no condition holds.
        bins = np.full(len(counts), len(self._named))
        bins[self._named] = np.arange(len(self._named))
        super().__init__(column, column.values, bins, min(len(held), _MOST_VALUES + 1))
        self.allowed[:] = False
        self.allowed[: len(self._named)] = allowed[self._named]
        self.shape = RANGE if column.type == "ordinal" and self.allowed.all() else SET

    def condition(self, member: Mask) -> Condition:
        if self.shape == RANGE:
            return among(self.column, self.column.labels[slice(*self.levels(member))])
        codes = self._named[member[: len(self._named)]]
        return among(self.column, (self.column.labels[code] for code in codes))

    def levels(self, member: Mask) -> tuple[int, int]:
        codes = self._named[member]
        return int(codes[0]), int(codes[-1] + 1)


class Calendar(Feature):
    """The hour, weekday or month of a date."""

    shape = CYCLE

    def __init__(self, column: Column, part: Part) -> None:
        self._part = part
        width = len(NAMES[part])
        super().__init__(column, positions_of(column, part), np.arange(width), width)

    def condition(self, member: Mask) -> Condition:
        return DatePart.at(self.column.name, self._part, np.flatnonzero(member))


class Blank(Feature):
    shape = SET

    def __init__(self, column: Column) -> None:
        super().__init__(column, column.known.view(np.int8), np.arange(2), 2)

    def condition(self, member: Mask) -> Condition:
        return Missing(self.column.name, bool(member[0]))


class Fixed(Feature):
    """A condition that the user has given."""

    shape = SET

    def __init__(self, column: Column, condition: Condition) -> None:
        self._condition = condition
        super().__init__(column, condition.levels(column), np.arange(2), 2)
        self.allowed[0] = False

    def condition(self, member: Mask) -> Condition:
        return self._condition


def features_of(role: Role, column: Column, ranks: RankCache) -> Iterator[Feature]:
    """Those that If may use. `column` holds the role's rows, or some of them."""
    if role.fixed is not None:
        yield Fixed(column, role.fixed)
        return
    if role.may_be_missing and Missing.suits(column):
        yield Blank(column)
    if column.missing == len(column.values):
        return
    if not column.is_ordered:
        yield Values(column, role.left)
        return
    span = column.extent[1] - column.extent[0]
    parts = [
        part
        for part in parts_of(column)
        if column.is_clock or span >= _LEAST_CYCLES * CYCLE_SECONDS[part]
    ]
    yield from (Calendar(column, part) for part in parts)
    if not (column.is_clock and parts):
        yield Amounts(ranks[column.name])
