"""Row filters from the values that the user typed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from narm_core.arrays import Floats
from narm_core.errors import InputError
from narm_core.table.column_reading import ColumnReading
from narm_core.table.conversion import typed_value
from narm_core.table.dataset import Dataset
from narm_core.table.options import RowFilter
from narm_core.table.rereading import read_anew
from narm_core.table.table import Column
from narm_core.table.ticks import label_for

RANGE = ".."


def typed_filters(column: Column, texts: Sequence[str]) -> list[RowFilter]:
    """LOW..HIGH for numbers, times and dates, or values, of which a row may hold any."""
    if not column.is_ordered:
        texts = [text.partition(RANGE)[0] if column.tick_mark == "1" else text for text in texts]
        return [RowFilter(column.name, values=tuple(label_for(column, text) for text in texts))]
    filters = [
        RowFilter(column.name, _bound(column, low), _bound(column, high))
        for low, is_range, high in (text.partition(RANGE) for text in texts)
        if is_range
    ]
    singles = [_bound(column, text) for text in texts if RANGE not in text]
    if not singles or None in singles:
        return filters + [RowFilter(column.name)] * bool(singles)
    values = np.array(singles, np.float64)
    if not _are_adjacent(column, values):
        raise InputError(
            f'--filter: column "{column.name}" is {column.type}, so it is filtered by one range. '
            f'To pick values with others between them, add --categorical "{column.name}".'
        )
    return [*filters, RowFilter(column.name, float(values.min()), float(values.max()))]


def with_picked_as_typed(dataset: Dataset, filters: Sequence[str]) -> Dataset:
    """Periods such as 2024Q1 and 2024Q3 make no range, so to filter by them makes categories."""
    readings = []
    for column in dataset.source.columns if filters else ():
        start = f"{column.name}="
        texts = [text.removeprefix(start) for text in filters if text.startswith(start)]
        if column.type == "date" and len(texts) > 1 and column.written:
            values = np.array([typed_value(column, text) for text in texts])
            if set(texts) <= set(column.written.words) and not _are_adjacent(column, values):
                readings.append(ColumnReading(column.name, "categorical", "words"))
    if not readings:
        return dataset
    names = [reading.name for reading in readings]
    earlier = [reading for reading in dataset.options.columns if reading.name not in names]
    options = structs.replace(
        dataset.options,
        categorical=(*dataset.options.categorical, *names),
        columns=(*earlier, *readings),
    )
    return replace(dataset, source=read_anew(dataset.source, options), options=options)


def _are_adjacent(column: Column, values: Floats) -> bool:
    between = column.distinct[(column.distinct > values.min()) & (column.distinct < values.max())]
    return bool(np.isin(between, values).all())


def _bound(column: Column, text: str) -> float | None:
    if not text.strip():
        return None
    if np.isnan(value := typed_value(column, text)):
        example = "2024-01-01..2024-06-30" if column.type == "date" else "18..64.5"
        raise InputError(
            f'--filter: "{text}" is no bound for column "{column.name}". Write a range such as '
            f"{'8:30..12:00' if column.is_time else example}; either end may be left open."
        )
    return value
