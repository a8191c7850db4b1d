"""Setting aside the numbers that stand for "not known", such as -999, and bringing them back."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from narm_core.table.cells import cells_of
from narm_core.table.formatting import format_number
from narm_core.table.table import MISSING_CODE, Column


def code_word(column: Column, code: float) -> str:
    """What the column's cells show for this code."""
    labels = {} if column.is_ordered else dict(column.value_labels)
    return labels.get(code, format_number(code))


def with_codes_missing(column: Column, codes: Iterable[float]) -> Column:
    """The cells that hold these codes count as missing, and stay in view as strays."""
    by_word = {code_word(column, code): code for code in (*column.missing_codes, *codes)}
    if not by_word or column.type == "date":
        return column
    column = with_codes_restored(column)
    cells = cells_of(column)
    if column.is_ordered:
        words, places = list(cells.words), np.array(cells.codes)
        for word, code in by_word.items():
            if (rows := column.values == code).any():
                places[rows] = len(words)
                words.append(word)
        values = np.where(places == MISSING_CODE, column.values, np.nan)
        strays = replace(cells, codes=places).reworded(words)
        column = replace(column, values=values)
    else:
        strays = cells.in_order([word for word in cells.words if word in by_word])
        kept = cells.without(by_word)
        column = replace(column, values=kept.codes, labels=tuple(kept.words))
    if not strays.words:
        return column
    found = tuple(sorted(by_word[word] for word in strays.words if word in by_word))
    return replace(column, strays=strays.as_strays(), missing_codes=found)


def with_codes_restored(column: Column) -> Column:
    """The missing codes are values like any other."""
    if not column.missing_codes:
        return column
    cells = cells_of(column)
    if column.is_ordered:
        by_word = {code_word(column, code): code for code in column.missing_codes}
        values = np.array([by_word.get(word, np.nan) for word in cells.words])
        restored = cells.as_ordered(column.type, values)
    else:
        lowest = [code_word(column, code) for code in column.missing_codes if code < 0]
        restored = cells.in_order(list(dict.fromkeys([*lowest, *cells.words]))).as_labels("text")
    return replace(
        column,
        values=restored.values,
        labels=restored.labels,
        strays=restored.strays,
        missing_codes=(),
    )
