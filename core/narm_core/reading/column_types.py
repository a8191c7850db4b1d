"""From the cells of a file to a Table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from narm_core.errors import suggest
from narm_core.table import words as spelling
from narm_core.table.cells import Cells, Declared
from narm_core.table.guessing.columns import typed_columns
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.numerals import flag_of
from narm_core.table.table import Table

_YEARS = (1800, 2100)
_UNNAMED = re.compile(r"|Unnamed: \d+")


def typed_table(
    columns: Sequence[Cells],
    options: ReadOptions,
    *,
    separator: str | None = None,
    may_ask: Callable[[str], bool] = lambda _name: True,
    checkpoint: Callable[[], None] = lambda: None,
    note: Callable[[str], None] = lambda _sentence: None,
) -> Table:
    """Raises UnclearFile for an ambiguous column, or, where it may not ask, leaves it as typed."""
    names = distinct_names([cells.name for cells in columns])
    named = [
        replace(
            cells,
            name=name,
            title="" if cells.title == name else cells.title,
            declared=_declared(cells, name, columns, options),
        ).without(options.missing)
        for cells, name in zip(columns, names, strict=True)
    ]
    for name, _ in options.read_as:
        if name not in names and not options.columns:
            note(f'There is no column "{name}" to read another way. {suggest(name, names)}')
    typed = typed_columns(
        named, options, separator=separator, may_ask=may_ask, checkpoint=checkpoint
    )
    readings = [(cells, c.reading) for cells, c in zip(named, typed, strict=True) if c.reading]
    flagged = {
        cells.name: word
        for cells, reading in readings
        if reading.flags and (word := next(filter(flag_of, cells.words), None))
    }
    if flagged:
        note(
            f"Left off the marks after numbers, as in {spelling.quoted([*flagged.values()][:1])}"
            f", in {'columns' if len(flagged) > 1 else 'column'} {spelling.quoted(flagged)}."
        )
    if mixed := [cells.name for cells, reading in readings if reading.day_numbers]:
        note(
            f"Read the numbers among the dates of {spelling.quoted(mixed)} as a spreadsheet's days."
        )
    return Table(tuple(typed))


def distinct_names(names: Sequence[str]) -> list[str]:
    """A blank name becomes "Column 3", and a repeated one "age (2)"."""
    tidied = [" ".join(spelling.tidy(name).split()) for name in names]
    taken, result = set(tidied), dict[str, None]()
    for position, name in enumerate(tidied, 1):
        if not name or name in result:
            stem, copy = name or f"Column {position}", 1
            name = stem
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
        result[name] = None
    return list(result)


def _declared(
    cells: Cells, name: str, columns: Sequence[Cells], options: ReadOptions
) -> Declared | None:
    if name in options.categorical and cells.declared != "date" and not cells.measure:
        kept: dict[object, Declared] = {"ordinal": "categorical", "categorical": "categorical"}
        return "strings" if cells.declared == "strings" else kept.get(cells.declared, "labels")
    is_index = cells is columns[0] and len(columns) > 1 and all(c.name for c in columns[1:])
    return "text" if _is_row_counter(cells, is_index) else cells.declared


def _is_row_counter(cells: Cells, is_index: bool) -> bool:
    """The unnamed row numbers that R and pandas write, also of rows filtered or shuffled."""
    numbers = cells.numbers
    if numbers is None or len(numbers) < 3 or not _UNNAMED.fullmatch(cells.name):
        return False
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return True
    if not is_index or not (numbers % 1 == 0).all():
        return False
    rising = np.sort(numbers)
    are_years = _YEARS[0] <= rising[0] and rising[-1] <= _YEARS[1]
    return bool(rising[0] >= 0 and not are_years and np.diff(rising).all())
