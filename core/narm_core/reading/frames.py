"""A Table from a pandas DataFrame, and back."""

import numpy as np
import pandas as pd

from narm_core.errors import InputError
from narm_core.reading.collecting import as_text, from_array, from_values, from_zoned
from narm_core.reading.column_types import typed_table
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.options import ReadOptions
from narm_core.table.table import Column, Table
from narm_core.table.words import tidy_all

_NO_OPTIONS = ReadOptions()


def from_frame(frame: pd.DataFrame, options: ReadOptions = _NO_OPTIONS) -> Table:
    """Typed as a file would be. A named index becomes a column; ambiguous text stays as typed."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError("Give a pandas DataFrame. A file can be read with pandas.read_csv.")
    check_size(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [from_series(_name(label), series) for label, series in frame.items()]
    return typed_table(columns, options, may_ask=lambda _name: False)


def from_series(name: str, series: "pd.Series") -> Cells:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = np.asarray(series.cat.codes, np.int32)
        labels = tidy_all([as_text(label) for label in dtype.categories])
        cells = Cells(name, codes, (), declared="ordinal" if dtype.ordered else "categorical")
        return cells.reworded(labels)
    if isinstance(dtype, pd.PeriodDtype):
        return from_array(name, series.dt.to_timestamp().to_numpy())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return from_zoned(name, pd.DatetimeIndex(series))
    if isinstance(dtype, np.dtype):
        return from_array(name, series.to_numpy())
    if dtype.kind == "f":
        return from_array(name, series.to_numpy(dtype.type, na_value=np.nan))
    return from_values(name, series.astype(object).tolist())


def _name(label: object) -> str:
    return " ".join(map(as_text, label)) if isinstance(label, tuple) else as_text(label)


def to_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame({column.name: _to_series(column) for column in table.columns})


def _to_series(column: Column) -> "pd.Series":
    if column.type == "numeric":
        return pd.Series(column.values)
    if column.type == "date":
        return pd.Series(np.round(column.values * 1e6).astype("datetime64[us]"))
    labels, ordered = pd.Index(column.labels), column.type == "ordinal"
    return pd.Series(pd.Categorical.from_codes(column.values, labels, ordered))
