"""The numbers of a sheet as the spreadsheet shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.reading.collecting import as_percentages, from_texts, to_digits
from narm_core.reading.readers.rows import taken, texts_of
from narm_core.reading.readers.sheet_facts import PERCENT, SheetFacts
from narm_core.table.cells import Cells

_NOISE = 1e-9


def as_shown(whole: Cells, column: int, rows: range, facts: SheetFacts) -> Cells:
    """These rows of one column of the sheet."""
    sources = np.arange(rows.start, rows.stop)
    if spans := [(top, last) for top, last in facts.merged.get(column, ()) if top in rows]:
        is_filled = whole.filled
        for top, last in spans:
            # A merged cell holds for each of its rows. Some programs declare more than they merge.
            count = np.append(is_filled[top + 1 : min(last + 1, rows.stop)], True).argmax()
            sources[top - rows.start :][: count + 1] = top
    cells = taken(whole, sources)
    if cells.numbers is None:
        return cells

    def among(by_column: Mapping[int, Sequence[int]]) -> Mask:
        return np.isin(sources, by_column.get(column, ()))

    numbers = _without_noise(np.where(among(facts.uncalculated), np.nan, cells.numbers))
    for format, by_column in facts.formats.items():
        if format != PERCENT and column in by_column and not (numbers % 1 > 0).any():
            is_code = among(by_column) & (numbers >= 0) & (numbers % 1 == 0)
            if is_code.any() and (codes := _codes(cells, is_code, format)):
                return codes
    scaled = among(facts.formats.get(PERCENT, {})) & ~np.isnan(numbers)
    if scaled.any() or any(word.endswith("%") for word in cells.words):
        # Fractions among percentages have only lost their format.
        scaled |= not (np.abs(numbers[~scaled]) > 1).any()
        numbers = np.where(scaled, as_percentages(numbers), numbers)
    return replace(cells, numbers=numbers)


def _codes(cells: Cells, is_code: Mask, format: str) -> Cells | None:
    """With the zeros and dashes of a format such as 00000-0000, if it adds any."""
    assert cells.numbers is not None
    width, plain = format.count("0"), texts_of(cells, slice(None))
    pattern, texts = format.replace("0", "{}"), np.array(plain, object)
    for row in np.flatnonzero(is_code):
        digits = f"{cells.numbers[row]:0{width}.0f}"
        texts[row] = digits[:-width] + pattern.format(*digits[-width:])
    return None if texts.tolist() == plain else replace(from_texts("", texts), declared="labels")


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
