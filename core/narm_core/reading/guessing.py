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
from narm_core.table.formatting import format_number
from narm_core.table.numerals import LARGEST_EXACT_INTEGER, Numerals, is_number
from narm_core.table.table import ColumnType
from narm_core.table.words import spread

_CENSORED = re.compile(r"[<>≤≥]=? ?-?[\d.,]+")
_UNMEASURED = re.compile(r"[<>≤≥~:].*|n\.?d\.?|#.+[!?]|-?inf(?:inity)?|unknown", re.IGNORECASE)
_LIST_OF_NUMBERS = re.compile(r"\d\d?(?:,\d\d?){2,}")
_FLAGGED = re.compile(
    r"(?P<before>[*~≈] ?|ca\. ?|c\. |\[(?=[^ ]*\]$))?(?P<number>[-+−]?\d[\d.,]*+|:)"
    r"(?P<after> ?(?:[*#†‡?\]¹²³⁴ᵃᵇᶜᵈᵉᵖʳ]{1,3}|[(\[][a-zA-Z]{1,2}[)\]]|\[\d\])| \d?\)"
    r"| [bcdefnprsuzEFPR]{1,3}|(?:(?<=[.,]\d)|(?<=[.,]\d\d))(?:[eprEPR]| ?[AIJQUX])"
    r"|(?(before)|(?!)))"
)
"""The letters are those of statistical offices and laboratories. No k, M or g is among them."""
_CODES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)?")
_LONG_CODES = re.compile(r"[1-9]\d\d(?:[, ][1-9]\d\d)*")
_DIGITS_AROUND_E = re.compile(r"\d+E\d+")
"""Programs write a sign after the E, or a point before it."""
_OPEN_BAND = re.compile(r"\d+-")
_MONTH_DOT_YEAR = re.compile(r"(?:0[1-9]|1[0-2])\.(?:19|20)\d\d")
_MEASUREMENT = re.compile(r"-?\d[\d.,]*( ?(?:°[CF]?|[‰℃]|[a-zµμ][a-zA-Zµμ/²³]{0,7}))")
FEW_VALUES = 10
_FEW_WORDS = 5
_RARE = 0.1
_NUMBERS_SPELLED = 1_000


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
        return Dates(self.date_cells.words)

    @cached_property
    def date_cells(self) -> Cells:
        """A bare number among dates is a word like any other, unless the file declares a date."""
        return self.cells if self.cells.declared == "date" else self.cells.spelled_out()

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
        if self._some(looks_like_date) and _prevail(self.date_cells, self.dates.readable):
            return "date"
        return None

    @cached_property
    def hours(self) -> Floats | None:
        """Of each word, if they are many different times of day or durations."""
        words = self.cells.words
        if self.cells.declared or len(words) <= FEW_VALUES or self.cells.number_count:
            return None
        if not self._some(lambda word: not np.isnan(hours_of(word))):
            return None
        hours = np.array(list(map(hours_of, words)))
        # Chapter and verse, or a score, would have such cells as 3:7 and 1:75.
        unread = compress(words, np.isnan(hours))
        are_times = _prevail(self.cells, ~np.isnan(hours)) and ":" not in "".join(unread)
        return hours if are_times else None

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
        # A sheet holds the answer 2 as a number, and the answers 1,3 beside it as text.
        numbers = _some_numbers(self.cells)
        if not self.has_decimal_comma and _are_pairs_of_codes([*numbers, *words]):
            return False
        if _are_lists_of_long_codes([*numbers, *words]):
            return False
        numerals = [*numbers, *compress(words, readable)]
        return not _are_codes(numerals) and _prevail(self.cells, readable)


