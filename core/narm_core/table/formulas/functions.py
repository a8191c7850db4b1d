"""The functions that a formula can call. Names and meanings are those of spreadsheets."""

import warnings
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from narm_core.arrays import Floats, Mask
from narm_core.table.formulas import operators
from narm_core.table.formulas.operators import defined
from narm_core.table.formulas.values import (
    Misuse,
    Value,
    blank,
    date,
    exact,
    most_decimals,
    number,
    of_one_kind,
)
from narm_core.table.parsing.times import DAY

MANY = 2_000
_THURSDAY = 4
"""The weekday of 1970-01-01."""
_HAIR = 1 + 2.0**-50
"""1.005 is stored a hair below itself, and should still round up."""
_MOST_DIGITS = 15
_NOISE = 1e-14
"""The share by which a quotient such as 0.3 / 0.1 may miss a whole number, and still be it."""


class Function(NamedTuple):
    usage: str
    meaning: str
    fewest: int
    most: int
    apply: Callable[..., Value]


def _each(function: Callable[[Floats], Floats]) -> Callable[[Value], Value]:
    return lambda value: defined(function(value.numbers))


def _log(value: Value, base: Value | None = None) -> Value:
    if base is None:
        return defined(np.log10(value.numbers))
    return operators.divide(defined(np.log2(value.numbers)), defined(np.log2(base.numbers)))


def _round(value: Value, digits: Value | None = None) -> Value:
    """Halves go away from zero."""
    places = np.zeros(1) if digits is None else np.trunc(digits.numbers)
    places = np.clip(places, -_MOST_DIGITS, _MOST_DIGITS)
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    scaled = value.numbers * up / down
    rounded = np.trunc(scaled * _HAIR + np.copysign(0.5, scaled)) / up * down
    return number(np.where(np.abs(scaled) >= 1e14, value.numbers, rounded))


def _to_multiple(rounding: np.ufunc, value: Value, step: Value | None = None) -> Value:
    if step is None and value.kind == "date":
        return date(rounding(value.data / DAY) * DAY)
    if step is None:
        return number(rounding(value.numbers))
    quotient = value.numbers / step.numbers
    is_near = np.abs(quotient - np.rint(quotient)) <= _NOISE * np.abs(quotient)
    has_noise = is_near & ~_are_whole(value, step)
    steps = np.where(has_noise, np.rint(quotient), rounding(quotient))
    return operators.multiply(defined(steps), step)


def _are_whole(value: Value, step: Value) -> Mask:
    whole: Mask = (value.numbers % 1 == 0) & (step.numbers % 1 == 0)
    return whole


def _mod(value: Value, divisor: Value) -> Value:
    rest = operators.subtract(number(value.numbers), _to_multiple(np.floor, value, divisor))
    return number(np.where(_are_whole(value, divisor), value.numbers % divisor.numbers, rest.data))


def _count(*values: Value) -> Value:
    return number(reduce(np.add, [value.known for value in values], np.zeros(1)))


def _sum(*values: Value) -> Value:
    total = reduce(np.add, [np.where(value.known, value.numbers, 0.0) for value in values])
    total[~reduce(np.logical_or, [value.known for value in values])] = np.nan
    return exact(total, most_decimals(values))


def _mean(*values: Value) -> Value:
    return operators.divide(_sum(*values), _count(*values))


def _median(*values: Value) -> Value:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        middle = np.nanmedian(np.broadcast_arrays(*(value.numbers for value in values)), axis=0)
    decimals = most_decimals(values)
    return exact(middle, None if decimals is None else decimals + 1)


def _extreme(pick: np.ufunc, *values: Value) -> Value:
    if any(value.kind == "date" for value in values):
        return date(reduce(pick, [value.seconds for value in values]))
    return number(reduce(pick, [value.numbers for value in values]))


def _is_blank(value: Value) -> Value:
    return Value("truth", (~value.known).astype(np.float64))


def _if_blank(value: Value, instead: Value) -> Value:
    first, second = of_one_kind([value, instead])
    return Value(first.kind, np.where(first.known, first.data, second.data), first.labels)


def _date(year: Value, month: Value, day: Value, *time: Value, carries: bool = True) -> Value:
    """Month 13 is next January and day 0 the last of the month before, or else they are missing."""
    years, months, days = np.floor(np.broadcast_arrays(year.numbers, month.numbers, day.numbers))
    since_1970 = (years - 1970) * 12 + months - 1
    possible = (years >= 1) & (np.abs(since_1970) < 12 * 10_000)
    first = np.where(possible, since_1970, 0).astype(np.int64).astype("datetime64[M]")
    start, end = (month.astype("datetime64[D]").astype(np.float64) for month in (first, first + 1))
    midnight = start + days - 1
    if not carries:
        possible &= (months >= 1) & (months <= 12) & (days >= 1) & (midnight < end)
    seconds = np.where(possible, midnight * DAY, np.nan)
    for part, length in zip(time, (3600, 60), strict=False):
        seconds = seconds + part.numbers * length
    return date(seconds)


