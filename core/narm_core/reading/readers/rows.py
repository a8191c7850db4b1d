"""Columns from rows of Python values."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress, islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from narm_core.arrays import Ints, Mask
from narm_core.reading.collecting import from_values
from narm_core.reading.readers.profile import RULED, Row, cell_at
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.separators import NO_SEPARATOR
from narm_core.table.cells import Cells, joined
from narm_core.table.formatting import format_date, format_number
from narm_core.table.limits import check_size
from narm_core.table.words import counted, quoted

if TYPE_CHECKING:
    from narm_core.reading.readers.layout import Place

_CELLS_AT_A_TIME = 100_000


def columns_from_rows(
    request: Request,
    names: Sequence[str],
    rows: Iterable[Sequence[object]],
    expected: int,
    *,
    is_checked: bool = False,
) -> list[Cells]:
    """Each row has at most one value for each name. `expected` counts the rows, roughly."""
    parts: list[list[Cells]] = [[] for _ in names]
    remaining, done = iter(rows), 0
    while batch := list(islice(remaining, _CELLS_AT_A_TIME // max(1, len(names)) + 1)):
        done += len(batch)
        check_size(0 if is_checked else done, len(names))
        for pieces, (name, *values) in zip(parts, zip_longest(names, *batch), strict=True):
            pieces.append(from_values(str(name), values))
        request.progress(min(1.0, done / max(1, expected)))
    return [joined(pieces) for pieces in parts if pieces]


def named(request: Request, columns: Sequence[Cells], place: "Place", rows: Ints) -> list[Cells]:
    """Without empty rows, repeats of the header, and columns that have neither name nor cells.

    `rows` are the places of the cells in the file. The header's headings become the first rows, so
    that the user can take them for cases.
    """
    header = place.header
    places = [at for at, c in enumerate(columns) if cell_at(header.names, at) or c.filled_count]
    kept = [
        replace(columns[at], name=cell_at(header.names, at), title=cell_at(header.titles, at))
        for at in places
    ]
    used, known = filled_rows(kept), request.options.columns
    is_list = request.found.separator == NO_SEPARATOR
    if is_list or _are_ticks(kept) or (known and all(column.tick_mark for column in known)):
        used = None
    elif (repeats := _header_repeats(kept)) is not None:
        request.note(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the column names.")
        used = ~repeats if used is None else used & ~repeats
    if used is not None:
        kept, rows = [taken(cells, used) for cells in kept], rows[used]
    above = np.array(list(header.headings), np.int64) + place.body.top - header.first_data_row
    request.found.heading_rows, request.found.file_rows = len(above), rows
    if not header.headings:
        return kept
    request.found.file_rows = np.append(above, rows)
    return [
        _below([cell_at(row, at) for row in header.headings.values()], cells)
        for at, cells in zip(places, kept, strict=True)
    ]


def taken(cells: Cells, rows: Mask | Ints) -> Cells:
    """Those of these rows, without the words that only the other rows had."""
    numbers = None if cells.numbers is None else cells.numbers[rows]
    cells = replace(cells, codes=cells.codes[rows], numbers=numbers)
    if cells.declared not in ("categorical", "ordinal"):
        cells = cells.without(list(compress(cells.words, cells.word_counts == 0)))
    return cells if cells.number_count else replace(cells, numbers=None)


def texts_of(cells: Cells, rows: slice) -> list[str]:
    texts = [cells.words[code] if code >= 0 else "" for code in cells.codes[rows].tolist()]
    spell = format_date if cells.declared == "date" else format_number
    for at, number in enumerate(() if cells.numbers is None else cells.numbers[rows].tolist()):
        if not math.isnan(number):
            texts[at] = spell(number)
    return texts


def _below(words: Sequence[str], cells: Cells) -> Cells:
    whole = joined([from_values("", words), cells])
    return replace(cells, codes=whole.codes, words=whole.words, numbers=whole.numbers)


def _are_ticks(columns: Sequence[Cells]) -> bool:
    """Among ticks and blanks, a row without a tick is a case, and so is one with all of them."""

    def has_one_mark(cells: Cells) -> bool:
        if cells.numbers is None or not cells.number_count:
            return len(cells.words) < 3 and len(set(map(str.casefold, cells.words))) == 1
        parts = (cells.numbers[:_CELLS_AT_A_TIME], cells.numbers)
        return not cells.words and not any(np.fmin.reduce(x) < np.fmax.reduce(x) for x in parts)

    if len(columns) < 2 or not all(map(has_one_mark, columns)):
        return False
    used = np.logical_or.reduce([cells.filled for cells in columns]).sum()
    return all(cells.filled_count < used for cells in columns)


def _header_repeats(columns: Sequence[Cells]) -> Mask | None:
    """Files that were joined end to end, or printed in pages, have them."""
    with_name = [cells for cells in columns if cells.name]
    if len(with_name) < 2 or not all(cells.name in cells.words for cells in with_name):
        return None
    repeats = np.ones(len(columns[0].codes), np.bool_)
    for cells in with_name:
        repeats &= cells.codes == cells.words.index(cells.name)
    return repeats if repeats.any() else None


def filled_rows(columns: Sequence[Cells]) -> Mask | None:
    """Which rows hold anything; None if all do."""
    used = np.zeros(len(columns[0].codes) if columns else 0, np.bool_)
    for cells in columns:
        used |= cells.filled
        if used.all():
            return None
    return used


def note_skipped(request: Request, rows: Sequence[Row], where: str, option: str) -> None:
    lines = (" ".join(filter(None, row)) for row in rows)
    if texts := [line for line in lines if line and not RULED.fullmatch(line)]:
        request.note(f"Skipped {counted(len(texts), 'row')} {where}: {quoted(texts, 2)}.", option)
