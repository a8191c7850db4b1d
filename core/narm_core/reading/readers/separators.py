"""Splitting the lines of a text file, and finding its separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, starmap

from narm_core.reading.readers.grid import HEAD_ROWS, sample
from narm_core.reading.readers.profile import RULED, Row, is_comment, is_value
from narm_core.reading.readers.spaced import is_several_cells, is_spaced, with_tabs
from narm_core.table.words import tidy_all

NO_SEPARATOR = "\x1f"
"""For a file of one column: a character that no text holds."""
_USUAL = ("\t", ";", "|", ",")
"""A tie goes to the earlier one, since it is the less likely to stand inside a cell."""
_RARE = ("~", "^", ":")
"""Taken only where nothing else parts the cells, and every line has as many."""
_ROWS_COMPARED = 120
_SPACED_BYTES = 1 << 18
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")

csv.field_size_limit(1 << 30)


def all_rows(data: bytes | memoryview, separator: str) -> Iterator[Row]:
    lines = (line[0].decode(errors="replace") for line in _LINE.finditer(data))
    return map(tidy_all, csv.reader(lines, delimiter=separator, skipinitialspace=True))


def first_rows(data: bytes, separator: str, most: int = HEAD_ROWS) -> list[Row]:
    return sample(all_rows(data, separator), most)


def find_separator(head: bytes) -> str:
    def rows_with(separator: str, data: bytes = head) -> list[Row]:
        rows = first_rows(data, separator, _ROWS_COMPARED)
        return [r for r in rows if any(r) and not is_comment(r) and not RULED.fullmatch(r[0])]

    lines = rows_with(NO_SEPARATOR)
    if lines and not set(_USUAL) & set(lines[0][0]) and _are_values(lines[1:]):
        return NO_SEPARATOR
    splits = {separator: rows_with(separator) for separator in _USUAL if separator.encode() in head}
    plausible = {separator: rows for separator, rows in splits.items() if _is_split(rows)}
    start = head[:_SPACED_BYTES]
    if b" " in start and not any(starmap(_is_beyond_doubt, plausible.items())) and is_spaced(start):
        plausible[" "] = rows_with("\t", with_tabs(start))
    for separator in () if plausible or len(lines) < 3 else _RARE:
        names, *rows = rows_with(separator) or [()]
        is_header = len(names) > 1 and not any(map(is_value, names))
        if is_header and all(len(row) == len(names) and row[0] != names[0] for row in rows):
            return separator
    if len(plausible) == 1:
        return next(iter(plausible))
    return max(plausible, key=lambda s: _merit(plausible[s]), default=NO_SEPARATOR)


def _is_beyond_doubt(separator: str, rows: Sequence[Row]) -> bool:
    """Every row has as many cells, and no cell is a row of numbers with spaces between them."""
    may_be_decimal = separator == "," and any(map(is_value, chain(*rows[:1])))
    is_even = len(set(map(len, rows))) == 1 and not may_be_decimal
    return is_even and 2 * sum(any(map(is_several_cells, row)) for row in rows) < len(rows)


def _are_values(lines: Sequence[Row]) -> bool:
    """1,5 below a single name is a number, not two cells."""
    worded = [row[0] for row in lines if not is_value(row[0])]
    return 2 * len(worded) < len(lines) and not any(set(_USUAL) & set(line) for line in worded)


def _is_split(rows: Sequence[Row]) -> bool:
    several = [len(row) > 1 for row in rows]
    if not any(several):
        return not rows
    first, last = several.index(True), len(several) - several[::-1].index(True)
    # Titles and notes can outnumber the rows of a short table, but they lie around it.
    is_block = last - first > 2 and all(several[first:last])
    return several[0] or is_block or 2 * sum(several) > len(several)


def _merit(rows: Sequence[Row]) -> tuple[bool, int, int]:
    """The right separator gives rows of one length, and cuts out whole numbers and dates."""
    in_values = sum(len(cell) for row in rows for cell in row if is_value(cell))
    alike = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    return alike == len(rows), in_values, alike
