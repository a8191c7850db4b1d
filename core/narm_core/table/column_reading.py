"""The record of how one column's cells became its values."""

from typing import Literal, TypeAlias

from msgspec import Struct

ColumnType: TypeAlias = Literal["numeric", "categorical", "ordinal", "date", "text"]
Notation: TypeAlias = Literal["words", "number", "time", "date", "tick"]
Duration: TypeAlias = Literal["hours", "seconds"]
Way: TypeAlias = Literal["minutes", "hours", "swapped"]
"""The user's answer about a column: what 5:30 starts with, or that its dates were turned."""


class ColumnReading(Struct, frozen=True, omit_defaults=True):
    """All that was decided from the whole column, so that each cell can be read by itself."""

    name: str
    type: ColumnType
    notation: Notation | None = None
    """None where only the type is on record, as in the files of formats 1 and 2."""
    as_typed: bool = False
    """Of such a record: that a mark beside blanks is a category, and no tick."""
    kept: tuple[str, ...] = ()
    """Usual spellings of a missing cell, such as `NA`, that are not emptied here."""
    blanks: tuple[str, ...] = ()
    """Those that are. One that the column did not hold is treated as is usual for its type."""
    missing_codes: tuple[float, ...] = ()

    decimal: str | None = None
    unit: str = ""
    """What follows every number, such as `kg`. Among times, `s` makes a bare number seconds."""
    symbols: tuple[str, ...] | None = None
    """The currency or % that is on the column's scale; "" stands for a bare number."""
    flags: Literal["marks", "letters"] | None = None
    """What is left off numbers: marks such as `*`, or also letters that could be units."""

    day_first: bool | Literal["year"] | None = None
    first_year: int | None = None
    """Of the hundred that a year of two digits stands for."""
    day_numbers: bool = False
    """Whether bare numbers are a spreadsheet's dates."""
    swapped: bool = False
    """Whether day and month are turned back in the dates that a spreadsheet converted."""

    duration: Duration | None = None
    """The unit of times that are no times of day."""
    minutes_first: bool | None = None
    """Whether 5:30 is minutes and seconds."""
    has_seconds: bool = False
    """Whether times of day, as categories, all show their seconds."""
    rounded: bool = False
    """Whether hours have four decimals, as the bounds in rules of formats 1 and 2 expect."""

    tick_mark: str = ""
    is_tick: bool = False
    levels: tuple[str, ...] = ()
    """The bands of an ordered column, rising, or the spellings of true and false."""
    level_codes: tuple[float, ...] = ()
    """The file's codes that are categories. Their labels come from each file itself."""

    def takes_plain_numbers(self, mark: str) -> bool:
        """Whether a reader may parse the cells with this decimal mark, and drop their text."""
        return self.notation == "number" and self.decimal in (None, mark)
