"""A Table inside a zip archive: a JSON description and the raw bytes of each column."""

import zlib
from dataclasses import replace
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from narm_core.errors import InputError
from narm_core.table.column_reading import ColumnReading, Duration
from narm_core.table.formatting import FIRST_SECOND, LAST_SECOND
from narm_core.table.items import ItemColumn, check_items, item_column
from narm_core.table.limits import MAX_CELLS, check_size
from narm_core.table.stored_cells import CODES, NUMBERS, StoredCells, with_cells, write_cells
from narm_core.table.table import MISSING_CODE, Column, ColumnType, Table

_MAX_DESCRIPTION_BYTES = 1 << 29


class _StoredColumn(msgspec.Struct, omit_defaults=True):
    name: str
    type: ColumnType
    labels: tuple[str, ...] = ()
    strays: tuple[str, ...] = ()
    title: str = ""
    value_labels: tuple[tuple[float, str], ...] = ()
    missing_codes: tuple[float, ...] = ()
    is_tick: bool = False
    tick_mark: str = ""
    blank_words: tuple[str, ...] = ()
    is_clock: bool = False
    is_weight: bool = False
    tied: frozenset[str] = frozenset()
    duration: Duration | None = None
    reading: ColumnReading | None = None
    written: StoredCells | None = None


_AS_THEY_ARE = set(_StoredColumn.__struct_fields__) - {
    "name",
    "type",
    "labels",
    "strays",
    "written",
}


def _described(column: Column | _StoredColumn) -> dict[str, Any]:
    return {name: getattr(column, name) for name in _AS_THEY_ARE}


class _StoredTable(msgspec.Struct, omit_defaults=True):
    rows: int
    columns: list[_StoredColumn]
    items: dict[int, int] = {}
    """The places of the items of baskets, each with the number of rows that hold it."""


def write_table(archive: ZipFile, folder: str, table: Table) -> None:
    stored = [
        _StoredColumn(
            c.name,
            c.type,
            c.labels,
            c.strays.labels if c.strays else (),
            written=write_cells(archive, f"{folder}/{index}", c),
            **_described(c),
        )
        for index, c in enumerate(table.columns)
    ]
    held = {at: c.holders for at, c in enumerate(table.columns) if isinstance(c, ItemColumn)}
    described = _StoredTable(table.rows, stored, {at: len(rows) for at, rows in held.items()})
    archive.writestr(f"{folder}/table.json", msgspec.json.encode(described))
    if held:
        archive.writestr(f"{folder}/items", np.concatenate([*held.values()], dtype=CODES).tobytes())
    for index, column in enumerate(table.columns):
        if index in held:
            continue
        _write_values(archive, f"{folder}/{index}.values", column)
        if column.strays:
            _write_values(archive, f"{folder}/{index}.strays", column.strays)


def read_table(archive: ZipFile, folder: str) -> Table:
    """Raises InputError unless the archive holds a sound table."""
    try:
        with archive.open(f"{folder}/table.json") as stream:
            stored = msgspec.json.decode(stream.read(_MAX_DESCRIPTION_BYTES), type=_StoredTable)
        check_size(stored.rows, len(stored.columns) - len(stored.items))
        items = _read_items(archive, folder, stored) if stored.items else {}
        table = Table(
            tuple(
                items.get(index) or _read_column(archive, f"{folder}/{index}", column, stored.rows)
                for index, column in enumerate(stored.columns)
            )
        )
    except (KeyError, EOFError, BadZipFile, zlib.error, msgspec.DecodeError) as error:
        raise _damaged(str(error)) from error
    if len(table.by_name) < len(table.columns):
        raise _damaged("two columns have one name")
    return table


def _read_items(archive: ZipFile, folder: str, stored: _StoredTable) -> dict[int, Column]:
    check_items(len(stored.items))
    sizes, member = list(stored.items.values()), f"{folder}/items"
    fits = min(sizes) >= 0 and sum(sizes) <= MAX_CELLS
    if not fits or archive.getinfo(member).file_size != sum(sizes) * CODES.itemsize:
        raise _damaged("its items have the wrong length")
    held = np.split(np.frombuffer(archive.read(member), CODES).copy(), np.cumsum(sizes)[:-1])
    items: dict[int, Column] = {}
    for index, rows in zip(stored.items, held, strict=True):
        is_rising = (np.diff(rows, prepend=-1, append=stored.rows) > 0).all()
        if not (is_rising and 0 <= index < len(stored.columns)):
            raise _damaged("an item holds impossible values")
        column = stored.columns[index]
        items[index] = item_column(column.name, rows, stored.rows, column.title, column.tied)
    return items


def _write_values(archive: ZipFile, member: str, column: Column) -> None:
    dtype = NUMBERS if column.is_ordered else CODES
    archive.writestr(member, column.values.astype(dtype, copy=False).tobytes())


def _read_column(archive: ZipFile, stem: str, stored: _StoredColumn, rows: int) -> Column:
    def read(part: str, type: ColumnType, labels: tuple[str, ...], strays: Column | None) -> Column:
        member = f"{stem}.{part}"
        dtype = NUMBERS if type in ("numeric", "date") else CODES
        if archive.getinfo(member).file_size != rows * dtype.itemsize:
            raise _damaged(f'column "{stored.name}" has the wrong length')
        # Kernels are compiled for writable arrays.
        values = np.frombuffer(archive.read(member), dtype).copy()
        column = Column(stored.name, type, values, labels, strays)
        if not _is_sound(column):
            raise _damaged(f'column "{stored.name}" holds impossible values')
        return column

    strays = read("strays", "text", stored.strays, None) if stored.strays else None
    column = replace(read("values", stored.type, stored.labels, strays), **_described(stored))
    if (column.is_tick and len(column.labels) != 2) or (
        column.is_time and column.type != "numeric"
    ):
        raise _damaged(f'column "{stored.name}" holds impossible values')
    try:
        return with_cells(archive, stem, column, stored.written)
    except ValueError as error:
        raise _damaged(str(error)) from error


def _is_sound(column: Column) -> bool:
    values = column.values
    if not column.is_ordered:
        in_range = (values >= MISSING_CODE) & (values < len(column.labels))
        return bool(in_range.all()) and len(set(column.labels)) == len(column.labels)
    if column.type == "date" and ((values < FIRST_SECOND) | (values > LAST_SECOND)).any():
        return False
    return not column.labels and not np.isinf(values).any()


def _damaged(cause: str) -> InputError:
    return InputError(f"The saved table is damaged ({cause}). Open an earlier copy of the file.")
