"""Whether the cells of one column are numbers, dates, times or words."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice

import numpy as np
from msgspec import structs

from narm_core.arrays import Mask
from narm_core.table.cell_reading import Parsed, bare
from narm_core.table.cells import Cells
from narm_core.table.column_reading import ColumnReading, Notation
from narm_core.table.formatting import format_number
from narm_core.table.options import DateOrder, ReadOptions
from narm_core.table.parsing.dates import Dates, from_day_numbers, looks_like_date
from narm_core.table.parsing.numerals import (
    LARGEST_EXACT_INTEGER,
    Numerals,
    flag_of,
    is_number,
    mark_shown_by,
)
from narm_core.table.parsing.times import Times, is_time
from narm_core.table.value_labels import labelled_reading, with_labels_applied
from narm_core.table.words import USUALLY_MISSING, spread

_CENSORED = re.compile(r"[<>≤≥]=? ?-?[\d.,]+")
_LIST_OF_NUMBERS = re.compile(r"\d\d?(?:,\d\d?){2,}")
_CODES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)?")
_LONG_CODES = re.compile(r"[1-9]\d\d(?:[, ][1-9]\d\d)*")
_DIGITS_AROUND_E = re.compile(r"\d+E\d+")
"""Programs write a sign after the E, or a point before it."""
_LETTERED = re.compile(r"\d*[A-Z]")
_OPEN_BAND = re.compile(r"\d+-")
_MONTH_DOT_YEAR = re.compile(r"(?:0[1-9]|1[0-2])\.(?:19|20)\d\d")
_MEASUREMENT = re.compile(r"-?\d[\d.,]*( [CFK]| ?(?:°[CF]?|[‰℃]|[a-zµμ][a-zA-Zµμ/²³]{0,7}))")
FEW_VALUES = 10
_FEW_WORDS = 5
_RARE = 0.1
_NUMBERS_SPELLED = 1_000
_YEAR = 366 * 86_400


@dataclass(frozen=True, eq=False)
class Guess:
    parsed: Parsed
    start: ColumnReading
    """What was settled before the words were parsed: flags, unit and the file's labels."""
    record: ColumnReading | None
    """How another table read this column."""
    has_decimal_comma: bool
    """Whether the user said so."""

    @property
    def cells(self) -> Cells:
        return self.parsed.cells

    @property
    def numerals(self) -> Numerals:
        return self.parsed.numerals

    @property
    def dates(self) -> Dates:
        return self.parsed.dates

    @property
    def times(self) -> Times:
        return self.parsed.times

    def fits(self, reading: ColumnReading) -> bool:
        """Whether `parsed` has the cells as this reading prepares them."""
        return not reading.kept and self.cells.notation in (None, reading.notation)

    @cached_property
    def follows_record(self) -> bool:
        """It does, unless the column is plainly in another notation: dates for day numbers."""
        recorded = self.record and self.record.notation
        if recorded in (None, "words", "tick"):
            return recorded is not None
        if self.cells.notation:
            return self.cells.notation == recorded
        words = spread(self.parsed.spelled.words if recorded != "number" else self.cells.words)
        if len(words) <= FEW_VALUES or (self.record and self.record.day_numbers):
            return True
        test = {"number": is_number, "date": looks_like_date, "time": is_time}[str(recorded)]
        return any(map(test, words)) or self._own_notation == "words" or self.start.unit == "s"

    @cached_property
    def notation(self) -> Notation:
        record = self.record
        if record is None or (record.notation and not self.follows_record):
            return self._own_notation
        if record.notation:
            return "words" if record.notation == "tick" else record.notation
        own, cells = self._own_notation, self.cells
        if record.type == "date":
            return "date"
        if record.type == "numeric":
            are_times = own == "time" or (bool(cells.words) and all(map(is_time, cells.words)))
            return "time" if are_times else "number"
        if own != "number" or record.type != "categorical":
            return "words"
        # Earlier formats, too, read a column of 0 and 1 as numbers before they made it categories.
        numbers = {*cells.distinct_numbers.tolist(), *self.numerals.values(".", False).tolist()}
        return "number" if numbers == {0, 1} else "words"

    @cached_property
    def _own_notation(self) -> Notation:
        cells = self.cells
        if cells.notation or cells.declared:
            declared: dict[object, Notation] = {"numeric": "number", "date": "date"}
            return cells.notation or declared.get(cells.declared, "words")
        if not cells.words:
            return "number"
        # 13.02.24 is a date before it is a time.
        if self._some(is_time) and self._holds_times() and not self._holds_dates():
            return "time"
        if self.has_day_numbers:
            return "date"
        if (cells.number_count or self._some(is_number)) and self._holds_numbers():
            return "number"
        return "date" if self._holds_dates() else "words"

    def _holds_dates(self) -> bool:
        return self._some(looks_like_date) and _prevail(self.parsed.spelled, self.dates.readable)

    @cached_property
    def has_day_numbers(self) -> bool:
        """Whether it mixes dates with a spreadsheet's numbers for days of about the same years."""
        cells = self.cells
        has_numbers = cells.number_count or any(map(str.isdecimal, spread(cells.words)))
        if cells.notation or not has_numbers or not any(map(looks_like_date, spread(cells.words))):
            return False
        words, dates = self.parsed.spelled.words, self.dates
        days = from_day_numbers(Numerals(words).values(".", strict=False))
        if np.isnan(days).all() or not dates.readable.any():
            return False
        seconds = np.fmin(dates.values(True), dates.values(False))
        first, last = np.fmin.reduce(seconds), np.fmax.reduce(seconds)
        reach = max(_YEAR, last - first)
        is_near = first - reach <= np.nanmin(days) and np.nanmax(days) <= last + reach
        return bool(is_near) and _prevail(self.parsed.spelled, dates.readable | ~np.isnan(days))

    @cached_property
    def shown_mark(self) -> str | None:
        if self.notation != "number":
            return None
        return self.numerals.shown_mark or mark_shown_by(self.cells.spellings)

    @property
    def shown_order(self) -> DateOrder | None:
        return self.dates.shown_order if self.notation == "date" else None

    @property
    def may_be_lists(self) -> bool:
        return bool(self.cells.words) and _may_be_pairs(
            [*_some_numbers(self.cells), *self.cells.words]
        )

    def _holds_times(self) -> bool:
        cells = self.parsed.spelled
        readable = ~np.isnan(self.times.seconds(False, self.times.has_bare_seconds))
        # Chapter and verse, or a score, would have such cells as 3:7 and 1:75.
        is_plain = ":" not in "".join(compress(cells.words, ~readable))
        are_most = 2 * cells.word_counts[readable].sum() > cells.filled_count
        return len(cells.words) > FEW_VALUES and are_most and is_plain and _prevail(cells, readable)

    def _some(self, test: Callable[[str], bool]) -> bool:
        sample = spread(self.cells.words)
        needed = math.ceil(_RARE * len(sample))
        return len(list(islice(filter(test, sample), needed))) == needed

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
        numerals, others = [*numbers, *compress(words, readable)], [*compress(words, ~readable)]
        # Boats 1 to 16 beside C and D, or samples 15 and 15A, are names: each stands once.
        if len(others) > 1 and all(map(_LETTERED.fullmatch, others)):
            are_single = len(words) + len(self.cells.distinct_numbers) == self.cells.filled_count
            if are_single and all(map(str.isdecimal, numerals)):
                return False
        return not _are_codes(numerals) and _prevail(self.cells, readable)


