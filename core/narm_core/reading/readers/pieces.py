"""One stretch of a delimited file's rows, parsed by pandas. Stretches are read side by side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from narm_core.reading.collecting import from_texts
from narm_core.reading.readers.separators import all_rows
from narm_core.table.cells import Cells, no_codes
from narm_core.table.parsing.numerals import LARGEST_EXACT_INTEGER
from narm_core.table.words import USUALLY_MISSING

_CELLS_AT_A_TIME = 400_000
_WIDE = 500
"""Each chunk costs some time for each column, so wider tables get no fewer rows at a time."""
_SCANNED_BYTES = 100_000
_LONGEST_CODE = 20


class LongRow(Exception):
    """A row has more cells than the table has columns."""


class Piece:
    """Some rows of a file, as a stream that copies no more of them than is asked for."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self.view, self._at = memoryview(data)[start:end], 0
        has_quotes = data.find(b'"', start, end) >= 0 and data.find(b" ", start, end) >= 0
        self.has_spaced_quotes = has_quotes and data.find(b' "', start, end) >= 0

    def read(self, size: int) -> bytes:
        self._at += size
        return self.view[self._at - size : self._at].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        """pandas takes nothing without this for a file."""
        return iter(partial(self.read, _SCANNED_BYTES), b"")


@dataclass(frozen=True, eq=False)
class Parser:
    separator: str
    mark: str
    columns: int
    width: int
    """The most cells that a row may have. Those past `columns` must be empty."""
    plain: Mapping[int, Sequence[str]]
    """The columns that are expected to hold plain numbers, each with a sample of its words."""

    def parts(self, piece: Piece) -> Iterator[tuple[int, list[Cells | None]]]:
        """Some rows at a time: their number, and their columns.

        None stands for a plain column in which parsing may have hidden how a cell was typed.
        """
        # pandas cuts the first row short, where it refuses any other that is too long.
        first = next(
            (row for row in all_rows(piece.view, self.separator) if row[1:] or any(row)), []
        )
        if len(first) > self.width + 1:
            raise LongRow
        hides_zeros = bool(self._whole) and _has_leading_zeros(piece.view, self.separator)
        for chunk in self._chunks(piece):
            arrays = [np.asarray(series) for _, series in chunk.items()]
            if any(map(_holds_anything, arrays[self.columns :])):
                raise LongRow
            columns = enumerate(arrays[: self.columns])
            yield len(chunk), [self._cells(column, array, hides_zeros) for column, array in columns]

    @cached_property
    def _whole(self) -> set[int]:
        """The plain columns whose sample has no fraction, so that they could be codes."""
        return {
            column
            for column, words in self.plain.items()
            if not any(self.mark in word for word in words if word not in USUALLY_MISSING)
        }

    @cached_property
    def _gaps(self) -> dict[int, str]:
        """How each plain column spells a missing cell."""
        return {
            column: next(iter(USUALLY_MISSING.intersection(words)), "")
            for column, words in self.plain.items()
        }

    def _chunks(self, piece: Piece) -> Iterator[pd.DataFrame]:
        # The spare column shows a row that is too long, which pandas does not always report.
        columns = range(self.width + 1)
        gaps: dict[Any, list[str]] = {column: [""] for column in columns}
        gaps |= {column: [gap, f" {gap}"] for column, gap in self._gaps.items()}
        reader = pd.read_csv(
            cast(Any, piece),
            sep=self.separator,
            header=None,
            names=columns,
            index_col=False,
            dtype={column: object for column in range(self.columns) if column not in self.plain},
            keep_default_na=False,
            na_values=gaps,
            decimal=self.mark,
            # This slows pandas by half, and cells are stripped anyway.
            skipinitialspace=piece.has_spaced_quotes,
            low_memory=False,
            chunksize=_CELLS_AT_A_TIME // min(self.width, _WIDE) + 1,
        )
        with suppress(AttributeError):
            # As in pandas' own threads. Freeing the buffers after each chunk takes a third longer.
            cast(Any, reader)._engine._reader.trim_after_read = False
        return reader

    def _cells(self, column: int, array: NDArray[Any], hides_zeros: bool) -> Cells | None:
        if column not in self.plain:
            return _from_parsed(array)
        if len(array) and array.dtype.kind not in "if":
            return None
        numbers = array.astype(np.float64, copy=False)
        largest = max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0))
        if column in self._whole:
            has_fractions = array.dtype.kind == "f" and (numbers > np.floor(numbers)).any()
            if hides_zeros or has_fractions or largest >= LARGEST_EXACT_INTEGER:
                return None
        if np.isinf(largest):
            return None
        if (gap := self._gaps[column]) and (is_gap := np.isnan(numbers)).any():
            return Cells("", is_gap.astype(np.int32) - 1, (gap,), numbers)
        return Cells("", no_codes(len(array)), (), numbers)


def _from_parsed(texts: NDArray[Any]) -> Cells:
    """pandas makes one string for equal cells, and addresses compare five times as fast."""
    codes, addresses = pd.factorize(np.frombuffer(texts.tobytes(), np.uintp))
    a_row_of_each = np.empty(len(addresses), np.intp)
    a_row_of_each[codes] = np.arange(len(codes))
    distinct = from_texts("", texts[a_row_of_each])
    return replace(
        distinct, codes=distinct.codes.take(codes) if distinct.words else no_codes(len(codes))
    )


def _holds_anything(array: NDArray[Any]) -> bool:
    return any(str(cell).strip() for cell in array[~pd.isna(array)])


def _has_leading_zeros(piece: memoryview, separator: str) -> bool:
    """Whether any cell is all digits and starts with a needless zero."""
    data = np.frombuffer(piece, np.uint8)
    is_edge = np.zeros(256, np.bool_)
    is_edge[list(b'\r\n" ' + separator.encode())] = True
    for start in range(0, len(data), _SCANNED_BYTES):
        block = data[start : start + _SCANNED_BYTES + 2]
        is_break = (block <= ord('"')) | (block == ord(separator))
        starts = is_break[:-2] & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        found = start + 2 + np.flatnonzero(starts)
        if start == 0 and re.match(rb"0\d", piece):
            found = np.append(found, 1)
        for _ in range(_LONGEST_CODE):
            if not len(found):
                break
            found = found + 1
            if (found == len(data)).any() or is_edge[data[found]].any():
                return True
            found = found[data[found] - ord("0") < 10]
    return False
