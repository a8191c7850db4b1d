"""One value of a categorical column."""

import math
import re
from typing import Any, Self

import msgspec
from numpy.typing import NDArray

from narm_core.arrays import Mask
from narm_core.conditions.kind import Entry, Kind, Phrase
from narm_core.conditions.queries import pandas_among, sql_among
from narm_core.errors import InputError, suggest
from narm_core.table.table import Column


class _Entry(msgspec.Struct):
    column: str
    value: str


class Item(Kind, frozen=True, gc=False, tag="item"):
    """`column = value`."""

    value: str

    def fits(self, column: Column) -> bool:
        return not column.is_ordered

    @property
    def wanted_type(self) -> str:
        return "categorical"

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        matches: Mask = values == column.code_of.get(self.value, len(column.labels))
        return matches

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.value,)

    def wording(self, name: str) -> str:
        return f"{name} = {self.value}"

    def typed(self, name: str) -> str:
        return f"{name}={self.value}"

    @classmethod
    def parsed(cls, phrase: Phrase) -> Self | None:
        column, operator, text = phrase
        if column.is_ordered or operator != "=":
            return None
        return cls(column.name, parse_label(column, text))

    def entry(self) -> Entry:
        return {"column": self.column, "value": self.value}

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        if "value" not in entry:
            return None
        stored = msgspec.convert(entry, _Entry)
        return cls(stored.column, stored.value)

    def sql(self, name: str) -> str:
        return sql_among(name, self.value)

    def pandas(self, name: str) -> str:
        return pandas_among(name, self.value)

    def log_choices(self, column: Column, levels: int, rows: float) -> float:
        return math.log(levels)


def parse_label(column: Column, text: str) -> str:
    for exact in (text, text.strip()):
        if exact in column.code_of:
            return exact
    wanted = _loosely(text)
    alike = [label for label in column.labels if _loosely(label) == wanted]
    if len(alike) == 1:
        return alike[0]
    advice = f"Choose from: {', '.join(alike)}." if alike else suggest(text, column.labels)
    raise InputError(f'Column "{column.name}" has no value "{text.strip()}". {advice}')


def _loosely(text: str) -> str:
    """Equal for spellings that differ in letter case, or in zeros after a decimal point."""
    folded = text.strip().casefold()
    return folded.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d*", folded) else folded
