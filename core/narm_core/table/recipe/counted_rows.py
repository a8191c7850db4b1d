"""A column that says how many cases each row stands for."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.table.limits import MAX_CELLS, MAX_ROWS
from narm_core.table.table import Column
from narm_core.table.words import counted

_NOISE = 1e-9
_MOST_LEVELS = 120
_CELLS_FOR_A_ROW = 10
"""A table of frequencies may leave out its empty cells."""
_FEW_ROWS = 20


class Counting(NamedTuple):
    cases: Ints | None
    """For each row; None where every row is one case."""
    notes: tuple[str, ...]


def counting(column: Column, name: str) -> Counting:
    """Raises InputError for a column that cannot be a count."""
    if column.type != "numeric" or column.missing == len(column.values):
        raise InputError(
            f'Column "{name}" cannot count the rows, since it does not hold numbers. '
            "Choose another column, or make this one numeric."
        )
    if column.extent[0] < 0:
        row = int(np.argmax(column.values < 0))
        raise InputError(
            f'Column "{name}" cannot count the rows: it holds {column.cell(row)} in row {row + 1}. '
            "Treat that as missing, or choose another column."
        )
    counts = np.nan_to_num(column.values)
    whole = np.rint(counts)
    if (np.abs(counts - whole) > _NOISE).any():
        note = f'"{name}" holds fractions, so it is taken as a sampling weight and not as a count.'
        return Counting(None, (note,))
    notes = [f'Each row stands for as many separate cases as "{name}" says.']
    if column.missing:
        notes.append(f"Left out for lack of a count: {counted(column.missing, 'row')}.")
    return Counting(np.minimum(whole, MAX_ROWS + 1).astype(np.int64), (" ".join(notes),))


def is_frequency(weight: Column, others: Sequence[Column]) -> bool:
    """Whether a declared weight is plainly a count: it is whole, and the rows are the cells of a
    cross-table of the other columns, each once."""
    counts, rows = np.nan_to_num(weight.values), len(weight.values)
    is_whole = counts.min(initial=0) >= 0 and (np.abs(counts - np.rint(counts)) <= _NOISE).all()
    if not is_whole or not 0 < counts.sum() <= _most_cases(len(others) + 1):
        return False
    cells, levels = np.zeros(rows, np.int64), list[int]()
    for column in others:
        values, codes = np.unique(column.values, return_inverse=True)
        levels.append(len(values))
        is_name = len(values) == rows > _FEW_ROWS and len(others) > 1
        if is_name or len(values) > _MOST_LEVELS or prod(levels) > _CELLS_FOR_A_ROW * rows:
            return False
        cells = cells * len(values) + codes
    return len(np.unique(cells)) == rows


def _most_cases(columns: int) -> int:
    return min(MAX_ROWS, MAX_CELLS // max(columns, 1))


def check_cases(total: int, columns: int, name: str) -> None:
    most = _most_cases(columns)
    if not total:
        raise InputError(f'Column "{name}" counts no case at all. Choose another column.')
    if total > most:
        raise InputError(
            f'Column "{name}" adds up to more cases than the limit of {most:,}. '
            "Filter the rows, or count in thousands with a computed column."
        )
