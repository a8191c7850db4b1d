"""Other values in the place of a column's own: merged, renamed, labelled or given a number."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from narm_core.arrays import Floats
from narm_core.table.cells import cells_of
from narm_core.table.missing_codes import code_word, with_codes_missing, with_codes_restored
from narm_core.table.parsing.dates import Dates
from narm_core.table.parsing.numerals import Numerals
from narm_core.table.table import MISSING_CODE, Column

_MOST_NUMBERS_LISTED = 2_000
_NUMBER_IN_A_WORD = re.compile(r"(?<![\w.,])-?\d+(?:[.,]\d+)?(?![.,]?\d)")


def recoded(column: Column, new_values: Mapping[str, str]) -> Column:
    """An empty new value is missing. Numbers that get words become categories, in their order."""
    codes = [c for c in column.missing_codes if code_word(column, c) not in new_values]
    column = with_codes_restored(column)
    change = _with_new_numbers if column.is_ordered else _with_new_labels
    return with_codes_missing(change(column, new_values), codes)


def values_to_recode(column: Column) -> list[tuple[str, int]]:
    """Each value with its number of rows. Stray words come first; measures are not listed."""
    cells = replace(cells_of(column), value_labels=())
    if column.is_ordered and len(np.unique(column.values)) > _MOST_NUMBERS_LISTED:
        cells = replace(cells, numbers=None)
    cells = cells.spelled_out(column.type)
    values = zip(cells.words, cells.word_counts.tolist(), strict=True)
    strays = column.strays.code_of if column.strays and column.is_ordered else {}
    return sorted((entry for entry in values if entry[1]), key=lambda entry: entry[0] not in strays)


def _with_new_labels(column: Column, new_values: Mapping[str, str]) -> Column:
    cells = cells_of(column).reworded([new_values.get(label, label) for label in column.labels])
    coded = {new_values.get(label, label): code for code, label in column.value_labels}
    # Labels that are merged no longer have one code.
    keeps_codes = len(coded) == len(column.value_labels) and "" not in coded
    cells = replace(cells, value_labels=tuple((c, w) for w, c in coded.items() if keeps_codes))
    return replace(cells.as_labels(column.type), is_tick=column.is_tick and len(cells.words) == 2)


def _with_new_numbers(column: Column, new_values: Mapping[str, str]) -> Column:
    olds, news = _read(column, list(new_values)), _read(column, list(new_values.values()))
    if not any(word and np.isnan(new) for word, new in zip(new_values.values(), news, strict=True)):
        return _renumbered(column, dict(zip(new_values, news, strict=True)), olds, news)
    # By value, so that 1.0 also finds 1.
    numbers = {column.format(old): old for old in olds.tolist() if not np.isnan(old)}
    words = {
        column.format(old) or w: new_values[w] for old, w in zip(olds, new_values, strict=True)
    }
    labels = dict(column.value_labels) | {number: word for word, number in numbers.items()}
    coded = tuple(sorted(labels.items())) if column.type == "numeric" else ()
    cells = replace(cells_of(column), value_labels=coded).spelled_out(column.type)
    return _with_new_labels(cells.as_labels("categorical"), words)


def _read(column: Column, words: list[str]) -> Floats:
    if column.type == "date":
        return Dates(words).values(day_first=True)
    return Numerals(words).values(".", strict=False)


def _renumbered(column: Column, by_word: dict[str, float], olds: Floats, news: Floats) -> Column:
    values = column.values.copy()
    order = np.argsort(olds)[: np.count_nonzero(~np.isnan(olds))]
    if len(order):
        nearest = order[np.searchsorted(olds[order], values).clip(max=len(order) - 1)]
        np.copyto(values, news[nearest], where=olds[nearest] == values)
    if column.strays is None:
        return replace(column, values=values)
    labels, codes = column.strays.labels, column.strays.values
    numbers = np.array([*(by_word.get(word, np.nan) for word in labels), np.nan])
    np.copyto(values, numbers[codes], where=codes != MISSING_CODE)
    left = cells_of(column.strays).without(by_word)
    return replace(column, values=values, strays=left.as_strays() if left.words else None)


def unified_spellings(column: Column) -> dict[str, str]:
    """For values that differ only in letter case, spacing or a last dot: the commonest of them."""
    alike = defaultdict(list)
    for code in np.argsort(-column.label_counts, kind="stable").tolist():
        if column.label_counts[code]:
            label = column.labels[code]
            plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
            alike[plain].append(label)
    # A single letter may well differ from its capital, as alleles do.
    return {
        label: labels[0]
        for plain, labels in alike.items()
        if len(plain) > 1
        for label in labels[1:]
    }


def number_in(word: str) -> str:
    """The one number in a word such as "7 or more"; empty if it has none, or several."""
    numbers = _NUMBER_IN_A_WORD.findall(word)
    if len(numbers) != 1 or re.search(r",\d{3}$", numbers[0]):
        return ""
    return str(numbers[0]).replace(",", ".")
