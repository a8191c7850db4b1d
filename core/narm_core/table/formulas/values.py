"""What a part of a formula comes to: one value for each row, or one for all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Floats, Ints, Mask
from narm_core.table.cells import Cells, no_codes
from narm_core.table.column_reading import Duration
from narm_core.table.conversion import converted
from narm_core.table.formatting import FIRST_SECOND, LARGEST, LAST_SECOND, to_seconds
from narm_core.table.options import ReadOptions
from narm_core.table.table import MISSING_CODE, Column
from narm_core.table.ticks import TICK_LABELS
from narm_core.table.words import tidy_all

Kind: TypeAlias = Literal["number", "date", "truth", "words", "blank"]

TRUTH_OF = {"no": 0.0, "false": 0.0, "yes": 1.0, "true": 1.0, "0": 0.0, "1": 1.0}
_MOST_DECIMALS = 9
_EXACT_BELOW = 2.0**46
"""Whole numbers up to here survive a few operations with room to spare."""
_GLANCE = 200
_MOST_CATEGORIES = 1_000


class Misuse(Exception):
    """A value of the wrong kind. The interpreter points at the part of the formula that gave it."""

    def __init__(self, cause: str, value: "Value | None" = None) -> None:
        super().__init__(cause)
        self.value = value


@dataclass(frozen=True, eq=False)
class Value:
    """Words are positions in `labels`, -1 where missing; all else is floats, NaN where missing."""

    kind: Kind
    data: NDArray[Any]
    """A single entry stands for every row."""
    labels: tuple[str, ...] = ()
    column: Column | None = None
    """The column whose type and labels it still has."""
    is_typed: bool = False
    """Whether it stands in the formula as a number or a text."""
    offsets: Floats | None = None
    """Of dates that name their zone: each row's seconds east of UTC."""
    duration: Duration | None = None
    """The unit of numbers that are lengths of time."""
    is_clock: bool = False

    @property
    def known(self) -> Mask:
        mask: Mask = self.data != MISSING_CODE if self.kind == "words" else ~np.isnan(self.data)
        return mask

    @property
    def is_ranked(self) -> bool:
        return self.column is not None and self.column.type == "ordinal"

    @cached_property
    def numbers(self) -> Floats:
        """As in a spreadsheet, yes is 1 and no is 0."""
        if self.kind == "date":
            raise Misuse("This is a date, where a number is needed. Try days() or year().", self)
        if self.kind != "words":
            return self.data
        if self.column is not None and self.is_ranked:
            # The codes that a change of type would give: the file's own, or else 1, 2, 3.
            scale = replace(self.column, values=np.arange(len(self.labels), dtype=np.int32))
            codes = converted(replace(scale, strays=None), "numeric", ReadOptions()).values
            scores: Floats = np.append(codes, np.nan)[self.data]
            return scores
        if self.column is not None and self.column.is_tick:
            return np.where(self.known, self.data, np.nan)
        if self.labels and all(label.casefold() in TRUTH_OF for label in self.labels):
            return self.by_label(lambda label: TRUTH_OF[label.casefold()])
        advice = "" if self.is_typed else ' Compare it, as in [sex] = "F", or change its type.'
        raise Misuse(f"This is text, where a number or a comparison is needed.{advice}", self)

    @property
    def truths(self) -> Floats:
        return self.data if self.kind == "truth" else np.abs(np.sign(self.numbers))

    @property
    def seconds(self) -> Floats:
        if self.kind in ("date", "blank"):
            return self.data
        if self.kind == "words" and self.is_typed and self.labels:
            try:
                moment = datetime.fromisoformat(self.labels[0]).replace(tzinfo=None)
            except ValueError:
                raise Misuse('Write a date as "2024-01-31".', self) from None
            return np.array([to_seconds(moment)])
        raise Misuse('A date is needed here: a date column, or a date such as "2024-01-31".', self)

    @property
    def words(self) -> "Value":
        if self.kind == "words":
            return self
        if self.kind == "truth":
            codes = np.nan_to_num(self.data, nan=MISSING_CODE).astype(np.int32)
            return Value("words", codes, TICK_LABELS)
        finite = np.where(np.isfinite(self.data), self.data, np.nan)
        cells = Cells("", no_codes(len(finite)), (), finite)
        return worded(cells.spelled_out("date" if self.kind == "date" else "numeric"))

    @cached_property
    def decimals(self) -> int | None:
        """With how many decimals all its numbers can be written, if with few."""
        numbers = self.numbers
        glance = numbers[:: 1 + len(numbers) // _GLANCE]
        for decimals in range(_MOST_DECIMALS + 1):
            if _has_decimals(glance, decimals) and _has_decimals(numbers, decimals):
                return decimals
        return None

    def by_label(self, number_of: Callable[[str], float]) -> Floats:
        numbers: Floats = np.array([*map(number_of, self.labels), np.nan], np.float64)[self.data]
        return numbers

    def reworded(self, word_for: Callable[[str], str]) -> "Value":
        words = self.words
        cells = Cells("", words.data, words.labels)
        return worded(cells.reworded(tidy_all([word_for(label) for label in words.labels])))

    def take(self, rows: Ints) -> "Value":
        """Row -1 gives a missing value."""
        every_row = self.data if len(self.data) > 1 else np.repeat(self.data, len(rows))
        missing = np.array([MISSING_CODE if self.kind == "words" else np.nan], self.data.dtype)
        offsets = None if self.offsets is None else np.append(self.offsets, np.nan)[rows]
        data = np.concatenate([every_row, missing])[rows]
        return replace(self, data=data, is_typed=False, offsets=offsets)


def _has_decimals(numbers: Floats, decimals: int) -> bool:
    rounded = np.round(numbers, decimals)
    return not ((rounded < numbers).any() or (rounded > numbers).any())


def worded(cells: Cells) -> Value:
    return Value("words", cells.codes, tuple(cells.words))


def number(data: Floats) -> Value:
    return Value("number", data)


def exact(data: Floats, decimals: int | None) -> Value:
    """The result of arithmetic on decimals, without binary noise: 20.1 - 20 is 0.1.

    The noise would split equal results, and turn up in the bounds of rules.
    """
    if decimals:
        largest = max(np.fmax.reduce(data, initial=0), -np.fmin.reduce(data, initial=0))
        if largest * 10.0**decimals < _EXACT_BELOW:
            np.round(data, decimals, out=data)
    return number(data)


def most_decimals(values: Sequence[Value]) -> int | None:
    most = 0
    for value in values:
        if value.decimals is None:
            return None
        most = max(most, value.decimals)
    return most


def date(seconds: Floats) -> Value:
    possible = (seconds >= FIRST_SECOND) & (seconds <= LAST_SECOND)
    return Value("date", np.where(possible, seconds, np.nan))


def truth(holds: Mask, known: Mask) -> Value:
    return Value("truth", np.where(known, holds, np.nan))


def blank() -> Value:
    return Value("blank", np.array([np.nan]))


def typed_text(text: str) -> Value:
    labels = tuple(filter(None, tidy_all([text])))
    if not labels:
        return replace(blank(), is_typed=True)
    return Value("words", np.zeros(1, np.int32), labels, is_typed=True)


def of_one_kind(values: Sequence[Value]) -> list[Value]:
    """So that their data can be mixed: words get one list of labels."""
    kinds = {value.kind for value in values} - {"blank"}
    if "date" in kinds:
        return [Value("date", value.seconds) for value in values]
    if "words" not in kinds:
        kind: Kind = "truth" if kinds == {"truth"} else "number"
        return [Value(kind, value.data) for value in values]
    texts = [value.words for value in values]
    labels = tuple(dict.fromkeys(label for value in texts for label in value.labels))
    return [
        Value("words", Cells("", value.data, value.labels).in_order(labels).codes, labels)
        for value in texts
    ]


def value_of(column: Column) -> Value:
    if column.type in ("numeric", "date"):
        return Value(
            "date" if column.type == "date" else "number",
            column.values,
            offsets=column.offsets,
            duration=column.duration,
            is_clock=column.is_clock,
        )
    return Value("words", column.values, column.labels, column)


def column_of(value: Value, name: str, rows: int) -> Column:
    if value.kind == "truth":
        value = value.words
    data = value.data if len(value.data) == rows else np.repeat(value.data, rows)
    if (like := value.column) is not None:
        return Column(
            name, like.type, data, like.labels, value_labels=like.value_labels, is_tick=like.is_tick
        )
    if value.kind == "words":
        is_text = len(value.labels) > max(_MOST_CATEGORIES, rows // 2)
        codes = np.require(data, np.int32, ["C", "W"])
        return Column(name, "text" if is_text else "categorical", codes, value.labels)
    # Adding 0 turns -0 into 0.
    finite = data + 0.0
    finite[np.abs(finite) > LARGEST] = np.nan
    if value.kind == "date":
        return Column(name, "date", finite, offsets=value.offsets)
    return Column(name, "numeric", finite, duration=value.duration, is_clock=value.is_clock)
