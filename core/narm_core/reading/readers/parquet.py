"""Parquet files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from narm_core.errors import InputError
from narm_core.reading.collecting import from_array, from_values, joined
from narm_core.reading.readers.request import Request
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size

if TYPE_CHECKING:
    from arro3.core import Array, RecordBatch

_CELLS_AT_A_TIME = 500_000
_PANDAS_INDEX = "__index_level_"


def read_parquet(request: Request) -> list[Cells]:
    with request.through_library():
        # A first pass keeps nothing, so that a small file of a billion rows is refused in time.
        rows = 0
        for batch in _batches(request):
            rows += batch.num_rows
            check_size(rows, batch.num_columns)
        pieces, done = [], 0
        for batch in _batches(request):
            columns = zip(batch.schema.names, batch.columns, strict=True)
            pieces.append([_cells(n, a) for n, a in columns if not n.startswith(_PANDAS_INDEX)])
            done += batch.num_rows
            request.progress(done / rows)
    return [joined(parts) for parts in zip(*pieces, strict=True)]


def _batches(request: Request) -> Iterator["RecordBatch"]:
    from arro3.io import read_parquet as read

    with request.open() as stream:
        if stream.read(4) == b"PARE":
            raise InputError(f'"{request.name}" is encrypted. Save a plain copy, and open that.')
    width = len(read(request.path).schema.names)
    check_size(0, width)
    for batch in read(request.path, batch_size=_CELLS_AT_A_TIME // max(1, width)):
        request.check_stop()
        yield batch


def _cells(name: str, array: "Array") -> Cells:
    from arro3.core import DataType

    kind = array.type
    if DataType.is_floating(kind) and array.null_count:
        numbers = np.array(array.to_pylist(), f"f{(kind.bit_width or 64) // 8}")
        return from_array(name, numbers)
    is_plain = DataType.is_floating(kind) or DataType.is_integer(kind)
    if is_plain and not array.null_count:
        return from_array(name, array.to_numpy())
    if DataType.is_timestamp(kind) and not kind.tz:
        ticks = array.cast(DataType.int64()).to_pylist()
        return from_array(name, np.array(ticks, f"datetime64[{kind.time_unit}]"))
    if DataType.is_dictionary(kind) and kind.value_type is not None:
        array = array.cast(kind.value_type)
    return from_values(name, array.to_pylist())
