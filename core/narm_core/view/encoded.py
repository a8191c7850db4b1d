"""Some rows of a table in rank space, and the way between its levels and a rule's conditions."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Bytes, Codes, Floats, Ints
from narm_core.conditions import Condition, Interval, Item
from narm_core.counting.ranks import RankCache
from narm_core.rules.matching import condition_rows
from narm_core.table.table import Table
from narm_core.templates.space import Role

_TAILS = (0.004, 0.012, 0.025)


class Grid(NamedTuple):
    levels: Codes
    """[column, row], -1 where missing."""
    widths: Codes
    """Each column's number of levels."""
    first_item: Codes
    """Where a column's levels start in `item_allowed`; -1 for a column that takes intervals."""
    item_allowed: Bytes
    x_log_x: Floats


class Span(NamedTuple):
    """A condition, as a column of the grid and a closed range of its levels."""

    column: int
    low: int
    high: int


class View:
    """The columns of `roles` over the rows of `table`. A fixed interval has the levels 0 and 1."""

    def __init__(self, roles: Sequence[Role], table: Table, ranks: RankCache) -> None:
        self.roles = roles
        self.table = table
        self.ranks = ranks

    @property
    def rows(self) -> int:
        return self.table.rows

    def levels(self, role: Role) -> Codes:
        column = self.table.column(role.name)
        if role.fixed is not None:
            inside = condition_rows(self.table, role.fixed)
            return np.where(column.known, inside, -1).astype(np.int32)
        return self.ranks[role.name].levels if role.is_searched else column.values

    def rows_below(self, role: Role) -> Codes:
        """For each level of a searched column, and for the end of the last."""
        return self.ranks[role.name].starts

    def width(self, role: Role) -> int:
        if role.is_searched:
            return max(1, len(self.ranks[role.name].values))
        return 2 if role.fixed is not None else len(role.column.labels)

    @cached_property
    def grid(self) -> Grid:
        allowed = [
            np.append([False] * (role.fixed is not None), role.left).astype(np.uint8)
            for role in self.roles
        ]
        first_item = np.cumsum([0, *map(len, allowed)], dtype=np.int32)[:-1]
        first_item[[role.is_searched for role in self.roles]] = -1
        return Grid(
            np.stack([self.levels(role) for role in self.roles]),
            np.array([self.width(role) for role in self.roles], np.int32),
            first_item,
            np.concatenate(allowed),
            _x_log_x(self.rows),
        )

    def slice_edges(self, role: Role, shares: Floats) -> Ints:
        """The levels that open slices at about those shares of the known rows, and the width."""
        below = self.rows_below(role)
        after = np.searchsorted(below, shares * below[-1]).clip(1, self.width(role))
        # A value that holds many rows gets a slice to itself, whichever side the cut fell on.
        heavy = after[below[after.clip(max=len(below) - 1)] - below[after - 1] > 0.1 * below[-1]]
        return np.unique([0, *after, *(heavy - 1), self.width(role)])

    def coarsened(self, slices: int) -> tuple[Grid, list[Ints]]:
        """The grid with levels merged into even slices and thin tails; and each column's edges."""
        tails = np.array(_TAILS if slices >= 16 else ())
        shares = np.concatenate([np.arange(1, slices) / slices, tails, 1 - tails])
        levels, edges = self.grid.levels.copy(), []
        for index, role in enumerate(self.roles):
            if role.is_searched and self.width(role) > len(shares) + 1:
                edges.append(self.slice_edges(role, shares))
                slice_of = np.repeat(np.arange(len(edges[-1]) - 1), np.diff(edges[-1]))
                levels[index] = np.append(slice_of, -1)[levels[index]]
            else:
                edges.append(np.arange(self.width(role) + 1))
        widths = np.array([len(column) - 1 for column in edges], np.int32)
        return self.grid._replace(levels=levels, widths=widths), edges

    def condition(self, span: Span) -> Condition:
        role = self.roles[span.column]
        if role.fixed is not None:
            return role.fixed
        if not role.is_searched:
            return Item(role.name, role.column.labels[span.low])
        values = self.ranks[role.name].values
        return Interval(
            role.name,
            None if span.low == 0 else float(values[span.low]),
            None if span.high == len(values) - 1 else float(values[span.high]),
            role.column.type == "date",
        )

    def span(self, column: int, condition: Condition) -> Span:
        role = self.roles[column]
        if isinstance(condition, Item):
            code = role.column.code_of[condition.value]
            return Span(column, code, code)
        if role.fixed is not None:
            return Span(column, 1, 1)
        values, low, high = self.ranks[role.name].values, condition.low, condition.high
        return Span(
            column,
            0 if low is None else int(np.searchsorted(values, low)),
            (len(values) if high is None else int(np.searchsorted(values, high, "right"))) - 1,
        )


@lru_cache(2)
def _x_log_x(rows: int) -> Floats:
    counts = np.arange(rows + 1, dtype=np.float64)
    table: Floats = counts * np.log(counts.clip(1))
    return table


def sample_rows(roles: Sequence[Role], size: int, seed: int, rare_rows: int) -> Ints:
    """Random rows, and enough further rows of each rare class for its rules to be found."""
    total = len(roles[0].column.values)
    generator = np.random.default_rng(seed)
    chosen, room = [generator.choice(total, size, replace=False, shuffle=False)], size // 4
    for role in roles:
        column = role.column
        if not column.labels:
            continue
        counts = column.label_counts
        rare = np.flatnonzero(role.right & (counts * size < rare_rows * total))
        # Many rare values make a long tail, not a rare class.
        if 0 < len(rare) * rare_rows <= room:
            room -= len(rare) * rare_rows
            chosen.extend(
                generator.permutation(np.flatnonzero(column.values == code))[:rare_rows]
                for code in rare
            )
    return np.unique(np.concatenate(chosen))
