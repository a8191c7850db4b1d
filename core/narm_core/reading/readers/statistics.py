"""SPSS and Stata files, with their value labels and declared missing codes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from narm_core.reading.collecting import as_text, from_array
from narm_core.reading.frames import from_series
from narm_core.reading.readers.request import Request
from narm_core.table.cells import Cells
from narm_core.table.limits import check_size
from narm_core.table.words import quoted, tidy

_MOST_UNLABELLED_CATEGORIES = 10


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
        labels = facts.variable_value_labels.get(name)
        columns.append(_labelled(request, cells, labels) if labels else cells)
    return columns


def _labelled(request: Request, cells: Cells, labels: Mapping[object, str]) -> Cells:
    """A measurement with a label on a few of its values stays a measurement."""
    if cells.declared == "date":
        return cells
    by_code = {as_text(code): tidy(label) for code, label in labels.items()}
    coded = cells.spelled_out()
    used = [f"{code} = {by_code[code]}" for code in coded.words if code in by_code]
    if not used:
        return cells
    if cells.numbers is not None and len(coded.words) - len(used) > _MOST_UNLABELLED_CATEGORIES:
        request.note(
            f'Column "{cells.name}" is read as numbers, though some have labels: {quoted(used)}. '
            "Treat those as missing if they are no measurements.",
            "--missing-in COLUMN=CODE",
        )
        return cells
    worded = coded.reworded([by_code.get(code) or code for code in coded.words])
    return replace(worded, declared="categorical")
