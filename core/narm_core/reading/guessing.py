"""Whether the cells of one column are numbers, dates or neither."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.cells import Cells
from narm_core.table.dates import Dates, hours_of, looks_like_date
from narm_core.table.numerals import LARGEST_EXACT_INTEGER, Numerals, is_number
from narm_core.table.table import ColumnType
from narm_core.table.words import spread

_CENSORED = re.compile(r"[<>≤≥]=? ?-?[\d.,]+")
_LIST_OF_NUMBERS = re.compile(r"\d\d?(?:,\d\d?){2,}")
_CODES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)?")
_DIGITS_AROUND_E = re.compile(r"\d+E\d+")
"""Programs write a sign after the E, or a point before it."""
_MEASUREMENT = re.compile(r"-?\d[\d.,]*( ?(?:°[CF]?|[a-zµμ][a-zA-Zµμ/²³]{0,7}))")
_FEW_VALUES = 10
_FEW_WORDS = 5
_RARE = 0.1


@dataclass(frozen=True, eq=False)
class Guess:
    cells: Cells
    """Without the usual spellings of a missing cell."""
    has_decimal_comma: bool = False
    """Whether the user said so."""

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.cells.words)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.cells.words)

    @cached_property
    def type(self) -> ColumnType | None:
        """Numeric, date, or None for labels."""
        cells = self.cells
        if cells.declared is not None:
            return cells.declared if cells.declared in ("numeric", "date") else None
        if not cells.words:
            return "numeric"
        if (cells.number_count or self._some(is_number)) and self._holds_numbers():
            return "numeric"
        if self._some(looks_like_date) and self._prevail(self.dates.readable, 0):
            return "date"
        return None

    @cached_property
    def hours(self) -> Floats | None:
        """Of each word, if they are many different times of day or durations."""
        words = self.cells.words
        if self.cells.declared or len(words) <= _FEW_VALUES or self.cells.number_count:
            return None
        if not self._some(lambda word: not np.isnan(hours_of(word))):
            return None
        hours = np.array(list(map(hours_of, words)))
        # Chapter and verse, or a score, would have such cells as 3:7 and 1:75.
        unread = compress(words, np.isnan(hours))
        return hours if self._prevail(~np.isnan(hours), 0) and ":" not in "".join(unread) else None

    @property
    def shown_mark(self) -> str | None:
        if self.type != "numeric":
            return None
        return self.numerals.shown_mark or Numerals(self.cells.spellings).shown_mark

    def _some(self, test: Callable[[str], bool]) -> bool:
        sample = spread(self.cells.words)
        return sum(map(test, sample)) >= _RARE * len(sample)

    def _holds_numbers(self) -> bool:
        words, readable = self.cells.words, self.numerals.readable
        if any(map(_LIST_OF_NUMBERS.fullmatch, compress(words, ~readable))):
            return False
        if not (self.has_decimal_comma or self.cells.number_count) and _are_pairs_of_codes(words):
            return False
        return not _are_codes(list(compress(words, readable))) and self._prevail(
            readable, self.cells.number_count
        )

    def _prevail(self, readable: Mask, stored: int) -> bool:
        """Whether the readable cells make the column, so that the others are strays in it."""
        cells = self.cells
        rows = cells.filled_count
        value_rows = stored + int(cells.word_counts[readable].sum())
        if value_rows >= (1 - _RARE / 2) * rows:
            return True
        values = int(readable.sum())
        if stored and cells.numbers is not None:
            values += len(np.unique(cells.numbers[~np.isnan(cells.numbers)]))
        strays = list(compress(cells.words, ~readable))
        words = sum(not _CENSORED.fullmatch(word) for word in strays)
        if values <= _FEW_VALUES:
            # 1, 2, 3, "4 or more", each of them many times, are categories.
            repeated = rows >= 3 * (values + len(strays)) and rows - value_rows > 2
            return (2 * value_rows > rows and not repeated) or (not words and values > 2)
        return words <= _FEW_WORDS or value_rows >= (1 - 2 * _RARE) * rows


def without_unit(cells: Cells) -> Cells:
    """Many different cells such as "72 kg", all in one unit, are numbers."""
    if cells.declared or len(cells.words) <= _FEW_VALUES:
        return cells
    first = _MEASUREMENT.fullmatch(cells.words[0])
    if first is None or not all(word.endswith(first[1]) for word in cells.words):
        return cells
    bare = [word.removesuffix(first[1]) for word in cells.words]
    return cells.reworded(bare) if all(map(is_number, bare)) else cells


def may_be_codes(numerals: Sequence[str]) -> bool:
    """Whether these words of a column need a look at all its words before they are numbers."""
    return _are_pairs_of_codes(numerals) or _are_codes(numerals)


def _are_pairs_of_codes(words: Sequence[str]) -> bool:
    """In 2,4 beside 2, 4 and 1,2, the comma parts two answers. Decimals would have 2,2 and 2,0."""
    if not all(map(_CODES.fullmatch, words)):
        return False
    pairs = [tuple(map(int, word.split(","))) for word in words if "," in word]
    alone = {int(word) for word in words if "," not in word}
    seconds = {second for _, second in pairs}
    if len(pairs) < 3 or len(seconds) < 2 or any(first == second for first, second in pairs):
        return False
    if all(first < second for first, second in pairs):
        return len(seconds - alone) < (len(seconds) if len(pairs) > 5 else 1)
    return seconds <= alone and len(pairs) > _FEW_VALUES


def _are_codes(numerals: Sequence[str]) -> bool:
    """Digits with leading zeros or more of them than a float64 can tell apart, or 1E2 and 2E1."""
    if numerals and all(map(_DIGITS_AROUND_E.fullmatch, numerals)):
        return True
    return all(map(str.isdecimal, numerals)) and any(
        (word[0] == "0" and len(word) > 1) or float(word) >= LARGEST_EXACT_INTEGER
        for word in numerals
    )
