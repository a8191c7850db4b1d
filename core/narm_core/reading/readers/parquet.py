"""Parquet files, with what Arrow and pandas note in them: categories, periods and the index."""

import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from arro3.core import Array, DataType, Field, RecordBatch, Schema, dictionary_dictionary
from arro3.io import read_parquet as read
from nanoarrow import ArrayStream

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.reading.collecting import (
    as_dates,
    as_hours,
    as_seconds,
    as_text,
    from_array,
    from_values,
    from_zoned,
)
from narm_core.reading.readers.request import Request
from narm_core.reading.readers.trial import try_apart
from narm_core.table.cells import Cells, joined
from narm_core.table.limits import check_size
from narm_core.table.words import natural, quoted, tidy_all

_CELLS_AT_A_TIME = 500_000
_PANDAS_INDEX = "__index_level_"
_ARROW_SCHEMA = re.compile(rb"ARROW:schema\x18.{1,4}?(/////[A-Za-z0-9+/=]+)", re.DOTALL)
_WRAPS = range(-4, 15)
"""How often the nanoseconds of the years 1 to 9999 can run over 64 bits."""


class _PandasColumn(msgspec.Struct):
    field_name: str | None = None
    pandas_type: str = ""
    metadata: dict[str, Any] | None = None


class _PandasNotes(msgspec.Struct):
    index_columns: list[str | dict[str, Any]] = []
    columns: list[_PandasColumn] = []


def read_parquet(request: Request) -> list[Cells]:
    if request.read(4) == b"PARE":
        raise InputError(f'"{request.name}" is encrypted. Save a plain copy, and open that.')
    try_apart(request, "read_parquet")
    with request.through_library():
        # A first pass keeps nothing, so that a small file of a billion rows is refused in time.
        rows = 0
        for batch in _batches(request):
            rows += batch.num_rows
            check_size(rows, batch.num_columns)
        if not rows:
            return []
        schema = batch.schema
        fields = [schema.field(place) for place in range(len(schema))]
        if spans := [field.name for field in fields if DataType.is_interval(field.type)]:
            request.note(
                f"Intervals of months and days cannot be read, so {quoted(spans)} is left empty. "
                "Save it as a number of days."
            )
        zones = [_zone(request, place, field) for place, field in enumerate(fields)]
        pieces, done = [], 0
        for batch in _batches(request):
            pieces.append(list(map(_cells, fields, batch.columns, zones)))
            done += batch.num_rows
            request.progress(done / rows)
        notes, columns = _pandas_notes(schema), []
        for place, (field, parts) in enumerate(zip(fields, zip(*pieces, strict=True), strict=True)):
            cells = _whole(request, place, field, joined(parts), notes)
            if not field.name.startswith(_PANDAS_INDEX):
                columns.append(cells)
            elif cells.declared == "date":
                columns.append(replace(cells, name=""))
        return [*_range_indexes(notes, rows), *columns]


