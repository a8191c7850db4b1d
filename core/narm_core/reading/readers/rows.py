"""Columns from rows of Python values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from narm_core.arrays import Mask
from narm_core.reading.collecting import from_values, joined
from narm_core.reading.readers.profile import RULED, Row
from narm_core.reading.readers.request import Request
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.words import counted, quoted

_CELLS_AT_A_TIME = 100_000


def columns_from_rows(
    request: Request, names: Sequence[str], rows: Iterable[Sequence[object]], expected: int
) -> list[Cells]:
    """Each row has at most one value for each name. `expected` counts the rows, roughly."""
    parts: list[list[Cells]] = [[] for _ in names]
    remaining, done = iter(rows), 0
    while batch := list(islice(remaining, _CELLS_AT_A_TIME // max(1, len(names)) + 1)):
        done += len(batch)
        check_size(done, len(names))
        for pieces, (name, *values) in zip(parts, zip_longest(names, *batch), strict=True):
            pieces.append(from_values(str(name), values))
        request.progress(min(1.0, done / max(1, expected)))
    return [joined(pieces) for pieces in parts if pieces]


def named(request: Request, columns: Sequence[Cells], names: Sequence[str]) -> list[Cells]:
    """Without empty rows, repeats of the header, and columns that have neither name nor cells."""
    kept = [
        replace(cells, name=name)
        for cells, name in zip(columns, [*names, *[""] * len(columns)], strict=False)
        if name or cells.filled_count
    ]
    used = filled_rows(kept)
    if (repeats := _header_repeats(kept)) is not None:
        request.note(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the column names.")
        used = ~repeats if used is None else used & ~repeats
        kept = [_without_repeated_name(cells, int(repeats.sum())) for cells in kept]
    return kept if used is None else [cells.take(used) for cells in kept]


def _header_repeats(columns: Sequence[Cells]) -> Mask | None:
    """Files that were joined end to end, or printed in pages, have them."""
    with_name = [cells for cells in columns if cells.name]
    if len(with_name) < 2 or not all(cells.name in cells.words for cells in with_name):
        return None
    repeats = np.ones(len(columns[0].codes), np.bool_)
    for cells in with_name:
        repeats &= cells.codes == cells.words.index(cells.name)
    return repeats if repeats.any() else None


def _without_repeated_name(cells: Cells, repeats: int) -> Cells:
    is_no_value = cells.name and cells.word_counts[cells.words.index(cells.name)] == repeats
    return cells.without([cells.name]) if is_no_value else cells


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
