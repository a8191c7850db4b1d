"""A delimited file's rows one by one: slow, but it can name the line that is at fault."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO, StringIO, TextIOWrapper
from itertools import chain

import numpy as np

from narm_core.arrays import Ints
from narm_core.errors import InputError
from narm_core.reading.readers.profile import Row, reach
from narm_core.reading.readers.request import Request
from narm_core.table.questions import UnclearFile
from narm_core.table.words import counted


@dataclass(frozen=True, eq=False)
class Body:
    data: bytes
    """The whole file, as UTF-8."""
    starts: Ints
    """Offsets at which rows start, from the first row's on, and the end."""
    separator: str
    names: Row
    """One for each cell that a row may have."""
    sample: Sequence[Row]
    rows: int
    """With the empty ones."""

    @property
    def start(self) -> int:
        return int(self.starts[0])

    @property
    def end(self) -> int:
        return int(self.starts[-1])


def _rows(request: Request, body: Body) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line. The last is empty, unless a quote stays open."""
    skipped = line = len(body.data[: body.start].splitlines())
    lines = TextIOWrapper(BytesIO(body.data[body.start : body.end]), "utf-8", newline="")
    reader = csv.reader(chain(lines, [""]), delimiter=body.separator, skipinitialspace=True)
    for row in reader:
        request.check_stop()
        yield line + 1, row
        line = skipped + reader.line_num


def cut_to_columns(request: Request, body: Body, left: int = 0) -> Body:
    """With no cell before the column `left`, and none past the names."""
    text = StringIO(newline="")
    rows = (row[left : left + len(body.names)] for _, row in _rows(request, body))
    csv.writer(text, delimiter=body.separator).writerows(rows)
    data = text.getvalue().encode()
    return replace(body, data=data, starts=np.array([0, len(data)]))


def checked_widths(request: Request, body: Body) -> tuple[int, int]:
    """The columns in use and the longest row. Names the line that is at fault, if one is."""
    used, width, row_start, row = max(1, reach(body.names)), 0, 0, list[str]()
    for row_start, row in _rows(request, body):
        width = max(width, len(row))
        if "".join(row[used:]).strip():
            used = reach([cell.strip() for cell in row])
        if used > len(body.names):
            raise UnclearFile(
                f'Line {row_start:,} of "{request.name}" has {len(row):,} cells, but the table has '
                f"{counted(len(body.names), 'column')}. A cell that holds the separator needs "
                "quotes around it.",
                "separator",
                "Correct the line, or choose with --separator, --header-row or --range.",
            )
    if row:
        raise InputError(
            f'"{request.name}" has a quote on line {row_start:,} that is never closed. '
            "The file may be cut short; if not, correct that line."
        )
    return used, width
