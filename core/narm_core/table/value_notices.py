"""Notices on cells that were emptied, or that could be read another way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from narm_core.table.cell_reading import blanks_of
from narm_core.table.notices import NO_ROWS, Notice
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.dates import Dates
from narm_core.table.table import Column
from narm_core.table.words import counted, quoted


def reading_notices(
    columns: Mapping[str, Column], options: ReadOptions, restored: Collection[str]
) -> Iterator[Notice]:
    """`columns` are as they were read, by the names that they are shown with."""
    for name, column in columns.items():
        if notice := _turned_dates(name, column):
            yield notice
    yield from _emptied({n: c for n, c in columns.items() if n not in restored}, options)


def _emptied(columns: Mapping[str, Column], options: ReadOptions) -> Iterator[Notice]:
    """One notice for categories, among which the words could be values, and one for the rest."""
    names, words = defaultdict(list), defaultdict[bool, Counter[str]](Counter)
    for name, column in columns.items():
        cells, reading = column.written, column.reading
        if cells is None or reading is None or reading.notation == "tick":
            continue
        blanks = blanks_of(cells, reading, options)
        counts = {word: int(cells.word_counts[cells.words.index(word)]) for word in sorted(blanks)}
        if any(counts.values()):
            names[column.is_ordered].append(name)
            words[column.is_ordered].update(counts)
    for is_ordered, (first, *others) in sorted(names.items()):
        held = [word for word, count in words[is_ordered].most_common() if count]
        message = (
            f"Counted as missing: {counted(words[is_ordered].total(), 'cell')} with "
            f"{quoted(held)} in {'columns' if others else 'column'} {quoted([first, *others])}."
        )
        yield Notice("emptied", first, message, NO_ROWS, others=tuple(others))


def _turned_dates(name: str, column: Column) -> Notice | None:
    cells, reading = column.written, column.reading
    if cells is None or reading is None or reading.notation != "date" or reading.swapped:
        return None
    # Only a column whose text proves its order can be split so, which spares the others a parse.
    if reading.day_first is None or not any(word[4:5] == "-" for word in cells.words):
        return None
    if not (turned := Dates(cells.words, reading.first_year, are_dates=True).turned).any():
        return None
    word = cells.words[int(np.argmax(turned))]
    message = (
        f'In column "{name}", a spreadsheet may have swapped day and month in '
        f"{counted(int(cells.word_counts[turned].sum()), 'cell')}: it made dates only of those "
        f"that can be read both ways. {word[:10]} would then be {word[:5]}{word[8:10]}{word[4:7]}."
    )
    return Notice("swapped dates", name, message, NO_ROWS, ways=("swapped",))