def guess_at(
    written: Cells, options: ReadOptions, letters_are_flags: bool, record: ColumnReading | None
) -> Guess:
    start = record if record and record.notation else labelled_reading(written)
    cells = with_labels_applied(written, start or ColumnReading(written.name, "numeric"))
    cells = cells.without(USUALLY_MISSING.difference(options.not_missing))
    if start is None:
        start = ColumnReading(
            cells.name, "numeric", flags="letters" if letters_are_flags else "marks"
        )
        if not _has_flags(cells, start):
            start = structs.replace(start, flags=None, unit=_unit(cells, record is not None))
    parsed = Parsed(bare(cells, start), start.first_year, bool(record and record.type == "date"))
    return Guess(parsed, start, record, options.decimal == ",")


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


def letters_are_flags(columns: Sequence[Cells]) -> bool:
    """Whether d in 7 d marks the number and is no unit: the file has other letters, such as b."""
    return any(
        flag.kind == "marks" and any(map(str.isalpha, flag.mark))
        for cells in columns
        if not cells.declared and len(cells.words) > FEW_VALUES
        for flag in filter(None, map(flag_of, spread(cells.words, 2_000)))
    )


def _has_flags(cells: Cells, reading: ColumnReading) -> bool:
    """Statistical offices mark some numbers: 22.4 b, 193.6#, 12 (p)."""
    sample = filter(None, map(flag_of, spread(cells.words, 2_000)))
    if cells.declared or not any(reading.flags in ("letters", flag.kind) for flag in sample):
        return False
    words = bare(cells, reading).words
    numbers = {*filter(is_number, words), *map(str, cells.distinct_numbers.tolist())}
    marks = {flag.mark for flag in filter(None, map(flag_of, cells.words))}
    is_sparse = len(marks) <= FEW_VALUES and not _are_codes(list(numbers))
    return is_sparse and len(numbers) > max(FEW_VALUES, (1 - 2 * _RARE) * len(words))


def _unit(cells: Cells, are_numbers: bool) -> str:
    """Many different cells such as "72 kg", all in one unit, are numbers."""
    if cells.declared or len(cells.words) <= (0 if are_numbers else FEW_VALUES):
        return ""
    first = _MEASUREMENT.fullmatch(cells.words[0])
    if first is None or not all(word.endswith(first[1]) for word in cells.words):
        return ""
    is_plain = all(is_number(word.removesuffix(first[1])) for word in cells.words)
    return first[1].strip() if is_plain else ""


def may_be_codes(numerals: Sequence[str]) -> bool:
    """Whether these words of a column need a look at all its words before they are numbers."""
    return _may_be_pairs(numerals) or _are_pairs_of_codes(numerals) or _are_codes(numerals)


def _may_be_pairs(words: Sequence[str]) -> bool:
    """Whether the numbers with a comma could each be two different codes."""
    if not all(map(_CODES.fullmatch, words)):
        return False
    pairs = [word.split(",") for word in words if "," in word]
    return 0 < len(pairs) < len(words) and all(first != second for first, second in pairs)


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
