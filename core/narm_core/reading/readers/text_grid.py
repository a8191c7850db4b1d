"""Where each row of a delimited file starts, so that any of them can be split by itself."""

import re
from itertools import chain

import numpy as np

from narm_core.arrays import Ints
from narm_core.reading.readers.grid import Grid
from narm_core.reading.readers.profile import Row
from narm_core.reading.readers.quotes import are_quotes_paired
from narm_core.reading.readers.separators import NO_SEPARATOR, all_rows

_BLOCK_BYTES = 1 << 20
_LONGEST_GAP = 8_000
_LF, _CR = b"\n\r"


def row_starts(data: bytes, separator: str) -> Ints:
    """The offset of each row, and of the end. A row spans lines where a quoted cell does."""
    if are_quotes_paired(data):
        ends = np.concatenate([[0], *_line_ends(data)])
    else:
        sign = re.escape(separator.encode())
        cell = rb'(?: *+"(?:[^"]++|"")*+"?)?+[^%b\r\n]*+' % sign
        rows = re.finditer(rb"%b(?:%b%b)*+(?:\r\n?|\n|(?<![\r\n])\Z)" % (cell, sign, cell), data)
        ends = np.fromiter(chain([0], (row.end() for row in rows if row[0])), np.int64)
    return ends if ends[-1] == len(data) else np.append(ends, len(data))


def _line_ends(data: bytes) -> list[Ints]:
    octets, has_returns, ends = np.frombuffer(data, np.uint8), b"\r" in data, []
    for start in range(0, len(data), _BLOCK_BYTES):
        block = octets[start : start + _BLOCK_BYTES + 1]
        is_end = block == _LF
        if has_returns:
            is_end |= (block == _CR) & ~np.append(is_end[1:], False)
        ends.append(start + 1 + np.flatnonzero(is_end[:_BLOCK_BYTES]))
    return ends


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
    def fetch(start: int, stop: int) -> list[Row]:
        rows = list(all_rows(data[starts[start] : starts[stop]], separator))
        return [*rows, *[()] * (stop - start)][: stop - start]

    # In a file of one column, "" is how programs write a missing cell.
    signs = b" \t" if separator == NO_SEPARATOR else b' \t"' + separator.encode()
    gaps = rows_of_only(signs, data, starts)
    return Grid(fetch, gaps, len(starts) - 1)
