"""Numbers and dates as text that reads back to the same value."""

from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Literal, NamedTuple

_EPOCH = datetime(1970, 1, 1)
LARGEST = 1e150
"""No column holds a number past this, so that squares and their sums never overflow."""


def format_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def brief_number(
    value: float, beside: float | None = None, digits: int = 4, rounding: str = ROUND_HALF_EVEN
) -> str:
    """So many significant digits, or the few more that tell it from the number `beside` it.

    The whole part of a number below ten billion is never cut.
    """

    def rounded(number: float, count: int) -> float:
        return float(Context(count, rounding).plus(Decimal(repr(float(number)))))

    if 1 <= abs(value) < 1e10:
        digits = max(digits, len(str(int(abs(value)))))
    while beside not in (None, value) and digits < 17:
        if rounded(value, digits) != rounded(beside or 0, digits):
            break
        digits += 1
    return f"{rounded(value, digits) + 0.0:.{digits + (abs(value) < 1e10)}g}"


def to_datetime(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))


def to_seconds(moment: datetime) -> float:
    return (moment - _EPOCH).total_seconds()


def format_date(seconds: float, separator: str = " ") -> str:
    """ISO 8601, without the time of day at midnight."""
    moment = to_datetime(seconds)
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(separator)


class TimeStyle(NamedTuple):
    """How one column's times are written."""

    form: Literal["clock", "seconds", "minutes", "hours", "hours and minutes"]
    """08:30, 52.30 s, 1:52.30, 1:12:54 or 36:15."""
    decimals: int = 0
    """Of a second: as many as the column's values have."""
    is_rounded: bool = False
    """Whether the values are hours to four decimals, as formats 1 and 2 held them."""


def format_time(seconds: float, style: TimeStyle) -> str:
    """A time that is finer than the style gets the further parts and decimals that it needs."""
    sign, micro = "-" if seconds < 0 else "", round(abs(float(seconds)) * 1e6)
    whole, fraction = divmod(micro, 1_000_000)
    digits = f"{fraction:06}".rstrip("0").ljust(style.decimals, "0")
    tail = f".{digits}" if digits else ""
    if style.form == "seconds":
        return f"{sign}{whole}{tail} s"
    if style.form == "minutes":
        return f"{sign}{whole // 60}:{whole % 60:02}{tail}"
    start = f"{sign}{whole // 3600:0{1 + (style.form == 'clock')}}:{whole // 60 % 60:02}"
    return (
        f"{start}:{whole % 60:02}{tail}" if style.form == "hours" or whole % 60 or tail else start
    )


FIRST_SECOND = to_seconds(datetime.min)
LAST_SECOND = to_seconds(datetime(9999, 12, 31, 23, 59, 59))
