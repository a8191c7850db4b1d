"""A column of the user's file, as SQL and pandas read it.

The SQL keeps to what SQLite and PostgreSQL share, so that one query runs in both.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import time

from narm_core.table.formatting import format_date, format_number, to_datetime
from narm_core.table.table import Column
from narm_core.table.words import quoted

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?")
_PANDAS_BLANKS = frozenset({"NA", "None", "N/A", "n/a", "null", "NULL", "NaN", "nan"})
_TRUTHS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Field:
    """How the cells of a file's column become the values that a condition tests."""

    name: str
    """As in the file."""
    column: Column
    """As mined."""
    blanks: tuple[str, ...] = ()
    """What cells hold that are not empty, yet count as missing."""
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The cells that stand for each label. "" stands for an empty one."""
    times: Sequence[tuple[float, str]] = ()
    """Of durations, which no query can read: each value with its cell, rising."""

    def cells(self, labels: Iterable[str]) -> list[str]:
        return [cell for label in labels for cell in self.spellings.get(label, (label,))]

    @property
    def empty_is_missing(self) -> bool:
        return not any("" in cells for cells in self.spellings.values())

    @property
    def codes(self) -> list[str]:
        return [blank for blank in self.blanks if _NUMBER.fullmatch(blank)]

    @property
    def words(self) -> list[str]:
        return [blank for blank in self.blanks if not _NUMBER.fullmatch(blank)]

    @property
    def cautions(self) -> list[str]:
        """What the query takes for granted. Each is one line, whatever the name holds."""
        return []

    @property
    def width(self) -> int | None:
        """With zeros in front to this width, the cells of `times` sort as their values do."""
        width = max(len(cell) for _, cell in self.times)
        padded = [cell.rjust(width, "0") for _, cell in self.times]
        return width if padded == sorted(padded) else None

    def times_within(self, low: float | None, high: float | None) -> list[str]:
        least, most = -math.inf if low is None else low, math.inf if high is None else high
        return [cell for value, cell in self.times if least <= value <= most]

    def clock_bounds(self, low: float | None, high: float | None) -> list[str | None]:
        """As HH:MM:SS, which sorts like the times. A bound may be 0.2 seconds off."""
        ends: list[str | None] = []
        for bound, rounding in ((low, 0.8), (high, 0.2)):
            seconds = int(min(max(bound or 0, 0), 24) * 3600 + rounding)
            text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
            ends.append(None if bound is None else text)
        return ends


class SqlField(Field):
    @property
    def _raw(self) -> str:
        return enclosed(self.name, '"')

    def _unless(self, words: Sequence[str]) -> str:
        if not words:
            return self._raw
        return (
            f"CASE WHEN CAST({self._raw} AS TEXT) IN ({_sql_strings(words)}) "
            f"THEN NULL ELSE {self._raw} END"
        )

    @property
    def value(self) -> str:
        """Of an ordered column. NULL where it is missing. An import may have left it as text."""
        if self.times or self.column.is_clock:
            text = f"NULLIF(CAST({self._unless(self.blanks)} AS TEXT), '')"
            if self.times:
                return f"SUBSTR('{'0' * (self.width or 0)}' || {text}, LENGTH({text}) + 1)"
            padding = f"CASE WHEN {text} LIKE '_:%' THEN '0' ELSE '' END"
            return f"SUBSTR({padding} || {text} || ':00', 1, 8)"
        if self.column.type == "date":
            return self._unless([*self.blanks, ""])
        value = f"CAST({self._unless([*self.words, ''])} AS DOUBLE PRECISION)"
        for code in self.codes:
            value = f"NULLIF({value}, {code})"
        return value

    @property
    def date_text(self) -> str:
        return f"CAST({self.value} AS TEXT)"

    def within(self, low: float | None, high: float | None) -> str:
        value = self.value
        ends = [None if bound is None else format_number(bound) for bound in (low, high)]
        if self.times:
            cells = self.times_within(low, high)
            if not (cells and self.width):
                return f"{self._raw} IN ({_sql_strings(cells)})" if cells else "1 = 0"
            ends = [_sql_strings([cell.rjust(self.width, "0")]) for cell in (cells[0], cells[-1])]
        elif self.column.is_clock:
            ends = [end and f"'{end}'" for end in self.clock_bounds(low, high)]
        elif self.column.type == "date":
            # As text, a date may lack its time or its seconds, and may hold a T.
            ends = [
                None if low is None else f"'{_shortest(low)}'",
                None if high is None else f"'{to_datetime(high).isoformat(' ', 'microseconds')}'",
            ]
            if (self.column.values % 86_400 > 0).any():
                value = f"REPLACE({self.date_text}, 'T', ' ')"
        if all(ends):
            return f"{value} BETWEEN {ends[0]} AND {ends[1]}"
        if any(ends):
            return f"{value} >= {ends[0]}" if ends[0] else f"{value} <= {ends[1]}"
        return self.known

    def among(self, labels: Iterable[str]) -> str:
        cells = self.cells(labels)
        # SQLite holds a truth value as a number.
        truths = [_TRUTHS[cell.lower()] for cell in cells if cell.lower() in _TRUTHS]
        cells += [truth for truth in truths if truth not in self.column.code_of]
        tests = [f"{self._raw} IS NULL"] if "" in cells else []
        # Both databases read a quoted number as the column's type, but PostgreSQL refuses a word
        # beside a column of numbers.
        typed = [cell for cell in cells if cell and (_NUMBER.fullmatch(cell) or self._has_words)]
        for operand, chosen in (
            (self._raw, typed),
            (f"CAST({self._raw} AS TEXT)", [cell for cell in cells if cell not in typed]),
        ):
            if len(chosen) > 1:
                tests.append(f"{operand} IN ({_sql_strings(chosen)})")
            elif chosen:
                tests.append(f"{operand} = {_sql_strings(chosen)}")
        return _either(tests, " OR ") or "1 = 0"

    @property
    def _has_words(self) -> bool:
        cells = self.cells(self.column.labels)
        return any(cell and not _NUMBER.fullmatch(cell) for cell in cells)

    @property
    def missing(self) -> str:
        if self.column.is_ordered:
            return f"{self.value} IS NULL"
        words = [*self.words, ""] if self.empty_is_missing else self.words
        text = f"COALESCE(CAST({self._raw} AS TEXT), '')"
        tests = [f"{text} IN ({_sql_strings(words)})"] if words else []
        if self.codes:
            coded = f"{self._raw} IN ({_sql_strings(self.codes)})"
            tests.append(f"({self._raw} IS NOT NULL AND {coded})")
        return _either(tests, " OR ") or "1 = 0"

    @property
    def known(self) -> str:
        return f"{self.value} IS NOT NULL" if self.column.is_ordered else f"NOT ({self.missing})"


class PandasField(Field):
    """It indexes `df`, since `df.query` cannot spell every name: it takes µ for another letter."""

    @property
    def _raw(self) -> str:
        return f"df[{self.name!r}]"

    @property
    def value(self) -> str:
        """Of an ordered column."""
        value = self._raw
        if self.blanks:
            value += f".mask({self._raw}.isin({_python_values(self.blanks)}))"
        if self.times:
            return f"{value}.astype('string').str.rjust({self.width or 0}, '0')"
        if self.column.is_clock:
            padded = f"{value}.astype('string').str.replace(r'^(?=\\d:)', '0', regex=True)"
            return f"{padded}.add(':00').str[:8]"
        if self.column.type == "date":
            return f"{value}.astype('datetime64[us]')"
        if self.words:
            value += ".astype(float)"
            # Among words, a code is text, which may be spelt -200.0.
            value += "".join(f".replace({code}, float('nan'))" for code in self.codes)
        return value

    def within(self, low: float | None, high: float | None) -> str:
        ends = [None if bound is None else format_number(bound) for bound in (low, high)]
        if self.times:
            cells = self.times_within(low, high)
            if not (cells and self.width):
                return self._holding(cells)
            ends = [repr(cell.rjust(self.width, "0")) for cell in (cells[0], cells[-1])]
        elif self.column.is_clock:
            ends = [end and repr(end) for end in self.clock_bounds(low, high)]
        elif self.column.type == "date":
            ends = [None if bound is None else repr(format_date(bound)) for bound in (low, high)]
        if all(ends):
            return f"{self.value}.between({ends[0]}, {ends[1]})"
        if any(ends):
            return f"({self.value} >= {ends[0]})" if ends[0] else f"({self.value} <= {ends[1]})"
        return self.known

    def among(self, labels: Iterable[str]) -> str:
        cells = self.cells(labels)
        # What pandas has emptied can only be this word, if the file has no other like it.
        is_emptied = len(self.emptied) == 1 and self.emptied[0] in cells and not self.column.missing
        return self._holding([*cells, ""] if is_emptied else cells)

    @property
    def emptied(self) -> list[str]:
        """The values that pandas, by default, reads as missing."""
        return [cell for cell in self.cells(self.column.labels) if cell in _PANDAS_BLANKS]

    @property
    def cautions(self) -> list[str]:
        if len(self.emptied) + bool(self.column.missing) < 2:
            return []
        advice = "Read the file with keep_default_na=False, na_values=[''], to keep"
        return [f"{advice} {quoted(self.emptied)} as a value."]

    def _holding(self, cells: Sequence[str]) -> str:
        tests = [f"{self._raw}.isna()"] if "" in cells else []
        return _either([*tests, f"{self._raw}.isin({_python_values(cells)})"], " | ")

    @property
    def missing(self) -> str:
        if self.column.is_ordered:
            return f"{self.value}.isna()"
        return self._holding([*self.blanks, ""] if self.empty_is_missing else self.blanks)

    @property
    def known(self) -> str:
        return f"{self.value}.notna()" if self.column.is_ordered else f"~{self.missing}"


def enclosed(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _either(tests: Sequence[str], sign: str) -> str:
    return f"({sign.join(tests)})" if len(tests) > 1 else "".join(tests)


def _sql_strings(cells: Iterable[str]) -> str:
    return ", ".join(enclosed(cell, "'") for cell in cells)


def _shortest(seconds: float) -> str:
    moment = to_datetime(seconds)
    is_whole_minute = moment.time() != time() and not (moment.second or moment.microsecond)
    return moment.isoformat(" ", "minutes") if is_whole_minute else format_date(seconds)


def _python_values(cells: Iterable[str]) -> str:
    """pandas reads cells such as 1 or True as numbers and booleans."""
    spellings = []
    for cell in cells:
        spellings.append(repr(cell))
        if _NUMBER.fullmatch(cell):
            spellings.append(str(int(cell)) if cell.isdigit() else format_number(float(cell)))
        elif cell.lower() in _TRUTHS:
            spellings.append(cell.capitalize())
    return f"[{', '.join(spellings)}]"
