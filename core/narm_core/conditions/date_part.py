"""The hour, weekday or month of a date, or the hour of a time of day."""

import math
import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from numpy.typing import NDArray

from narm_core.arrays import Floats, Mask
from narm_core.conditions.kind import Entry, Kind, Phrase, Slots, Stored
from narm_core.conditions.queries import PandasField, SqlField
from narm_core.conditions.values import braced, unbraced
from narm_core.errors import InputError
from narm_core.table.table import Column

if TYPE_CHECKING:
    from narm_core.conditions import Condition

Part: TypeAlias = Literal["hour", "weekday", "month"]
Positions: TypeAlias = NDArray[np.int8]

_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
NAMES: dict[Part, tuple[str, ...]] = {
    "hour": tuple(f"{hour:02}:00" for hour in range(24)),
    "weekday": tuple(_WEEKDAYS.split()),
    "month": tuple(_MONTHS.split()),
}
FIRST: dict[Part, int] = {"hour": 0, "weekday": 1, "month": 1}
"""The value of each part's first name."""
_FAMILIAR: dict[Part, range] = {
    "hour": range(22, 30),
    "weekday": range(5, 7),
    "month": range(11, 14),
}
"""Night, weekend and winter."""
_HOUR, _DAY = 3_600, 86_400
CYCLE_SECONDS: dict[Part, int] = {"hour": _DAY, "weekday": 7 * _DAY, "month": 365 * _DAY}
_POSITIONS: WeakKeyDictionary[Column, dict[Part, Positions]] = WeakKeyDictionary()


def positions_of(column: Column, part: Part) -> Positions:
    """Each row's position in `NAMES[part]`; -1 where missing. Nobody writes to it."""
    known = _POSITIONS.setdefault(column, {})
    if part not in known:
        known[part] = _positions(column, column.values, part)
    return known[part]


