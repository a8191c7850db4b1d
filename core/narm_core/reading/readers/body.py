"""The rows of a delimited file, split by pandas.

Columns of plain numbers are parsed on the way, which is what makes large files quick. One that
turns out to hold anything else further down is read again as text.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, pairwise

import numpy as np
from pandas.errors import ParserError

from narm_core.reading.column_types import distinct_names
from narm_core.reading.readers.lines import Body, checked_widths, cut_to_columns
from narm_core.reading.readers.pieces import LongRow, Parser, Piece
from narm_core.reading.readers.profile import Row, columns_of, reach
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.text_grid import THREADS
from narm_core.table.cells import Cells, joined
from narm_core.table.formatting import format_number
from narm_core.table.guessing.guess import may_be_codes
from narm_core.table.limits import MAX_CELLS, check_size
from narm_core.table.parsing.numerals import PLAIN, Numerals
from narm_core.table.words import USUALLY_MISSING

_PIECE_BYTES, _WORTH_A_THREAD, _BYTES_A_COLUMN = 1 << 24, 1 << 20, 1 << 15
"""A piece costs time for each of its columns, during which the other threads wait."""
_SMALL_BYTES, _FEW_WORDS = 1 << 18, 30
_MOST_PADDING = 2
"""pandas pads every row to the longest. Past so many times the columns, we cut the rows first."""
_LEADING_ZERO = re.compile(r"0\d+")


def read_body(request: Request, body: Body) -> list[Cells]:
    """The columns up to the last that has a name or a cell."""
    used = max(1, *map(reach, [body.names, *body.sample]))
    narrow = replace(body, names=body.names[:used])
    width = max([len(narrow.names), *map(len, body.sample)])
    if width <= _MOST_PADDING * len(narrow.names):
        with suppress(LongRow, ParserError):
            return _columns(request, narrow, width, _cuts(body))
    # Unless a row is at fault, or empty cells run on.
    used, width = checked_widths(request, body)
    body = replace(body, names=body.names[:used])
    if width > _MOST_PADDING * used:
        body, width = cut_to_columns(request, body), used
    try:
        return _columns(request, body, max(width, used), [body.start, body.end])
    except ParserError as error:
        raise request.library_failed(error) from error


def _columns(request: Request, body: Body, width: int, cuts: Sequence[int]) -> list[Cells]:
    check_size(0, len(body.names))
    cells = columns_of([body.names, *filter(any, body.sample)])[: len(body.names)]
    samples = [list(dict.fromkeys(column[1:])) for column in cells]
    mark, plain = _plain_columns(request, body, samples)
    parser = Parser(body.separator, mark, len(body.names), width, plain)
    columns = _read(request, body, parser, cuts)
    doubtful = {column for column, cells in enumerate(columns) if cells is None}
    if doubtful:
        plain = {column: sample for column, sample in plain.items() if column not in doubtful}
        columns.clear()
        columns = _read(request, body, replace(parser, plain=plain), cuts)
    return list(filter(None, columns))


def _cuts(body: Body) -> list[int]:
    """The starts of rows some megabytes apart, and the end. Each thread gets as much to read."""
    length = body.end - body.start
    pieces = (length // (_PIECE_BYTES * THREADS) + 1) * THREADS
    least = max(_WORTH_A_THREAD, _BYTES_A_COLUMN * len(body.names))
    pieces = min(pieces, 1 + length // min(_PIECE_BYTES, least))
    places = body.starts.searchsorted(body.start + np.arange(pieces + 1) * length // pieces)
    return list(dict.fromkeys(body.starts[places].tolist()))


def _plain_columns(
    request: Request, body: Body, samples: Sequence[Row]
) -> tuple[str, dict[int, list[str]]]:
    """The decimal mark, and the words in the sample of each column that needs nothing else."""
    options, is_gap = request.options, USUALLY_MISSING.__contains__
    numerals = [Numerals(list(filterfalse(is_gap, words))) for words in samples]
    shows_comma = any(
        not all(map(PLAIN["."].fullmatch, sample.words))
        and not may_be_codes(sample.words)
        and sample.shown_mark == ","
        for sample in numerals
    )
    mark = options.decimal or ("," if shows_comma and body.separator != "," else ".")
    if mark == body.separator:
        return ".", {}
    is_settled = options.decimal or (body.separator != ";" and not shows_comma)
    names, known = distinct_names(body.names), {c.name: c for c in options.columns}

    def is_plain(column: int, sample: Numerals) -> bool:
        name, words = names[column], sample.words
        if name in options.categorical or not all(map(PLAIN[mark].fullmatch, words)):
            return False
        if name in known and not known[name].takes_plain_numbers(mark):
            return False
        # Parsing loses how a cell was typed, so only one spelling of a gap can be given back.
        gaps = USUALLY_MISSING.intersection(samples[column])
        if len(gaps) > 1 or gaps.intersection(options.not_missing):
            return False
        typed = (word.replace(mark, ".") for word in words)
        may_be_labels = is_small or len(words) <= _FEW_WORDS
        if may_be_labels and any(format_number(float(word)) != word for word in typed):
            return False
        is_code = any(map(_LEADING_ZERO.fullmatch, words)) or may_be_codes(words)
        return bool(words and not is_code and (is_settled or not sample.doubtful))

    is_small = body.end - body.start < _SMALL_BYTES
    plain = (at for at, sample in enumerate(numerals) if is_plain(at, sample))
    return mark, {at: list(filter(None, samples[at])) for at in plain}


def _read(request: Request, body: Body, parser: Parser, cuts: Sequence[int]) -> list[Cells | None]:
    """None for a column that was taken for plain numbers and may not be."""
    rows: list[int] = []

    def parse(span: tuple[int, int]) -> list[tuple[int, list[Cells | None]]]:
        parts = []
        for length, part in parser.parts(Piece(body.data, *span)):
            rows.append(length)
            check_size(sum(rows), len(body.names))
            request.check_stop()
            parts.append((length, part))
        return parts

    def gather(cells: Cells | None, column: int, at: int) -> None:
        """Numbers go straight to their place, so that the next piece can reuse their memory."""
        if cells and column in numbers:
            if at + len(cells.codes) > len(numbers[column]):
                numbers[column] = np.resize(numbers[column], 2 * (at + len(cells.codes)))
            numbers[column][at : at + len(cells.codes)] = cells.numbers
            cells = replace(cells, numbers=None)
        by_column[column].append(cells)

    def join(column: int) -> Cells | None:
        parts, by_column[column] = by_column[column], []
        if not all(parts):
            return None
        cells = joined(list(filter(None, parts)))
        if column not in numbers:
            return cells
        return replace(cells, numbers=numbers[column][:done], spellings=parser.plain[column])

    by_column: list[list[Cells | None]] = [[] for _ in body.names]
    room = min(body.rows, MAX_CELLS // len(body.names))
    numbers, done = {column: np.empty(room) for column in parser.plain}, 0
    with ThreadPoolExecutor(THREADS, "narm-read") as pool:
        try:
            for end, parts in zip(cuts[1:], pool.map(parse, pairwise(cuts)), strict=True):
                for length, part in parts:
                    for column, cells in enumerate(part):
                        gather(cells, column, done)
                    done += length
                request.progress(end / body.end)
            return list(pool.map(join, range(len(by_column))))
        finally:
            pool.shutdown(cancel_futures=True)
