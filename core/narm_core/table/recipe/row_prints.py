"""Knowing some rows of an exported table again, where a second recoding would change them.

The fingerprints of the rows are sampled by their least values (a bottom-k sketch), so that any part
of the table holds its share of the sample.
"""

import zlib
from collections.abc import Collection, Mapping

import numpy as np
from msgspec import Struct

from narm_core.arrays import Ints
from narm_core.table.cells import Cells
from narm_core.table.dataset import Dataset
from narm_core.table.design.glance import fingerprints
from narm_core.table.items import ItemColumn
from narm_core.table.options import Edits
from narm_core.table.parsing.numerals import PLAIN
from narm_core.table.rereading import written_cells
from narm_core.table.table import Column

_MOST_PRINTS, _MOST_COLUMNS = 500, 30
_TELLING = 0.99
"""The share of the recoded rows that must be unlike every row of the file."""
_ENOUGH_EXPECTED = 5


class RowPrints(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: int
    """The different rows of the exported table."""
    prints: bytes
    """Of some that the recoding has changed, four bytes each."""


def recoded_again(recipe: Edits) -> list[str]:
    """The columns that a second recoding would change, such as a scale that is turned round."""
    return [k for k, new in recipe.recodes.items() if any(new.get(v, v) != v for v in new.values())]


def row_prints(dataset: Dataset, keys: Collection[str]) -> RowPrints | None:
    """Over these columns. None where it is not needed, or other data could hold the same rows."""
    again = [key for key in recoded_again(dataset.edits) if key in keys]
    if not again or dataset.is_reshaped:
        return None
    read, names = dataset.preparation.stack.table.by_name, dict.fromkeys([*again, *keys])
    columns = [c for c in map(dataset.column, filter(read.__contains__, names)) if _is_plain(c)]
    if not (columns := columns[:_MOST_COLUMNS]):
        return None
    before = _prints([_values(read[c.name] if c.name in again else c) for c in columns])
    after = _prints(list(map(_values, columns)))
    changed = np.unique(after[dataset.kept_rows & (after != before)])
    telling = np.setdiff1d(changed, before)
    if len(telling) < max(1, _TELLING * len(changed)):
        return None
    rows, sample = len(np.unique(after[dataset.kept_rows])), telling[:_MOST_PRINTS].astype("<u4")
    return RowPrints(tuple(column.name for column in columns), rows, sample.tobytes())


def are_exported_rows(columns: Mapping[str, Column], known: RowPrints | None) -> bool | None:
    """Whether these columns, by the first table's keys, are part of its export; None in doubt."""
    if not (known and known.columns and columns.keys() >= set(known.columns)):
        return None
    sample = np.frombuffer(known.prints, "<u4", len(known.prints) // 4)
    prints = np.unique(_prints([written_cells(columns[key]) for key in known.columns]))
    expected = len(prints) * len(sample) / max(1, known.rows)
    if len(prints) <= known.rows and np.isin(prints, sample).sum() >= max(1, expected / 2):
        return True
    return False if expected >= _ENOUGH_EXPECTED or len(sample) < _MOST_PRINTS else None


def _is_plain(column: Column) -> bool:
    """Whether its cells are the same in a text file and in a workbook."""
    return not (column.type == "date" or column.is_time or isinstance(column, ItemColumn))


def _values(column: Column) -> Cells:
    if column.is_ordered:
        return Cells("", np.full(column.rows, -1, np.int32), (), column.values)
    return Cells("", column.values, column.labels)


@np.errstate(over="ignore")
def _prints(columns: list[Cells]) -> Ints:
    def as_numbers(cells: Cells) -> Column:
        of_word = [
            float(w) if PLAIN["."].fullmatch(w) else zlib.crc32(w.encode(errors="replace"))
            for w in cells.words
        ]
        numbers = np.append(of_word, np.nan)[cells.codes]
        numbers = numbers if cells.numbers is None else np.fmax(numbers, cells.numbers)
        # Parsers differ in the last bit, and in that of a NaN.
        short = np.nan_to_num(numbers.astype(np.float32) + 0, nan=np.pi)
        return Column("", "numeric", short.astype(np.float64))

    return (fingerprints(list(map(as_numbers, columns))) >> np.uint64(32)).astype(np.int64)
