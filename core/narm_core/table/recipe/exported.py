"""Knowing a prepared table again once it is exported, so that it is not prepared a second time."""

import zlib
from collections.abc import Iterable, Mapping

import numpy as np

from narm_core.arrays import Ints
from narm_core.table.cells import Cells, cells_of
from narm_core.table.dataset import Dataset
from narm_core.table.items import ItemColumn
from narm_core.table.options import Edits
from narm_core.table.rereading import written_cells
from narm_core.table.table import Column

_FIRST_ROWS = 200
"""Enough to tell how a column is written. A recoding may change only a few late rows."""


def prepared_checksums(dataset: Dataset) -> dict[str, int]:
    """For each mined column whose cells are not exported as the file had them."""
    if dataset.is_reshaped:
        read, rows = {}, np.arange(dataset.table.rows)
    else:
        read, cases = dataset.preparation.stack.table.by_name, dataset.preparation.counting.cases
        times = dataset.kept_rows if cases is None else dataset.kept_rows * cases
        rows = np.repeat(np.arange(len(times)), times)
    checksums = {}
    for column in dataset.table.columns:
        key = dataset.source_name(column.name)
        if key in dataset.preparation.stack.table.by_name and not isinstance(column, ItemColumn):
            compared = _compared(key, dataset.edits, column.rows)
            if key in read and _has_its_numbers(column, compared, read[key], rows[compared]):
                continue
            checksum = _checksum(_as_exported(column.take(compared)))
            if key not in read or checksum != _written_checksum(read[key], rows[compared]):
                checksums[key] = checksum
    return checksums


def is_exported(columns: Mapping[str, Column], checksums: Mapping[str, int], recipe: Edits) -> bool:
    """Whether these columns, by the first table's keys, hold the very cells that were mined."""
    found = [(key, columns[key]) for key in checksums if key in columns]
    return bool(found) and all(
        _written_checksum(column, _compared(key, recipe, column.rows)) == checksums[key]
        for key, column in found
    )


def has_exported_layout(names: Iterable[str], read: Iterable[str], recipe: Edits) -> bool:
    """Whether a table has the columns that the recipe names or makes, no others, and in order."""
    made = [key for step in recipe.steps for key in step.makes]
    keys = [key for key in (*read, *made) if key not in recipe.left_out]
    shown, names = [recipe.names.get(key, key) for key in keys], list(names)
    new = {name for key, name in zip(keys, shown, strict=True) if key != name or key in made}
    present = set(names)
    return bool(new) and new <= present and [name for name in shown if name in present] == names


def _compared(key: str, recipe: Edits, rows: int) -> Ints:
    return np.arange(rows if key in recipe.recodes else min(rows, _FIRST_ROWS))


def _has_its_numbers(column: Column, compared: Ints, read: Column, rows: Ints) -> bool:
    """Whether both hold the same plain numbers, which spares writing them out."""
    written = read.written
    if column.type != "numeric" or column.is_time or written is None or written.numbers is None:
        return False
    is_plain = not (written.words or written.notation)
    return is_plain and np.array_equal(written.numbers[rows], column.values[compared], True)


def _as_exported(column: Column) -> Cells:
    if not column.is_ordered:
        return Cells("", column.values, column.labels)
    values, codes = np.unique(column.values, return_inverse=True)
    words = list(map(column.format, values.tolist()))
    return Cells("", codes.astype(np.int32), words).reworded(words)


def _written_checksum(column: Column, rows: Ints) -> int:
    written = written_cells(column)
    if written.notation:
        return _checksum(cells_of(column.take(rows)).spelled_out(column.type))
    numbers = None if written.numbers is None else written.numbers[rows]
    return _checksum(Cells("", written.codes[rows], written.words, numbers).spelled_out())


def _checksum(cells: Cells) -> int:
    used, codes = np.unique(cells.codes, return_inverse=True)
    words = (cells.words[code] if code >= 0 else "" for code in used.tolist())
    of_word = np.array([zlib.crc32(word.encode(errors="replace")) for word in words], "<u4")
    return zlib.crc32(of_word[codes].tobytes())
