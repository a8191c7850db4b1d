"""The numbers of a sheet as the spreadsheet shows them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.reading.collecting import as_percentages, to_digits
from narm_core.table.cells import Cells

_NOISE = 1e-9


def as_shown(
    cells: Cells, first_row: int, percentages: Sequence[int], uncalculated: Sequence[int]
) -> Cells:
    """`percentages` and `uncalculated` are rows of the sheet; the cells begin at `first_row`."""
    if cells.numbers is None:
        return cells

    def among(rows: Sequence[int]) -> Mask:
        return np.isin(np.arange(len(cells.codes)) + first_row, rows)

    numbers = cells.numbers
    if uncalculated:
        numbers = np.where(among(uncalculated), np.nan, numbers)
    numbers = _without_noise(numbers)
    scaled = among(percentages) & ~np.isnan(numbers)
    if scaled.any() or any(word.endswith("%") for word in cells.words):
        # Fractions among percentages have only lost their format.
        scaled |= not (np.abs(numbers[~scaled]) > 1).any()
        numbers = np.where(scaled, as_percentages(numbers), numbers)
    return replace(cells, numbers=numbers)


def _without_noise(numbers: Floats) -> Floats:
    """51.6 - 51.3 is stored as 0.29999999999999716. Nobody types that, and the sheet shows 0.3."""
    is_long = np.abs(to_digits(numbers, 14) - numbers) > 0
    if not is_long.any():
        return numbers
    long = numbers[is_long]
    for fine, coarse in ((14, 9), (11, 5)):
        short = to_digits(long, coarse)
        long = np.where(to_digits(long, fine) == short, short, long)
    # What is left of a difference that should be 0, in a column that is otherwise round.
    left = np.abs(long[to_digits(long, 9) != long])
    if len(left) and left.max() < _NOISE * min(1, np.nanmax(np.abs(numbers))):
        long = np.where(np.abs(long) <= left.max(), 0, long)
    numbers = numbers.copy()
    numbers[is_long] = long
    return numbers