def _calendar(part: str, value: Value) -> Value:
    known = ~np.isnan(value.seconds)
    days = np.where(known, value.seconds // DAY, 0).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    if part == "day":
        return number(np.where(known, (days - months).astype(np.float64) + 1, np.nan))
    years, month = np.divmod(months.astype(np.int64), 12)
    return number(np.where(known, years + 1970.0 if part == "year" else month + 1.0, np.nan))


def _weekday(value: Value) -> Value:
    return number((value.seconds // DAY + _THURSDAY - 1) % 7 + 1)


def _typed_text(value: Value) -> str:
    if not (value.is_typed and value.labels):
        raise Misuse('Type a text in quotation marks here, such as "urgent".', value)
    return value.labels[0]


def whole_number(value: Value, least: int, most: int) -> int:
    if not (value.is_typed and value.kind == "number" and value.data[0].is_integer()):
        raise Misuse("Type a whole number here.", value)
    if not least <= value.data[0] <= most:
        raise Misuse(f"This number must be from {least} to {most:,}.", value)
    return int(value.data[0])


def _contains(text: Value, part: Value) -> Value:
    wanted = _typed_text(part).casefold()
    return Value("truth", text.words.by_label(lambda label: wanted in label.casefold()))


def _left(text: Value, count: Value) -> Value:
    length = whole_number(count, 1, MANY)
    return text.reworded(lambda label: label[:length])


def _right(text: Value, count: Value) -> Value:
    length = whole_number(count, 1, MANY)
    return text.reworded(lambda label: label[-length:])


def _declared(usage: str, meaning: str, apply: Callable[..., Value]) -> Function:
    """In `usage`, a question mark follows what may be left out, and … stands for more."""
    arguments = [part for part in usage[usage.index("(") + 1 : -1].split(", ") if part]
    needed = sum(not part.endswith(("?", "…")) for part in arguments)
    most = MANY if "…" in usage else len(arguments)
    return Function(usage.replace("?", ""), meaning, needed, most, apply)


FUNCTIONS = {
    usage.partition("(")[0]: _declared(usage, meaning, apply)
    for usage, meaning, apply in (
        ("if(test, then, otherwise?)", "One value or another", operators.chosen),
        ("ifs(test, then, …)", "The value after the first test that holds", operators.chosen),
        ("and(test, …)", "Whether all hold", operators.every),
        ("or(test, …)", "Whether any holds", operators.some),
        ("not(test)", "The opposite", operators.negated),
        ("isblank(value)", "Whether it is missing", _is_blank),
        ("ifblank(value, instead)", "Fills in a missing value", _if_blank),
        ("blank()", "A missing value", blank),
        ("sum(number, …)", "The sum of those that are not missing", _sum),
        ("mean(number, …)", "The mean of those that are not missing", _mean),
        ("median(number, …)", "The middle one", _median),
        ("min(number, …)", "The least, or the earliest date", partial(_extreme, np.fmin)),
        ("max(number, …)", "The greatest, or the latest date", partial(_extreme, np.fmax)),
        ("count(value, …)", "How many are not missing", _count),
        ("round(number, decimals?)", "Rounded, with halves away from zero", _round),
        ("floor(number, step?)", "Rounded down", partial(_to_multiple, np.floor)),
        ("ceiling(number, step?)", "Rounded up", partial(_to_multiple, np.ceil)),
        ("mod(number, divisor)", "The remainder", _mod),
        ("abs(number)", "Without its sign", _each(np.abs)),
        ("sqrt(number)", "The square root", _each(np.sqrt)),
        ("power(number, exponent)", "The same as ^", operators.power),
        ("exp(number)", "e to this power", _each(np.exp)),
        ("ln(number)", "The natural logarithm", _each(np.log)),
        ("log(number, base?)", "The logarithm, to base 10 unless another is given", _log),
        ("days(end, start)", "The days from start to end", operators.days),
        ("date(year, month, day, hour?, minute?)", "A date from its parts", _date),
        (
            "valid_date(year, month, day, hour?, minute?)",
            "The same, but missing for a day such as 30 February",
            partial(_date, carries=False),
        ),
        ("year(date)", "Its year", partial(_calendar, "year")),
        ("month(date)", "Its month, 1 to 12", partial(_calendar, "month")),
        ("day(date)", "Its day of the month", partial(_calendar, "day")),
        ("weekday(date)", "1 for Monday to 7 for Sunday", _weekday),
        ("hour(date)", "Its hour, 0 to 23", lambda value: number(value.seconds % DAY // 3600)),
        ("minute(date)", "Its minute, 0 to 59", lambda value: number(value.seconds % 3600 // 60)),
        ("contains(text, part)", "Whether it holds the part, in any letter case", _contains),
        (
            "exact(text, text)",
            "Whether they are the same, in letter case too",
            partial(operators.compare, "=", by_case=True),
        ),
        ("left(text, count)", "Its first characters", _left),
        ("right(text, count)", "Its last characters", _right),
        ("len(text)", "How many characters", lambda text: number(text.words.by_label(len))),
        ("lower(text)", "In small letters", lambda text: text.reworded(str.lower)),
    )
}
OTHER_NAMES = {"average": "mean", "log10": "log", "int": "floor", "lag": "previous", "lead": "next"}
"""What spreadsheets and statistics programs call some of them."""
