"""A column as a reader found it, before it has a type."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Codes, Floats, Ints, Mask
from narm_core.table.column_reading import Duration, Notation
from narm_core.table.formatting import LARGEST, format_date, format_number
from narm_core.table.table import MISSING_CODE, Column, ColumnType, count_codes

Declared: TypeAlias = ColumnType | Literal["labels", "strings"]
"""What a file or the user says of a column. Categories have their own order.

Labels are categories or text, as typed. So are strings, in which no word stands for a missing cell.
"""


@dataclass(frozen=True, eq=False)
class Cells:
    """Each row holds a word, a number that the file stored as a number, or nothing."""

    name: str
    codes: Codes
    """Positions in `words`; -1 where the row holds none."""
    words: Sequence[str]
    """Distinct, tidy and never empty."""
    numbers: Floats | None = None
    """NaN where the row holds none."""
    spellings: Sequence[str] = ()
    """Where a reader turned text into `numbers`, a sample of that text."""
    declared: Declared | None = None
    title: str = ""
    value_labels: tuple[tuple[float, str], ...] = ()
    missing_codes: tuple[float, ...] = ()
    """The numbers that the file declares to mean "not known"."""
    missing_words: tuple[str, ...] = ()
    """The words that it declares so."""
    is_tick: bool = False
    is_clock: bool = False
    is_weight: bool = False
    duration: Duration | None = None
    offsets: Floats | None = None
    measure: str | None = None
    """The file's level of measurement, as long as `value_labels` are the file's own, unapplied."""

    @property
    def notation(self) -> Notation | None:
        """What its numbers stand for, where the file declares that they are dates or times."""
        if self.numbers is None:
            return None
        if self.is_clock or self.duration:
            return "time"
        return "date" if self.declared == "date" else None

    @cached_property
    def word_counts(self) -> Ints:
        return count_codes(self.codes, len(self.words)) if self.words else np.zeros(0, np.int64)

    @cached_property
    def number_count(self) -> int:
        return 0 if self.numbers is None else int(np.count_nonzero(~np.isnan(self.numbers)))

    @cached_property
    def distinct_numbers(self) -> Floats:
        numbers = self.numbers
        return np.zeros(0) if numbers is None else np.unique(numbers[~np.isnan(numbers)])

    @cached_property
    def filled_count(self) -> int:
        worded = np.count_nonzero(self.codes != MISSING_CODE) if self.words else 0
        return self.number_count + int(worded)

    @property
    def filled(self) -> Mask:
        worded: Mask = self.codes != MISSING_CODE
        return worded if self.numbers is None else worded | ~np.isnan(self.numbers)

    def without(self, words: Collection[str]) -> "Cells":
        """With the cells that hold these words emptied."""
        unwanted = frozenset(words)
        if unwanted.isdisjoint(self.words):
            return self
        return self.reworded(["" if word in unwanted else word for word in self.words])

    def reworded(self, words: Sequence[str]) -> "Cells":
        """Each word replaced by its partner in `words`, which may be repeated or empty."""
        distinct = dict.fromkeys(words)
        distinct.pop("", None)
        if len(distinct) == len(words):
            return replace(self, words=words)
        return replace(self, words=words).in_order(list(distinct))

    def in_order(self, words: Sequence[str]) -> "Cells":
        """The same cells with `words` as the list. A word that is not among them is emptied."""
        position = {word: code for code, word in enumerate(words)}
        moved = [*(position.get(word, MISSING_CODE) for word in self.words), MISSING_CODE]
        return replace(self, codes=np.array(moved, np.int32).take(self.codes), words=words)

    def spelled_out(self, column_type: ColumnType = "numeric") -> "Cells":
        """With every number turned into a word, in rising order before the other words."""
        if self.numbers is None:
            return self
        known = ~np.isnan(self.numbers)
        distinct, positions = np.unique(self.numbers[known], return_inverse=True)
        spell = format_date if column_type == "date" else format_number
        labels = dict(self.value_labels)
        if any("," in word for word in self.spellings):
            labels = {n: format_number(n).replace(".", ",") for n in distinct.tolist()}
        codes = np.where(self.codes == MISSING_CODE, self.codes, self.codes + len(distinct))
        codes[known] = positions
        words = [
            *(labels.get(number) or spell(number) for number in distinct.tolist()),
            *self.words,
        ]
        return replace(self, codes=codes, numbers=None).reworded(words)

    def as_shown(self) -> "Cells":
        """With every number, date and time turned into the word that shows it."""
        if self.notation != "time":
            return self.spelled_out("date" if self.notation else "numeric")
        labels = self._column("numeric", self.distinct_numbers).time_labels
        return replace(replace(self, value_labels=labels).spelled_out(), value_labels=())

    def as_labels(self, column_type: ColumnType) -> Column:
        column = self._column(column_type, np.array(self.codes, np.int32))
        return replace(column, labels=tuple(self.words))

    def as_strays(self) -> Column:
        return Column(self.name, "text", np.array(self.codes, np.int32), tuple(self.words))

    def as_ordered(self, column_type: ColumnType, word_values: Floats) -> Column:
        """A word whose value is NaN is kept as a stray, and so is a number past LARGEST."""
        if not self.words:
            empty = self.numbers is None
            values = np.full(len(self.codes), np.nan) if empty else self.numbers
            return within_reach(
                self._column(column_type, np.require(values, np.float64, ["C", "W"]))
            )
        word_values = np.where(np.abs(word_values) > LARGEST, np.nan, word_values)
        values = np.append(word_values, np.nan).take(self.codes)
        if self.numbers is not None:
            values = np.where(np.isnan(self.numbers), values, self.numbers)
        unread = [self.words[code] for code in np.flatnonzero(np.isnan(word_values)).tolist()]
        strays = self.in_order(unread).as_strays() if unread else None
        return within_reach(replace(self._column(column_type, values), strays=strays))

    def _column(self, column_type: ColumnType, values: NDArray[Any]) -> Column:
        return Column(
            self.name,
            column_type,
            values,
            title=self.title,
            value_labels=self.value_labels,
            is_tick=self.is_tick and len(self.words) == 2 and column_type == "categorical",
            is_clock=self.is_clock and column_type == "numeric",
            is_weight=self.is_weight and column_type == "numeric",
            duration=self.duration if column_type == "numeric" else None,
            offsets=self.offsets if column_type == "date" else None,
        )


def within_reach(column: Column) -> Column:
    """With its numbers past LARGEST among the strays."""
    if column.type != "numeric" or not max(map(abs, column.extent)) > LARGEST:
        return column
    is_far = np.abs(column.values) > LARGEST
    far = replace(
        cells_of(column), numbers=np.where(is_far, column.values, np.nan), value_labels=()
    )
    values = np.where(is_far, np.nan, column.values)
    return replace(column, values=values, strays=far.spelled_out().as_strays())


def joined(parts: Sequence[Cells]) -> Cells:
    """One column from its consecutive pieces."""
    if len(parts) == 1:
        return parts[0]

    def end_to_end(arrays: Sequence[Floats | None]) -> Floats | None:
        if all(array is None for array in arrays):
            return None
        pairs = zip(parts, arrays, strict=True)
        return np.concatenate([np.full(len(p.codes), np.nan) if a is None else a for p, a in pairs])

    whole = replace(
        parts[0],
        declared=next(filter(None, (part.declared for part in parts)), None),
        numbers=end_to_end([part.numbers for part in parts]),
        offsets=end_to_end([part.offsets for part in parts]),
    )
    every_word = np.array(list(chain.from_iterable(part.words for part in parts)), object)
    if not len(every_word):
        return replace(whole, codes=no_codes(sum(len(part.codes) for part in parts)))
    import pandas as pd

    merged, words = pd.factorize(every_word)
    ends = np.cumsum([len(part.words) for part in parts])
    codes = [
        np.append(merged[end - len(part.words) : end], MISSING_CODE).astype(np.int32)[part.codes]
        for part, end in zip(parts, ends, strict=True)
    ]
    return replace(whole, codes=np.concatenate(codes), words=words.tolist())


def no_codes(rows: int) -> Codes:
    """For a column without words. It takes no memory."""
    return np.broadcast_to(np.int32(MISSING_CODE), rows)


def cells_of(column: Column) -> Cells:
    """Its strays are words like any other."""
    strays = column.strays
    codes, words = (strays.values, strays.labels) if strays else (no_codes(len(column.values)), ())
    cells = Cells(column.name, codes, words, title=column.title, value_labels=column.value_labels)
    if column.is_ordered:
        cells = replace(cells, is_clock=column.is_clock, duration=column.duration)
        return replace(cells, numbers=column.values, offsets=column.offsets)
    if strays is None:
        return replace(cells, codes=column.values, words=column.labels)
    codes = np.where(strays.known, codes + len(column.labels), column.values)
    return replace(cells, codes=codes).reworded([*column.labels, *words])
