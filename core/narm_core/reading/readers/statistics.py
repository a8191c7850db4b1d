"""SPSS and Stata files, with their value labels and declared missing codes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from narm_core.reading.collecting import from_array
from narm_core.reading.frames import from_series
from narm_core.reading.readers.request import Request
from narm_core.reading.value_labels import with_value_labels
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.words import tidy


def read_spss(request: Request) -> list[Cells]:
    import pyreadstat

    return _read(request, pyreadstat.read_sav)


def read_stata(request: Request) -> list[Cells]:
    import pyreadstat

    return _read(request, pyreadstat.read_dta)


def _read(request: Request, read: Callable[..., tuple[Any, Any]]) -> list[Cells]:
    def call(**arguments: object) -> tuple[Any, Any]:
        with request.through_library(), request.open() as stream:
            return read(stream, encoding=request.options.encoding, **arguments)

    _, facts = call(metadataonly=True)
    request.found.encoding = facts.file_encoding or "utf_8"
    check_size(facts.number_rows or 0, facts.number_columns)
    frame, facts = call()
    columns = []
    for position, (name, series) in enumerate(frame.items()):
        request.progress(position / frame.shape[1])
        if facts.readstat_variable_types[name] == "float" and series.dtype.kind == "f":
            cells = from_array(name, series.to_numpy(np.float32))
        else:
            cells = from_series(name, series)
        cells = replace(cells, title=tidy(facts.column_names_to_labels[name] or ""))
        if (labels := facts.variable_value_labels.get(name)) and cells.declared != "date":
            cells = with_value_labels(cells, labels, facts.variable_measure[name])
        columns.append(cells)
    return columns
