"""Where each row of a delimited file starts."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.reading.readers.grid import Grid
from narm_core.reading.readers.profile import Row
from narm_core.reading.readers.separators import NO_SEPARATOR, all_rows

_BLOCK_BYTES = 1 << 20
_FETCHES_KEPT = 32
_LONGEST_GAP = 8_000
_LF, _CR, _QUOTE = b'\n\r"'
THREADS = min(os.cpu_count() or 1, 8)


class Lines(NamedTuple):
    starts: Ints
    """The offset of each, and of the end."""
    are_rows: bool
    """Whether each closes the quotes that it opens."""


def find_lines(data: bytes) -> Lines:
    octets, has_returns, has_quotes = np.frombuffer(data, np.uint8), b"\r" in data, b'"' in data

    def survey(start: int) -> tuple[Ints, Any]:
        """Where lines end in this block, and the parity of its quotes up to each and to its end."""
        block = octets[start : start + _BLOCK_BYTES + 1]
        is_end = block == _LF
        if has_returns:
            is_end |= (block == _CR) & ~np.append(is_end[1:], False)
        ends = np.flatnonzero(is_end[:_BLOCK_BYTES])
        if not has_quotes:
            return ends + start + 1, None
        is_quote = block[:_BLOCK_BYTES] == _QUOTE
        parities = np.logical_xor.reduceat(is_quote, np.append(0, ends))
        return ends + start + 1, np.logical_xor.accumulate(parities)

    with ThreadPoolExecutor(THREADS, "narm-read") as pool:
        blocks = list(pool.map(survey, range(0, len(data), _BLOCK_BYTES)))
    is_open = is_unpaired = False
    for _, parities in blocks if has_quotes else ():
        is_unpaired |= bool((parities[:-1] != is_open).any())
        is_open ^= bool(parities[-1])
    last = np.array([len(data)] * (data[-1:] not in b"\r\n"), np.int64)
    starts = np.concatenate([[0], *(ends for ends, _ in blocks), last])
    return Lines(starts, not (is_unpaired or is_open))


def row_starts(data: bytes, separator: str, lines: Lines) -> Ints:
    """The offset of each row, and of the end. A row spans lines where a quoted cell does."""
    if lines.are_rows:
        return lines.starts
    sign = re.escape(separator.encode())
    cell = rb'(?: *+"(?:[^"]++|"")*+"?)?+[^%b\r\n]*+' % sign
    rows = re.finditer(rb"%b(?:%b%b)*+(?:\r\n?|\n|\Z)" % (cell, sign, cell), data)
    return np.fromiter(chain([0], (row.end() for row in rows if row[0])), np.int64)


def rows_of_only(signs: bytes, data: bytes, starts: Ints) -> Ints:
    """The rows that hold nothing but these characters. All rows are walked along at once."""
    octets, kinds = np.frombuffer(data, np.uint8), np.zeros(256, np.uint8)
    kinds[list(signs)], kinds[[_LF, _CR]] = 1, 2
    rows, found = np.flatnonzero(kinds[octets[starts[:-1]]]), []
    for offset in range(_LONGEST_GAP):
        places = starts[rows] + offset
        kind = np.where(places < len(data), kinds[octets.take(places, mode="clip")], 2)
        found.append(rows[kind == 2])
        if not len(rows := rows[kind == 1]):
            break
    return np.sort(np.concatenate(found))


def text_grid(data: bytes, separator: str, starts: Ints) -> Grid:
    @lru_cache(_FETCHES_KEPT)
    def fetch(start: int, stop: int) -> list[Row]:
        rows = list(all_rows(data[starts[start] : starts[stop]], separator))
        return [*rows, *[()] * (stop - start)][: stop - start]

    # In a file of one column, "" is how programs write a missing cell.
    signs = b" \t" if separator == NO_SEPARATOR else b' \t"' + separator.encode()
    gaps = rows_of_only(signs, data, starts)
    return Grid(fetch, gaps, len(starts) - 1)
