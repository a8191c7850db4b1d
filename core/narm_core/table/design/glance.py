"""The part of a table from which its design is guessed."""

from functools import cached_property
from math import isqrt
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Ints, Words
from narm_core.table.design.identifiers import numbers_the_rows
from narm_core.table.design.model import label_places, sortable
from narm_core.table.levels import levels_of
from narm_core.table.table import Column, Table

_ROWS = 8192
_RUNS = 64
_MOST_COLUMNS = 96
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Levels(NamedTuple):
    """The distinct values of a column, ascending."""

    order: Ints
    """The known rows, level by level."""
    sizes: Ints
    of_row: Ints
    """-1 where missing."""

    @property
    def evenness(self) -> float:
        """1 if all levels have as many rows; near 0 if a few of them have most rows."""
        return float(self.sizes.mean() ** 2 / np.square(self.sizes).mean())


class Glance:
    """Some rows of a table, with the ranks of the columns that measure something."""

    def __init__(self, table: Table, rows: Ints) -> None:
        varied = [c for c in _some_columns(table) if c.missing < table.rows]
        self.columns = [column.take(rows) for column in varied]
        self.rows = len(rows)
        self.row_numbers = [column.name for column in varied if numbers_the_rows(column)]

    @classmethod
    def shuffled(cls, table: Table) -> "Glance":
        """In an order that depends on the values alone."""
        rows = some_rows(table)
        prints = fingerprints([column.take(rows) for column in _some_columns(table)])
        order = np.argsort(prints)
        # Equal rows are told apart, or they would stand together and look like a run.
        prints = _mixed(np.add(prints[order], np.arange(len(rows), dtype=np.uint64)))
        return cls(table, rows[order[np.argsort(prints)]])

    @classmethod
    def in_order(cls, table: Table, rows: Ints) -> "Glance":
        """Runs of neighbouring rows from all over the table."""
        if len(rows) > _ROWS:
            starts = np.linspace(0, len(rows) - _ROWS // _RUNS, _RUNS).astype(np.int64)
            rows = rows[(starts[:, None] + np.arange(_ROWS // _RUNS)).ravel()]
        return cls(table, rows)

    @cached_property
    def levels(self) -> dict[Column, Levels]:
        return {column: _levels_of(column) for column in self.columns}

    @cached_property
    def measured(self) -> list[Column]:
        return [
            column
            for column in self.columns
            if column.type not in ("text", "date")
            and column.name not in self.row_numbers
            and len(self.levels[column].sizes) > 1
        ]

    @cached_property
    def scores(self) -> Floats:
        """[measured column, row]: ranks with mean 0 and variance 1, and 0 where missing."""
        scores = np.zeros((len(self.measured), self.rows))
        for ranks, column in zip(scores, self.measured, strict=True):
            order, sizes, _ = self.levels[column]
            ranks[order] = np.repeat(np.cumsum(sizes) - sizes / 2 - len(order) / 2, sizes)
        standard: Floats = scores / scores.std(axis=1, keepdims=True)
        return standard

    def scores_without(self, *columns: Column) -> Floats:
        return self.scores[[column not in columns for column in self.measured]]


def some_rows(table: Table) -> Ints:
    """All of a short table; of a long one, enough for some to share a unit or be copies."""
    size = max(_ROWS, 15 * isqrt(table.rows))
    if table.rows <= size:
        return np.arange(table.rows)
    return np.random.default_rng(0).choice(table.rows, size, replace=False, shuffle=False)


def _levels_of(column: Column) -> Levels:
    known = np.flatnonzero(column.known)
    levels, sizes = levels_of(sortable(column)[known])
    of_row = np.full(column.rows, -1)
    of_row[known] = levels
    # numpy sorts small whole numbers by their digits, which is many times quicker.
    order = np.argsort(levels.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return Levels(known[order], sizes, of_row)


def _some_columns(table: Table) -> list[Column]:
    """Of a wide table its two ends, where keys stand, and its dates."""
    half, count = _MOST_COLUMNS // 2, len(table.columns)
    return [
        column
        for place, column in enumerate(table.columns)
        if place < half or place >= count - half or column.type == "date"
    ]


def fingerprints(columns: list[Column]) -> Words:
    """Equal for equal rows. They add up, so one column's part can be taken out again."""
    prints = np.zeros(columns[0].rows, np.uint64)
    for place, column in enumerate(columns):
        prints += column_prints(column, place)
    return prints


def column_prints(column: Column, place: int) -> Words:
    is_named = column.type in ("categorical", "text")
    values = label_places(column) if is_named else column.values
    bits = values.view(np.uint64) if values.dtype.kind == "f" else values.astype(np.uint64)
    prints = _mixed(bits + np.uint64(place + 1) * np.uint64(2**32 + 1))
    return prints.take(column.values) if is_named else prints


def _mixed(words: Words) -> Words:
    """In place."""
    for _ in range(2):
        words ^= words >> np.uint64(32)
        words *= _ODD
    return words