def _positions(column: Column, moments: Floats, part: Part) -> Positions:
    seconds = np.floor(np.nan_to_num(moments)).astype(np.int64)
    if part == "hour":
        found = (seconds if column.is_clock else seconds // _HOUR) % 24
    elif part == "weekday":
        found = (seconds // _DAY + 3) % 7  # 1970 began on a Thursday.
    else:
        found = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12
    return np.where(np.isnan(moments), -1, found).astype(np.int8)


def parts_of(column: Column) -> list[Part]:
    """The parts that differ among a column's rows."""
    parts = [part for part in NAMES if _has_part(column, part) and column.known.any()]
    if "weekday" in parts and _are_months(column):
        parts.remove("weekday")
    return [part for part in parts if np.ptp(positions_of(column, part)[column.known]) > 0]


def _are_months(column: Column) -> bool:
    """Months and quarters stand as their first day, whose weekday means nothing."""
    some = column.values[:: 1 + column.rows // 5_000]
    moments = some[~np.isnan(some)].astype("datetime64[s]")
    return len(moments) > 0 and bool((moments == moments.astype("datetime64[M]")).all())


def _has_part(column: Column, part: Part) -> bool:
    return column.type == "date" or (column.is_clock and part == "hour")


class _Entry(Stored):
    part: Part
    values: Annotated[tuple[int, ...], msgspec.Meta(min_length=1)]


class DatePart(Kind, frozen=True, gc=False, tag="date part"):
    """Hours from 0 to 23, weekdays from 1 (Monday) to 7, or months from 1 to 12, ascending."""

    part: Part
    values: tuple[int, ...]

    @classmethod
    def at(cls, column: str, part: Part, positions: Iterable[int]) -> Self:
        """From positions in `NAMES[part]`. They wrap around, so range(22, 28) is a night."""
        size = len(NAMES[part])
        return cls(column, part, tuple(sorted({int(at) % size + FIRST[part] for at in positions})))

    @property
    def positions(self) -> list[int]:
        return [value - FIRST[self.part] for value in self.values]

    @property
    def runs(self) -> list[tuple[int, int]]:
        """The first and the last position of each unbroken stretch. One may wrap around."""
        size, chosen = len(NAMES[self.part]), self.positions
        firsts = [at for at in chosen if (at - 1) % size not in chosen]
        lasts = [at for at in chosen if (at + 1) % size not in chosen]
        return [
            (first, min(lasts, key=lambda last: (last - first) % size)) for first in firsts
        ] or [(0, size - 1)]

    @classmethod
    def suits(cls, column: Column) -> bool:
        return bool(parts_of(column))

    @classmethod
    def offers(cls, column: Column) -> list["Condition"]:
        return [cls.at(column.name, part, _FAMILIAR[part]) for part in parts_of(column)]

    def subject(self, name: str) -> str:
        return f"{self.part} of {name}"

    def slots(self, column: Column) -> Slots:
        codes = positions_of(column, self.part).astype(np.int32)
        parts = Column(column.name, "ordinal", codes, NAMES[self.part])
        return Slots(parts, self.positions, partial(self.at, self.column, self.part))

    def fits(self, column: Column) -> bool:
        return _has_part(column, self.part)

    @property
    def wanted_type(self) -> str:
        return "a date or a time of day" if self.part == "hour" else "date"

    def meets(self, column: Column, values: NDArray[Any]) -> Mask:
        whole = values is column.values
        found = positions_of(column, self.part) if whole else _positions(column, values, self.part)
        # The last entry is the one that a missing cell, -1, looks up.
        chosen = np.zeros(len(NAMES[self.part]) + 1, bool)
        chosen[self.positions] = True
        return chosen.take(found)

    def implies(self, other: Kind) -> bool:
        return (
            isinstance(other, DatePart)
            and (other.column, other.part) == (self.column, self.part)
            and set(self.values) <= set(other.values)
        )

    def wording(self, name: str, most: int | None) -> str:
        subject, names = self.subject(name), NAMES[self.part]
        stretches = []
        for first, last in self.runs:
            if self.part == "hour":
                stretches.append(f"{names[first]} to {last:02}:59")
            elif (last - first) % len(names) > 1:
                stretches.append(f"{names[first]} to {names[last]}")
            else:
                stretches.extend(dict.fromkeys((names[first], names[last])))
        if len(stretches) > 1:
            return f"{subject} in {braced(stretches)}"
        return f"{subject} {'from' if ' to ' in stretches[0] else '='} {stretches[0]}"

    @classmethod
    def parsed(cls, phrase: Phrase) -> Self | None:
        column, operator, text, named = phrase
        if not named:
            return None
        if (part := next((part for part in NAMES if part == named), None)) is None:
            raise InputError(f'A date has no part "{named}". Choose from: {", ".join(NAMES)}.')
        cls(column.name, part, ()).check(column)
        everything = range(len(NAMES[part]))
        if operator[0] in "<>":
            bound, strict = _position(part, text), operator in "<>"
            above = operator[0] == ">"
            chosen = set(
                everything[bound + strict :] if above else everything[: bound + 1 - strict]
            )
        else:
            words = unbraced(text) or text.split(",")
            chosen = {at % len(everything) for word in words for at in _stretch(part, word)}
            if operator in ("!=", "is not"):
                chosen = set(everything) - chosen
        if not chosen:
            raise InputError(f'That leaves no {part} of "{column.name}". Name a wider range.')
        return cls.at(column.name, part, chosen)

    def entry(self) -> Entry:
        return {"column": self.column, "part": self.part, "values": list(self.values)}

    @classmethod
    def from_entry(cls, entry: Entry) -> Self | None:
        if "part" not in entry:
            return None
        stored = msgspec.convert(entry, _Entry)
        return cls(stored.column, stored.part, tuple(sorted(set(stored.values))))

    def __post_init__(self) -> None:
        first = FIRST[self.part]
        last = first + len(NAMES[self.part]) - 1
        if not all(first <= value <= last for value in self.values):
            raise ValueError(f'the {self.part} of "{self.column}" runs from {first} to {last}')

    def sql(self, field: SqlField) -> str:
        """SQLite and PostgreSQL share no date function, but both write a date as ISO text."""

        def digits(start: int, length: int) -> str:
            return f"CAST(SUBSTR({field.date_text}, {start}, {length}) AS INTEGER)"

        if field.column.is_clock:
            value = digits(1, 2)
        elif self.part == "hour":
            value = f"CAST(SUBSTR({field.date_text} || ' 00', 12, 2) AS INTEGER)"
        elif self.part == "month":
            value = digits(6, 2)
        else:
            # Zeller's congruence, with m as the months since March of the year 0.
            value = (
                "(SELECT (m/12 + m/48 - m/1200 + m/4800 + (m%12*13 + 2)/5 + d + 1) % 7 + 1 FROM "
                f"(SELECT 12*{digits(1, 4)} + {digits(6, 2)} - 3 AS m, {digits(9, 2)} AS d) "
                "AS weekday)"
            )
        return f"{value} IN ({', '.join(map(str, self.values))})"

    def pandas(self, field: PandasField) -> str:
        if field.column.is_clock:
            return f"{field.value}.str[:2].isin({[f'{hour:02}' for hour in self.values]})"
        if self.part == "weekday":
            return f"{field.value}.dt.day_of_week.isin({self.positions})"
        return f"{field.value}.dt.{self.part}.isin({list(self.values)})"

    def log_choices(self, column: Column, levels: int, rows: float) -> float:
        """Half of a part's share goes to its unbroken stretches."""
        size = len(NAMES[self.part])
        choices = size * (size - 1) if len(self.runs) == 1 else 2**size
        return math.log(2 * len(NAMES) * choices)


def _stretch(part: Part, text: str) -> range:
    """`Friday`, `Nov..Feb` or `22:00 to 04:00`, where 04:00 is the first moment left out."""
    first, *rest = re.split(r"\.\.| to |-|–", text, maxsplit=1)
    start = _position(part, first)
    if not rest:
        return range(start, start + 1)
    end = _position(part, rest[0], is_end=True)
    return range(start, start + (end - start) % len(NAMES[part]) + 1)


def _position(part: Part, text: str, *, is_end: bool = False) -> int:
    word, names = text.strip().casefold(), NAMES[part]
    if part == "hour" and (time := re.fullmatch(r"([01]?\d|2[0-4]):(00|59)", word)):
        if time[2] == "00" or is_end:
            return (int(time[1]) - (is_end and time[2] == "00")) % 24
    elif re.fullmatch(r"\d\d?", word):
        if 0 <= int(word) - FIRST[part] < len(names):
            return int(word) - FIRST[part]
    elif len(word) > 1 and part != "hour":
        begun = [at for at, name in enumerate(names) if name.casefold().startswith(word)]
        if len(begun) == 1:
            return begun[0]
    wanted = {
        "hour": "a whole hour from 0 to 23",
        "weekday": "its name, or 1 (Monday) to 7",
        "month": "its name, or 1 to 12",
    }
    raise InputError(f'"{text.strip()}" is no {part}. Give {wanted[part]}.')
