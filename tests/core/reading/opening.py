"""Opening text as a file, and a table as plain values that can be compared."""

from pathlib import Path

from narm_core.reading.opening import read_dataset
from narm_core.reading.readers.request import Request
from narm_core.table.options import ReadOptions


def read(text, **options):
    """A Dataset from bytes, or from text in which " / " ends a line."""
    content = text if isinstance(text, bytes) else text.replace(" / ", "\n").encode()
    return read_dataset(Request(Path("table.csv"), ReadOptions(**options), content))


def cells(column):
    return [column.cell(row) for row in range(len(column.values))]


def contents(table):
    return {column.name: (column.type, cells(column)) for column in table.columns}


def one_column(words, separator="|", **options):
    """How these cells are read beside a column that says nothing about the file."""
    lines = [f"k{separator}x", *(f"k{row % 2}{separator}{w}" for row, w in enumerate(words))]
    return read("\n".join(lines).encode(), **options).table.column("x")
