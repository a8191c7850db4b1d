"""Every choice about how a file becomes the table that is mined."""

from typing import Literal, TypeAlias

from msgspec import Struct

from narm_core.table.column_reading import ColumnReading, Way
from narm_core.table.design.model import DesignChoice
from narm_core.table.recipe.steps import Step
from narm_core.table.table import ColumnType

DateOrder: TypeAlias = bool | Literal["year"]
"""What comes first in 03/04/05: the day (True), the month (False) or the year."""


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    """How cells are read from the file. None means: work it out from the file."""

    sheet: str | None = None
    header_row: int | None = None
    """Counted from 1; 0 if the file has no header."""
    skip_last: int | None = None
    """How many rows at the end, not counting empty ones, are notes or totals."""
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: DateOrder | None = None
    missing: tuple[str, ...] = ()
    """Further spellings of a missing cell, in any column."""
    not_missing: tuple[str, ...] = ()
    """Usual spellings of a missing cell that are values in this file."""
    categorical: tuple[str, ...] = ()
    """Columns whose cells are categories exactly as typed, so that 1.10 is not 1.1."""
    skip_rows: tuple[int, ...] = ()
    """Rows that are no cases. Counted from 1 below the column names, without empty ones."""
    keep_rows: tuple[int, ...] = ()
    """Rows that are cases, though they look like totals or headings; counted likewise."""
    skip_hidden: bool = False
    """Whether the rows that are hidden in a sheet are left out."""
    baskets: bool | None = None
    """Whether each row lists the items of one case, which then become tick columns."""
    range: str | None = None
    """The cells that hold the table, column names included, as in A5:F120."""
    heading_rows: int | None = None
    """How many rows at the top of the table are its heading; 0 if it has none."""
    columns: tuple[ColumnReading, ...] = ()
    """How another table read its columns; those of the same name are read alike."""
    read_as: tuple[tuple[str, Way], ...] = ()
    """Columns with the user's word on a doubt about their cells."""


class RowFilter(Struct, frozen=True, omit_defaults=True):
    """Keeps the rows between two bounds, or those that hold one of `values`.

    A row in which the column is missing is never kept.
    """

    column: str
    low: float | None = None
    high: float | None = None
    values: tuple[str, ...] = ()


class Edits(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The recipe: all that the user changed after reading. Columns go by their keys."""

    types: dict[str, ColumnType] = {}
    missing: dict[str, tuple[str, ...]] = {}
    left_out: tuple[str, ...] = ()
    filters: tuple[RowFilter, ...] = ()
    names: dict[str, str] = {}
    restored: tuple[str, ...] = ()
    """Columns whose missing codes, such as -999, are values after all."""
    recodes: dict[str, dict[str, str]] = {}
    orders: dict[str, tuple[str, ...]] = {}
    stacked: tuple[str, ...] = ()
    """The names of the Dataset's other tables whose rows follow its own."""
    file_column: str = ""
    steps: tuple[Step, ...] = ()
    count: str | None = None
    """The column that counts the rows. None leaves it to the file; empty counts each row once."""
    design: DesignChoice = DesignChoice()
