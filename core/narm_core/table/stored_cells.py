"""What a saved column keeps beside its values: its cells as written, and its dates' offsets."""

from dataclasses import replace
from typing import Any
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from narm_core.table.cells import Cells, Declared, cells_of, no_codes, within_reach
from narm_core.table.column_reading import Duration
from narm_core.table.table import MISSING_CODE, Column, with_origin

NUMBERS, CODES = np.dtype("<f8"), np.dtype("<i4")


class StoredCells(msgspec.Struct, omit_defaults=True):
    words: list[str] = []
    numbers_are_values: bool = False
    words_are_labels: bool = False
    spellings: list[str] = []
    declared: Declared | None = None
    value_labels: tuple[tuple[float, str], ...] = ()
    missing_codes: tuple[float, ...] = ()
    missing_words: tuple[str, ...] = ()
    measure: str | None = None
    duration: Duration | None = None
    is_clock: bool = False
    is_tick: bool = False


_COPIED = set(StoredCells.__struct_fields__) - {
    "words",
    "spellings",
    "numbers_are_values",
    "words_are_labels",
}


def write_cells(archive: ZipFile, stem: str, column: Column) -> StoredCells | None:
    """Writes the arrays, and returns the rest for the table's description."""
    if column.offsets is not None:
        archive.writestr(f"{stem}.offsets", column.offsets.astype(NUMBERS).tobytes())
    if (cells := column.written) is None:
        return None
    if cells.codes is column.values:
        return StoredCells(words_are_labels=True)
    numbers = cells.numbers
    is_same = numbers is not None and column.is_ordered
    is_same = is_same and np.array_equal(np.asarray(numbers), column.values, equal_nan=True)
    if cells.words:
        archive.writestr(f"{stem}.words", cells.codes.astype(CODES).tobytes())
    if numbers is not None and not is_same:
        archive.writestr(f"{stem}.numbers", numbers.astype(NUMBERS).tobytes())
    # Of the sample, only what shows the decimal mark is of any use later.
    marked = [word for word in cells.spellings if "." in word or "," in word][:20]
    copied = {name: getattr(cells, name) for name in _COPIED}
    return StoredCells(list(cells.words), is_same, False, marked, **copied)


def with_cells(archive: ZipFile, stem: str, column: Column, stored: StoredCells | None) -> Column:
    """Raises ValueError for arrays that do not fit the column."""

    def array(part: str, dtype: np.dtype[Any]) -> NDArray[Any] | None:
        member = archive.NameToInfo.get(f"{stem}.{part}")
        if member is not None and member.file_size != column.rows * dtype.itemsize:
            raise ValueError(f'column "{column.name}" has the wrong length')
        return None if member is None else np.frombuffer(archive.read(member), dtype).copy()

    offsets = array("offsets", NUMBERS)
    column = within_reach(replace(column, offsets=offsets if column.type == "date" else None))
    if stored is None:
        return column
    if stored.words_are_labels:
        return with_origin(column, cells_of(column))
    codes = array("words", CODES)
    codes = no_codes(column.rows) if codes is None else codes
    is_same = stored.numbers_are_values and column.is_ordered
    numbers = column.values if is_same else array("numbers", NUMBERS)
    are_distinct = len(set(stored.words) - {""}) == len(stored.words)
    if not are_distinct or ((codes < MISSING_CODE) | (codes >= len(stored.words))).any():
        raise ValueError(f'column "{column.name}" holds impossible values')
    cells = Cells(column.name, codes, stored.words, numbers, stored.spellings, title=column.title)
    cells = replace(cells, **{name: getattr(stored, name) for name in _COPIED})
    offsets = None if numbers is None else offsets
    return with_origin(column, replace(cells, is_weight=column.is_weight, offsets=offsets))
