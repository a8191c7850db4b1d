"""A closed range of a numeric or date column."""

import math
import re
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Mask
from narm_core.conditions.kind import Bounds, Entry, Kind, Phrase, Stored, caption
from narm_core.conditions.queries import PandasField, SqlField
from narm_core.errors import InputError
from narm_core.table.conversion import typed_value
from narm_core.table.formatting import (
    brief_number,
    format_date,
    format_number,
    to_seconds,
)
from narm_core.table.table import Column

if TYPE_CHECKING:
    from narm_core.conditions import Condition

_MOST_DIGITS, _DIGITS_SHOWN = 9, 6


class _Entry(Stored):
    low: float | str | None = None
    high: float | str | None = None


class Interval(Kind, frozen=True, gc=False, omit_defaults=True, tag="interval"):
    """`column in [low, high]`, closed. None leaves an end open. Dates are seconds since 1970."""

    low: float | None
    high: float | None
    is_date: bool = False

    @classmethod
    def suits(cls, column: Column) -> bool:
        return column.is_ordered and column.extent[0] < column.extent[1]

    @classmethod
    def offers(cls, column: Column) -> list["Condition"]:
        return [cls(column.name, None, None, column.type == "date")]

    def fits(self, column: Column) -> bool:
        return column.type == self.wanted_type

    @property
    def wanted_type(self) -> str:
        return "date" if self.is_date else "numeric"

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        if self.low is None:
            return values <= (np.inf if self.high is None else self.high)
        inside = values >= self.low
        if self.high is not None:
            inside &= values <= self.high
        return inside

    @property
    def bounds(self) -> Bounds:
        return self.low, self.high

    def implies(self, other: Kind) -> bool:
        if other.column != self.column or other.bounds is None:
            return False
        low, high = other.bounds
        return (low is None or (self.low is not None and self.low >= low)) and (
            high is None or (self.high is not None and self.high <= high)
        )

    def bound_text(self, bound: float | None) -> str:
        """Empty for an open end."""
        if bound is None:
            return ""
        return format_date(bound) if self.is_date else format_number(bound)

    def wording(self, name: str, most: int | None) -> str:
        return _worded(name, *map(self.bound_text, self.bounds))

    def shown(self, column: Column, most: int | None = None) -> str:
        if self.is_date or column.type != "numeric":
            return self.wording(caption(column), most)
        if self.low is not None and self.low == self.high:
            value = bound_for(column, self.low, is_low=True)
            return _worded(
                caption(column), *[column.format(self.low) if column.is_time else value] * 2
            )
        low, high = (
            bound_for(column, self.low, is_low=True),
            bound_for(column, self.high, is_low=False),
        )
        return _worded(caption(column), low, high)

    def typed(self, name: str) -> str:
        low, high = map(self.bound_text, self.bounds)
        if not low or not high:
            return f"{name}>={low}" if low else f"{name}<={high}"
        return f"{name}={low}" if low == high else f"{name}={low}..{high}"

    @classmethod
    def parsed(cls, phrase: Phrase) -> "Interval | None":
        column, operator, text, _ = phrase
        if not column.is_ordered:
            return None
        if operator in ("!=", "is not"):
            raise InputError(
                f'Column "{column.name}" is {column.type}, so it takes bounds, as in '
                f"{column.name}>{text.strip()}. To leave out one value, make it categorical."
            )
        if operator in ("=", "is"):
            ends = re.fullmatch(r"\s*\[(.*),(.*)]\s*", text) or re.fullmatch(
                r"(.*?)(?:\.\.| to )(.*)", text
            )
            return parse_interval(column, *(ends.groups() if ends else (text, text)))
        bound = parse_bound(column, text)
        if operator in "<>":
            bound = _next_value(column, operator, bound)
        if operator.startswith(">"):
            return checked_interval(column, bound, None)
        return checked_interval(column, None, bound)

    def entry(self) -> Entry:
        low, high = (
            format_date(bound, "T") if self.is_date and bound is not None else bound
            for bound in self.bounds
        )
        return {"column": self.column, "low": low, "high": high}

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        if not entry.keys() & {"low", "high"}:
            return None
        stored = msgspec.convert(entry, _Entry)
        bounds = (stored.low, stored.high)
        if {type(bound) for bound in bounds} == {str, float}:
            raise ValueError(f'"{stored.column}" has a date and a number as its bounds')
        low, high = (
            to_seconds(datetime.fromisoformat(bound)) if isinstance(bound, str) else bound
            for bound in bounds
        )
        return cls(stored.column, low, high, any(isinstance(bound, str) for bound in bounds))

    def sql(self, field: SqlField) -> str:
        return field.within(self.low, self.high)

    def pandas(self, field: PandasField) -> str:
        return field.within(self.low, self.high)

    def log_choices(self, column: Column, levels: int, rows: float) -> float:
        least, greatest = column.extent
        closed_below = self.low is not None and self.low > least
        closed_above = self.high is not None and self.high < greatest
        return log_ranges(levels, rows, closed=closed_below and closed_above)


