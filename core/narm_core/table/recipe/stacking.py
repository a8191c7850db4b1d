"""Tables one below the other, matched by column name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from narm_core.errors import InputError
from narm_core.table.bands import band_order
from narm_core.table.cells import Cells, cells_of, joined, no_codes
from narm_core.table.conversion import converted
from narm_core.table.limits import check_size
from narm_core.table.missing_codes import with_codes_missing, with_codes_restored
from narm_core.table.options import ReadOptions
from narm_core.table.rereading import read_anew, read_together, reading_of
from narm_core.table.table import Column, ColumnType, Table
from narm_core.table.words import counted, loosely, natural, quoted

_MOST_STRAYS = 0.1


class Stack(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    """Where the tables do not agree."""


def stacked(tables: dict[str, Table], options: ReadOptions) -> Stack:
    """By the names that the user knows them by. Raises InputError for one that does not belong."""
    parts: dict[str, dict[str, Column]] = {}
    for place, (source, table) in enumerate(tables.items()):
        names = _matched_names(table, list(parts))
        if place and parts.keys().isdisjoint(names):
            raise InputError(
                f'"{source}" shares no column name with "{next(iter(tables))}", so it cannot be '
                f"stacked below it. Its columns are {quoted(table.by_name)}."
            )
        for name, column in zip(names, table.columns, strict=True):
            parts.setdefault(name, {})[source] = column
    rows = {source: table.rows for source, table in tables.items()}
    check_size(sum(rows.values()), len(parts))
    columns, notes, lacking = [], [], dict[tuple[str, ...], list[str]]()
    shared = {name: found for name, found in parts.items() if len(found) == len(tables) > 1}
    wholes = read_together(([*found.values()] for found in shared.values()), options)
    for name, found in parts.items():
        columns.append(wholes.get(name) or _one_below_the_other(name, found, rows, options))
        notes += _type_note(columns[-1], found)
        if len(found) < len(tables):
            lacking.setdefault(tuple(s for s in tables if s not in found), []).append(name)
    notes += [
        f"{quoted(sources)} {'has' if len(sources) == 1 else 'have'} no column {quoted(names)}, "
        f"which is missing in those {counted(sum(rows[s] for s in sources), 'row')}."
        for sources, names in lacking.items()
    ]
    return Stack(Table(tuple(columns)), tuple(notes))


def _one_below_the_other(
    name: str, found: dict[str, Column], rows: dict[str, int], options: ReadOptions
) -> Column:
    """For files that write a column differently, or lack it. Each is read like the first."""
    first = next(iter(found.values()))
    if first.reading and first.missing < first.rows and (first.is_ordered or first.is_tick):
        like_first = structs.replace(options, columns=(reading_of(first),))
        for source, column in found.items():
            if column.type != first.type or column.duration != first.duration or first.is_tick:
                anew = read_anew(Table((column,)), like_first).columns[0]
                found = found | {source: anew if anew.missing <= column.missing else column}
    alike = _of_one_type({s: with_codes_restored(c) for s, c in found.items()}, options)
    whole = _joined(name, [alike.get(source, count) for source, count in rows.items()])
    if whole.tick_mark:
        # In a file where nobody ticked it, the column is empty and not unknown.
        has_it = np.repeat([source in found for source in rows], list(rows.values()))
        whole = replace(whole, values=np.where(has_it & ~whole.known, 0, whole.values))
    # A code that stands out in one file is the same code in the others.
    return with_codes_missing(whole, {code for c in found.values() for code in c.missing_codes})


def file_column(name: str, rows: dict[str, int]) -> Column:
    """Says which table each row of a stack came from."""
    codes = np.repeat(np.arange(len(rows), dtype=np.int32), list(rows.values()))
    return Column(name, "categorical", codes, tuple(rows))


def _matched_names(table: Table, known: Sequence[str]) -> list[str]:
    exact = set(known)
    free = {loosely(name): name for name in known if name not in table.by_name}
    return [name if name in exact else free.pop(loosely(name), name) for name in table.by_name]


def _of_one_type(found: dict[str, Column], options: ReadOptions) -> dict[str, Column]:
    """The type of most cells, as in one long file; else categories, which can hold anything."""
    filled = {s: c for s, c in found.items() if c.strays or c.missing < len(c.values)} or found
    cells = Counter[ColumnType]()
    for column in filled.values():
        cells[column.type] += len(column.values) - column.missing
    commonest, most = cells.most_common(1)[0]
    # A number is not a date, though a change of type can make it one.
    if not {"numeric", "date"} <= cells.keys():
        alike = {source: _as_type(column, commonest, options) for source, column in filled.items()}
        lost = sum(alike[source].missing - column.missing for source, column in filled.items())
        if lost <= _MOST_STRAYS * most:
            return alike
    return {s: converted(column, "categorical", options) for s, column in filled.items()}


def _as_type(column: Column, type: ColumnType, options: ReadOptions) -> Column:
    try:
        return converted(column, type, options)
    except InputError:
        cells = cells_of(column)
        return cells.as_ordered(type, np.full(len(cells.words), np.nan))


def _type_note(column: Column, found: dict[str, Column]) -> list[str]:
    odd = [
        source
        for source, part in found.items()
        if part.type != column.type
        and part.missing < len(part.values)
        and not (part.labels and column.labels)
        and column.written is None
    ]
    note = f'Column "{column.name}" has another type in {quoted(odd)}. It is {column.type} in all.'
    return [note] if odd else []


def _joined(name: str, parts: Sequence[Column | int]) -> Column:
    """A number stands for so many missing cells."""
    columns = [part for part in parts if isinstance(part, Column)]
    blank_words = tuple(dict.fromkeys(word for column in columns for word in column.blank_words))
    first = replace(columns[0], name=name, blank_words=blank_words)
    whole = joined(
        [Cells("", no_codes(p), ()) if isinstance(p, int) else cells_of(p) for p in parts]
    )
    if whole.numbers is not None:
        strays = whole.as_strays() if whole.words else None
        return replace(first, values=whole.numbers, offsets=whole.offsets, strays=strays)
    longest_first = sorted(columns, key=lambda column: -len(column.labels))
    labels = tuple(dict.fromkeys(label for column in longest_first for label in column.labels))
    if len(labels) > len(longest_first[0].labels):
        labels = _in_their_order(labels, columns)
    if len(labels) != 2:
        first = replace(first, is_tick=False, tick_mark="")
    return replace(first, values=whole.in_order(labels).codes, labels=labels)


def _in_their_order(labels: tuple[str, ...], columns: Sequence[Column]) -> tuple[str, ...]:
    """For labels of which no file has all."""
    if columns[0].type == "text":
        return labels
    codes = {label: code for column in columns for code, label in column.value_labels}
    if codes.keys() >= set(labels):
        return tuple(sorted(labels, key=codes.__getitem__))
    if columns[0].type == "ordinal":
        return tuple(band_order(labels) or labels)
    return tuple(sorted(labels, key=natural))


def in_turn(paths: Iterable[Path]) -> list[Path]:
    """By name, with sales-2 before sales-10."""

    def padded(path: Path) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.casefold())

    return sorted(paths, key=padded)
