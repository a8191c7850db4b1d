"""A column that says how many cases each row stands for."""

from typing import NamedTuple

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.table.limits import MAX_CELLS, MAX_ROWS
from narm_core.table.table import Column
from narm_core.table.words import counted

_NOISE = 1e-9


class Counting(NamedTuple):
    cases: Ints | None
    """For each row; None for a weight that is not whole, which leaves every row one case."""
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
        note = (
            f'The results are unweighted: "{name}" holds fractions, so it is a weight and not a '
            "count. Each row counts once, and the weight is not mined."
        )
        return Counting(None, (note,))
    notes = [f'Each row stands for as many separate cases as "{name}" says.']
    if column.missing:
        notes.append(f"Left out for lack of a count: {counted(column.missing, 'row')}.")
    return Counting(np.minimum(whole, MAX_ROWS + 1).astype(np.int64), (" ".join(notes),))


def declared_counting(column: Column, name: str, columns: int) -> Counting:
    """The user did not ask for the file's weight, so one that is no count must not be an error."""
    try:
        found = counting(column, name)
        if found.cases is not None:
            check_cases(int(found.cases.sum()), columns, name)
    except InputError as error:
        cause = str(error).partition(". ")[0]
        return Counting(None, (f"The results are unweighted. {cause}.",))
    return found


def check_cases(total: int, columns: int, name: str) -> None:
    most = min(MAX_ROWS, MAX_CELLS // max(columns, 1))
    if not total:
        raise InputError(f'Column "{name}" counts no case at all. Choose another column.')
    if total > most:
        raise InputError(
            f'Column "{name}" adds up to more cases than the limit of {most:,}. '
            "Filter the rows, or count in thousands with a computed column."
        )