def bound_for(column: Column, bound: float | None, *, is_low: bool) -> str:
    """Short text for a bound, which keeps the very same rows of the column. Empty for none."""
    if bound is None:
        return ""
    if column.is_time and not column.time_style.is_rounded:
        steps = column.seconds_per_unit * 10**column.time_style.decimals
        inwards = (math.ceil if is_low else math.floor)(round(bound * steps, 3))
        return column.format(inwards / steps)
    exact = Decimal(repr(float(bound))).normalize()
    if (
        column.type == "numeric"
        and not column.is_time
        and len(exact.as_tuple().digits) > _MOST_DIGITS
    ):
        side: Literal["left", "right"] = "left" if is_low else "right"
        place = column.distinct.searchsorted(bound, side)
        for digits in range(_DIGITS_SHOWN, 17):
            text = brief_number(bound, None, digits, ROUND_FLOOR if is_low else ROUND_CEILING)
            if column.distinct.searchsorted(float(text), side) == place and bound % 1:
                return text
    return column.format(bound)


def _worded(name: str, low: str, high: str) -> str:
    if not low:
        return f"{name} ≤ {high}" if high else f"{name} is known"
    if not high:
        return f"{name} ≥ {low}"
    return f"{name} = {low}" if low == high else f"{name} in [{low}, {high}]"


def log_ranges(levels: int, rows: float, *, closed: bool) -> float:
    """Half of a column's share goes to its few ranges with an open end."""
    if levels <= 2:
        return math.log(levels)
    cuts = max(2, min(levels, rows) - 1)
    return math.log(cuts * (cuts - 1) if closed else 4 * cuts)


def parse_bound(column: Column, text: str) -> float:
    if math.isnan(bound := typed_value(column, text)):
        wanted = "a date such as 2024-12-31" if column.type == "date" else "a number such as 12.5"
        if column.is_time:
            wanted = f"a time such as {column.format(column.extent[1]) or '1:30:00'}"
        raise InputError(f'A bound for "{column.name}" must be {wanted}, not "{text.strip()}".')
    return bound


def parse_interval(column: Column, low: str, high: str) -> Interval:
    """A blank end stays open."""
    ends = [parse_bound(column, text) if text.strip() else None for text in (low, high)]
    return checked_interval(column, ends[0], ends[1])


def checked_interval(column: Column, low: float | None, high: float | None) -> Interval:
    if low is None and high is None:
        raise InputError(f'Give a lower bound for "{column.name}", an upper bound, or both.')
    if low is not None and high is not None and low > high:
        raise InputError(
            f'The lower bound of "{column.name}", {column.format(low)}, is above its upper bound, '
            f"{column.format(high)}. Swap them."
        )
    return Interval(column.name, low, high, column.type == "date")


def _next_value(column: Column, operator: str, bound: float) -> float:
    """Intervals are closed, so a strict bound becomes the nearest value beyond it."""
    above = operator == ">"
    beyond = column.values[column.values > bound if above else column.values < bound]
    if not len(beyond):
        raise InputError(
            f"No row has {column.name} {operator} {column.format(bound)}. Change that bound."
        )
    return float(beyond.min() if above else beyond.max())
