"""How a dataset's columns come from its file, for queries that run on the file's own cells.

It is read off the cells before and after the user's edits, so it holds whatever the edits were.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from narm_core.arrays import Floats
from narm_core.conditions.queries import Field
from narm_core.table.cells import cells_of
from narm_core.table.conversion import converted
from narm_core.table.dataset import Dataset
from narm_core.table.numerals import Numerals
from narm_core.table.table import Column

F = TypeVar("F", bound=Field)


def field_of(dataset: Dataset, key: str, language: type[F]) -> F | None:
    """None for a column that the file lacks, or whose values a query cannot work out from it."""
    mined, read = dataset.full.column(key), dataset.preparation.stack.table.by_name.get(key)
    if read is None or key == dataset.edits.file_column:
        return None
    field = language(key, mined, is_text=not read.is_ordered)
    if mined.is_ordered:
        coded = read.value_labels and mined.type == "numeric"
        return _of_numbers(field, converted(read, "numeric", dataset.options) if coded else read)
    return _of_labels(field, read)


def _as_written(column: Column) -> Column:
    """Each distinct cell as a label, stray words included."""
    return cells_of(column).spelled_out(column.type).as_labels("categorical")


def _plain_numbers(column: Column) -> Floats:
    """What a database would make of the cells, missing codes included."""
    cells = cells_of(column)
    return cells.as_ordered("numeric", Numerals(cells.words).values(".", strict=True)).values


def _of_numbers(field: F, read: Column) -> F | None:
    mined = field.column
    if mined.type == "numeric" and read.type != "date":
        numbers = _plain_numbers(read)
    elif read.type == mined.type:
        numbers = read.values
    else:
        return None
    if not np.array_equal(numbers[mined.known], mined.values[mined.known]):
        return None
    dropped = _as_written(replace(read.take(~mined.known), value_labels=()))
    blanks = [dropped.labels[code] for code in np.flatnonzero(dropped.label_counts)]
    return replace(field, blanks=tuple(dict.fromkeys([*read.blank_words, *blanks])))


def _of_labels(field: F, read: Column) -> F | None:
    mined, written = field.column, _as_written(read)
    if read.tick_mark:
        written = replace(read, values=read.values - 1, labels=(read.tick_mark,))
    outcomes = np.empty(len(written.labels) + 1, np.int32)
    outcomes[written.values] = mined.values
    if not np.array_equal(outcomes[written.values], mined.values):
        return None
    blanks: list[str] = []
    spellings: dict[str, list[str]] = {}
    for code in np.unique(written.values).tolist():
        cells = [written.labels[code]] if code >= 0 else ["", *read.blank_words]
        if outcomes[code] >= 0:
            spellings.setdefault(mined.labels[outcomes[code]], []).extend(cells)
        else:
            blanks.extend(filter(None, cells))
    return replace(field, blanks=tuple(blanks), spellings=spellings)