def _some_numbers(cells: Cells) -> list[str]:
    """Of the cells that the file holds as numbers, spelled as a text file would have them."""
    distinct = cells.distinct_numbers
    return list(map(format_number, distinct[:: 1 + len(distinct) // _NUMBERS_SPELLED].tolist()))


def _prevail(cells: Cells, readable: Mask) -> bool:
    """Whether its numbers and readable words make the column, so that the others are strays."""
    rows = cells.filled_count
    value_rows = cells.number_count + int(cells.word_counts[readable].sum())
    if value_rows >= (1 - _RARE / 2) * rows:
        return True
    values = int(readable.sum()) + len(cells.distinct_numbers)
    strays = list(compress(cells.words, ~readable))
    words = sum(not _CENSORED.fullmatch(word) for word in strays)
    if values <= FEW_VALUES:
        # 1, 2, 3, "4 or more", each of them many times, are categories.
        repeated = rows >= 3 * (values + len(strays)) and rows - value_rows > 2
        return (2 * value_rows > rows and not repeated) or (not words and values > 2)
    return words <= _FEW_WORDS or value_rows >= (1 - 2 * _RARE) * rows


def without_flags(cells: Cells) -> tuple[Cells, list[str]]:
    """Statistical offices mark some numbers: 22.4 b, 193.6#, 12 (p). Also gives such cells."""
    if cells.declared or not any(map(is_flagged, spread(cells.words, 2_000))):
        return cells, []
    parts = {word: found for word in cells.words if (found := _FLAGGED.fullmatch(word))}
    bare = [parts[word]["number"] if word in parts else word for word in cells.words]
    numbers = set(filter(is_number, bare))
    if cells.numbers is not None:
        numbers |= set(map(str, np.unique(cells.numbers).tolist()))
    flags = {found.group("before", "after") for found in parts.values()}
    is_sparse = len(flags) <= FEW_VALUES and not _are_codes(list(numbers))
    if len(numbers) <= max(FEW_VALUES, (1 - 2 * _RARE) * len(set(bare))) or not is_sparse:
        return cells, []
    return cells.reworded(bare), list(parts)


def without_unit(cells: Cells) -> Cells:
    """Many different cells such as "72 kg", all in one unit, are numbers."""
    if cells.declared or len(cells.words) <= FEW_VALUES:
        return cells
    first = _MEASUREMENT.fullmatch(cells.words[0])
    if first is None or not all(word.endswith(first[1]) for word in cells.words):
        return cells
    bare = [word.removesuffix(first[1]) for word in cells.words]
    return cells.reworded(bare) if all(map(is_number, bare)) else cells


def is_flagged(word: str) -> bool:
    return _FLAGGED.fullmatch(word) is not None


def is_unmeasured(word: str) -> bool:
    """Whether a case could have it in place of a number: <5, n.d., #DIV/0!."""
    return _UNMEASURED.fullmatch(word) is not None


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
    if len(seconds) < 2 or any(first == second for first, second in pairs):
        return False
    if all(first < second for first, second in pairs):
        return len(seconds - alone) < (len(seconds) if len(pairs) > 5 else 1)
    return {code for pair in pairs for code in pair} <= alone and len(pairs) > 3


def _are_lists_of_long_codes(words: Sequence[str]) -> bool:
    """101,205 and 205,310 are no thousands where 101, 205 and 310 also stand alone."""
    if not all(map(_LONG_CODES.fullmatch, words)):
        return False
    lists = [re.split("[, ]", word) for word in words if not word.isdecimal()]
    codes = {code for some in lists for code in some}
    return len(lists) > 3 and len(codes) <= len(lists) and 2 * len(codes & set(words)) > len(codes)


def _are_codes(numerals: Sequence[str]) -> bool:
    """Digits with leading zeros or more of them than a float64 can tell apart.

    So are 1E2 beside 2E1 or 101, the bands 50- and 55-, and the months 09.2024 and 10.2024.
    """
    if numerals and any(all(map(f.fullmatch, numerals)) for f in (_DIGITS_AROUND_E, _OPEN_BAND)):
        return True
    if any(map(_DIGITS_AROUND_E.fullmatch, numerals)) and len(set(map(len, numerals))) == 1:
        return all(map(str.isalnum, numerals))
    if all(map(_MONTH_DOT_YEAR.fullmatch, numerals)) and any(w[0] == "0" for w in numerals):
        return True
    return all(map(str.isdecimal, numerals)) and any(
        (word[0] == "0" and len(word) > 1) or float(word) >= LARGEST_EXACT_INTEGER
        for word in numerals
    )