def _batches(request: Request) -> Iterator[RecordBatch]:
    width = len(read(request.path).schema.names)
    check_size(0, width)
    for batch in read(request.path, batch_size=_CELLS_AT_A_TIME // max(1, width)):
        request.check_stop()
        yield batch


def _pandas_notes(schema: Schema) -> _PandasNotes:
    try:
        return msgspec.json.decode(schema.metadata.get(b"pandas", b"{}"), type=_PandasNotes)
    except msgspec.DecodeError:
        return _PandasNotes()


def _range_indexes(notes: _PandasNotes, rows: int) -> Iterator[Cells]:
    """An index in even steps, such as years, is noted but not stored."""
    for index in notes.index_columns:
        if isinstance(index, dict) and index.get("name") is not None:
            steps = range(index["start"], index["stop"], index["step"])
            if len(steps) == rows:
                yield from_array(as_text(index["name"]), np.array(steps))


def _cells(field: Field, array: Array, zone: str | None = None) -> Cells:
    """Of one batch. Times of day and durations are in seconds."""
    name, kind = field.name, array.type
    extension = field.metadata_str.get("ARROW:extension:name")
    if extension == "pandas.period":
        periods = pd.PeriodIndex.from_ordinals(_ticks(array), freq=_details(field)["freq"])
        return from_array(name, periods.to_timestamp().to_numpy())
    if extension == "pandas.interval":
        closed = _details(field)["closed"]
        spans = [span and pd.Interval(**span, closed=closed) for span in array.to_pylist()]
        return replace(from_values(name, spans), declared="categorical")
    if DataType.is_dictionary(kind) and kind.value_type is not None:
        cells = _cells(field, array.cast(kind.value_type))
        return replace(cells, declared="categorical") if cells.declared == "strings" else cells
    if DataType.is_floating(kind) and array.null_count:
        return from_array(name, np.array(array.to_pylist(), f"f{(kind.bit_width or 64) // 8}"))
    if (DataType.is_floating(kind) or DataType.is_integer(kind)) and not array.null_count:
        return from_array(name, array.to_numpy())
    if DataType.is_timestamp(kind):
        moments = _ticks(array).view(f"datetime64[{kind.time_unit}]")
        if zone := zone or kind.tz:
            return from_zoned(name, pd.DatetimeIndex(moments).tz_localize("UTC").tz_convert(zone))
        return from_array(name, moments)
    if DataType.is_date(kind):
        days = _ticks(array.cast(DataType.date32()).cast(DataType.int32()))
        return from_array(name, days.view("datetime64[D]"))
    if DataType.is_duration(kind) or DataType.is_time(kind):
        whole = array.cast(DataType.int32()) if kind.bit_width == 32 else array
        return from_array(name, _ticks(whole).view(f"timedelta64[{kind.time_unit}]"))
    values = [None] * len(array) if DataType.is_interval(kind) else array.to_pylist()
    is_text = any(isinstance(value, str | bytes) for value in values) or DataType.is_string(kind)
    cells = from_values(name, values)
    return replace(cells, declared="strings") if is_text else cells


def _ticks(array: Array) -> Ints:
    """Its whole numbers, with numpy's mark of a missing time in the gaps."""
    ticks = array.cast(DataType.int64())
    if not ticks.null_count:
        return np.array(ticks.to_numpy(), np.int64)
    return np.array(ticks.to_pylist(), "timedelta64[s]").view(np.int64)


def _details(field: Field) -> Any:
    return msgspec.json.decode(field.metadata_str["ARROW:extension:metadata"])


def _whole(request: Request, place: int, field: Field, cells: Cells, notes: _PandasNotes) -> Cells:
    """With what can only be said of all batches together."""
    kind = field.type
    noted = next((c for c in notes.columns if c.field_name == field.name), _PandasColumn())
    is_dictionary = DataType.is_dictionary(kind)
    is_ordinal = bool((noted.metadata or {}).get("ordered")) or (
        is_dictionary and _is_ordered(request, place)
    )
    if cells.declared is None and (is_ordinal or noted.pandas_type == "categorical"):
        # The file keeps no order of numbers but their own.
        return replace(cells.spelled_out(), declared="ordinal" if is_ordinal else "categorical")
    if cells.declared == "categorical":
        levels = _levels(request, place) if is_dictionary else []
        if not set(levels).issuperset(cells.words):
            # Written without a dictionary, or with several, it has lost its order.
            return cells.in_order(sorted(cells.words, key=natural))
        return replace(cells.in_order(levels), declared="ordinal" if is_ordinal else "categorical")
    if DataType.is_time(kind) and cells.numbers is not None:
        return as_hours(cells, cells.numbers, may_be_clock=True)
    if DataType.is_duration(kind):
        return as_seconds(cells)
    if DataType.is_timestamp(kind) and kind.time_unit == "ns" and _is_int96(request, field.name):
        ticks = np.concatenate([_ticks(batch.column(place)) for batch in _batches(request)])
        return _unwrapped(cells, ticks)
    return cells


def _levels(request: Request, place: int) -> list[str]:
    """From a single row, since a batch that spans row groups gets a dictionary of its own."""
    first = read(request.path, batch_size=1).read_next_batch().column(place)
    levels = tidy_all(list(map(as_text, dictionary_dictionary(first).to_pylist())))
    return list(dict.fromkeys(filter(None, levels)))


def _footer(request: Request) -> bytes:
    with request.open() as stream:
        stream.seek(-8, 2)
        stream.seek(-8 - int.from_bytes(stream.read(4), "little"), 2)
        return stream.read()


def _arrow_field(request: Request, place: int) -> Any:
    """From the footer's copy of the Arrow schema, which has what arro3 drops; None without it."""
    if (found := _ARROW_SCHEMA.search(_footer(request))) is None:
        return None
    with ArrayStream.from_readable(BytesIO(base64.b64decode(found[1]))) as stream:
        return stream.schema.field(place)


def _is_ordered(request: Request, place: int) -> bool:
    return (field := _arrow_field(request, place)) is not None and bool(field.dictionary_ordered)


def _zone(request: Request, place: int, field: Field) -> str | None:
    """arro3 says UTC where the times are stored in another unit than the table had."""
    if not DataType.is_timestamp(field.type) or field.type.tz != "UTC":
        return None
    noted = _arrow_field(request, place)
    return None if noted is None else noted.timezone or None


def _is_int96(request: Request, name: str) -> bool:
    """Whether the footer lists the column with physical type 3, the timestamp of Spark and Hive."""
    entry = rb"\x15\x06(?:\x15.\x25|\x25).\x18..?" + re.escape(name.encode())
    return re.search(entry, _footer(request), re.DOTALL) is not None


def _unwrapped(cells: Cells, nanoseconds: Ints) -> Cells:
    """The library squeezes such a timestamp into 64 bits, where the year 9999 comes out as 1816.

    Their writers count in microseconds, so the last three digits show how often it ran over.
    """
    known = nanoseconds != np.iinfo(np.int64).min
    wraps = np.full(1000, np.nan)
    wraps[[-count * 2**64 % 1000 for count in _WRAPS]] = _WRAPS
    found = wraps[nanoseconds % 1000]
    if np.isnan(found[known]).any() or cells.numbers is None:
        return cells
    seconds = cells.numbers + found * (2**64 / 1e9)
    return as_dates(cells, np.where(found == 0, seconds, np.floor(seconds + 1e-4)))
