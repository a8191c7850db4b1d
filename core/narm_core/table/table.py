"""The immutable Table and its columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Ints, Mask
from narm_core.errors import InputError, suggest
from narm_core.table.formatting import format_clock, format_date, format_number

if TYPE_CHECKING:
    from narm_core.table.design.model import Design

ColumnType: TypeAlias = Literal["numeric", "categorical", "ordinal", "date", "text"]
COLUMN_TYPES: tuple[ColumnType, ...] = ("numeric", "categorical", "ordinal", "date", "text")
MISSING_CODE = -1
_CODES_AT_A_TIME = 1 << 15


def count_codes(codes: NDArray[Any], size: int) -> Ints:
    """How often each of `size` codes occurs. numpy counts a widened copy, so it is given parts."""
    counts, step = np.zeros(size + 1, np.int64), max(_CODES_AT_A_TIME, size)
    for start in range(0, len(codes), step):
        counts += np.bincount(codes[start : start + step] + 1, minlength=size + 1)
    return counts[1:]


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `values` is contiguous, and nobody writes to it.

    Numeric and date columns hold finite float64 (dates as seconds since 1970), NaN where missing.
    The others hold int32 positions in `labels`, -1 where missing. An ordinal column's labels are in
    rising order.
    """

    name: str
    type: ColumnType
    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    strays: "Column | None" = None
    """The words, such as `<5`, in cells that count as missing in `values`."""
    title: str = ""
    """What the file says the column is about: a variable label, or a question's wording."""
    value_labels: tuple[tuple[float, str], ...] = ()
    """The file's codes, rising, each with its label. They outlast a change of type."""
    missing_codes: tuple[float, ...] = ()
    """Numbers such as -999 that were taken for "not known". Their cells are among the strays."""
    is_tick: bool = False
    """Whether it says of something that it is absent (the first label) or present (the second)."""
    tick_mark: str = ""
    """What the file has in a ticked cell, if it leaves the others blank."""
    blank_words: tuple[str, ...] = ()
    """The spellings of a missing cell, such as `n/a`, that the file has in this column."""
    is_clock: bool = False
    """Whether its numbers are times of day, as hours since midnight."""
    is_weight: bool = False
    """Whether the file declares that each row stands for this many cases."""
    tied: frozenset[str] = frozenset()
    """Columns that may not face it in a rule, as one is computed from, or a part of, the other."""

    @property
    def is_ordered(self) -> bool:
        """Whether conditions on it are intervals."""
        return self.type in ("numeric", "date")

    @cached_property
    def known(self) -> Mask:
        mask: Mask = ~np.isnan(self.values) if self.is_ordered else self.values != MISSING_CODE
        return mask

    @cached_property
    def missing(self) -> int:
        return len(self.values) - int(np.count_nonzero(self.known))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest value of an ordered column; NaN if it is empty."""
        return (
            float(np.fmin.reduce(self.values, initial=np.nan)),
            float(np.fmax.reduce(self.values, initial=np.nan)),
        )

    @cached_property
    def label_counts(self) -> Ints:
        """How many rows hold each label."""
        return count_codes(self.values, len(self.labels))

    @cached_property
    def code_of(self) -> dict[str, int]:
        return {label: code for code, label in enumerate(self.labels)}

    def format(self, value: float) -> str:
        """One of `values` as the user would type it; empty where missing."""
        if not self.is_ordered:
            return "" if value == MISSING_CODE else self.labels[int(value)]
        if np.isnan(value):
            return ""
        return format_date(value) if self.type == "date" else format_number(value)

    def cell(self, row: int) -> str:
        """What to show for a row: its value, or its stray word."""
        if self.is_clock and self.known[row]:
            return format_clock(self.values[row])
        return self.format(self.values[row]) or (self.strays.cell(row) if self.strays else "")

    def take(self, rows: Mask | Ints) -> "Column":
        strays = self.strays.take(rows) if self.strays else None
        return replace(self, values=self.values[rows], strays=strays)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with distinct names."""

    columns: tuple[Column, ...]
    design: "Design | None" = None
    """What its rows are, once that is settled. Ask `design_of`, which otherwise guesses."""
    notes: tuple[str, ...] = ()
    """What every result on it has to say, such as that it is unweighted."""

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        if name not in self.by_name:
            raise InputError(f'The table has no column "{name}". {suggest(name, self.by_name)}')
        return self.by_name[name]

    def select(self, names: Iterable[str]) -> "Table":
        return Table(tuple(self.column(name) for name in names), self.design, self.notes)

    def take(self, rows: Mask | Ints) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return Table(columns, self.design and self.design.take(rows), self.notes)
