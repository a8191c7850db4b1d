"""Cells from what libraries hand over: arrays, and lists of Python values."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from narm_core.arrays import Floats, Mask
from narm_core.table.cells import Cells, no_codes
from narm_core.table.formatting import FIRST_SECOND, LAST_SECOND, format_number
from narm_core.table.parsing.dates import seconds_of
from narm_core.table.parsing.numerals import LARGEST_EXACT_INTEGER
from narm_core.table.parsing.times import HOUR, could_be_clock
from narm_core.table.words import tidy_all

_NUMBER_TYPES = frozenset({float, int, Decimal, np.float64, np.int64, np.int32})


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return format_number(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return "-" * (value.days < 0) + clock
    return value.isoformat() if isinstance(value, date) else str(value)


def from_texts(name: str, texts: NDArray[Any]) -> Cells:
    """From an array of strings and gaps."""
    codes, distinct = pd.factorize(texts)
    words = distinct.tolist()
    cells = Cells(name, codes.astype(np.int32) if words else no_codes(len(codes)), words)
    tidied = tidy_all(words)
    return cells if tidied == words and all(words) else cells.reworded(tidied)


def from_values(name: str, values: Sequence[object]) -> Cells:
    """From Python values of any mix of types."""
    objects = np.fromiter(values, object, len(values))
    if set(map(type, values)) <= {str, type(None)}:
        return from_texts(name, objects)
    objects[pd.isna(objects)] = None
    numeric = np.array([type(value) in _NUMBER_TYPES for value in objects], np.bool_)
    numbers = np.full(len(objects), np.nan)
    numbers[numeric] = objects[numeric].astype(np.float64)
    for row in np.flatnonzero(np.abs(numbers) >= LARGEST_EXACT_INTEGER):
        if np.isinf(numbers[row]) or isinstance(objects[row], int | np.integer):
            numeric[row], numbers[row] = False, np.nan
    texts = np.full(len(objects), None, object)
    texts[~numeric] = [as_text(value) for value in objects[~numeric]]
    return replace(from_texts(name, texts), numbers=numbers if numeric.any() else None)


def from_array(name: str, array: NDArray[Any]) -> Cells:
    """From a numpy array of any type."""
    kind = array.dtype.kind
    if kind == "M":
        dates = Cells(name, no_codes(len(array)), (), seconds := seconds_of(array), declared="date")
        is_lost = np.isnan(seconds) & ~np.isnat(array)
        return _with_strays(dates, is_lost, array[is_lost].astype(str).tolist())
    if kind == "m":
        return as_seconds(from_array(name, array / np.timedelta64(1, "s")))
    if kind == "b":
        return from_texts(name, np.array(["False", "True"], object)[array.astype(np.uint8)])
    if kind == "f" and array.dtype.itemsize < 8:
        # 5.1 was typed, and stored as 5.0999999; its shortest text brings it back.
        distinct, positions = np.unique(array, return_inverse=True)
        array = distinct.astype(str).astype(np.float64)[positions]
    if kind in "iuf":
        numbers = array.astype(np.float64)
        limit = np.inf if kind == "f" else LARGEST_EXACT_INTEGER
        if not (np.abs(numbers) >= limit).any():
            return Cells(name, no_codes(len(array)), (), numbers)
    return from_values(name, array.tolist())


def from_zoned(name: str, moments: pd.DatetimeIndex) -> Cells:
    """The times that the clocks of its zone showed, with their offsets."""
    cells = from_array(name, moments.tz_localize(None).to_numpy())
    assert cells.numbers is not None
    universal = seconds_of(moments.tz_convert(None).to_numpy())
    return replace(cells, offsets=(cells.numbers - universal).round())


def as_dates(cells: Cells, seconds: Floats) -> Cells:
    """Seconds since 1970 in place of its numbers. Any outside the years 1 to 9999 are strays."""
    is_sound = (seconds >= FIRST_SECOND) & (seconds <= LAST_SECOND)
    dates = replace(cells, numbers=np.where(is_sound, seconds, np.nan).round(6), declared="date")
    if cells.numbers is None:
        return dates
    is_lost = ~is_sound & ~np.isnan(cells.numbers)
    return _with_strays(dates, is_lost, list(map(format_number, cells.numbers[is_lost])))


def _with_strays(cells: Cells, rows: Mask, texts: Sequence[str]) -> Cells:
    if not texts:
        return cells
    codes = np.array(cells.codes)
    codes[rows] = len(cells.words) + np.arange(len(texts))
    return replace(cells, codes=codes).reworded([*cells.words, *texts])


def as_hours(cells: Cells, seconds: Floats, *, may_be_clock: bool) -> Cells:
    """Times of day or durations in place of the cells' numbers."""
    is_clock = may_be_clock and could_be_clock(seconds, is_written_so=not (seconds % 60 > 0).any())
    cells = replace(cells, numbers=seconds.round(6) / HOUR, declared="numeric")
    return replace(cells, is_clock=is_clock, duration=None if is_clock else "hours")


def as_seconds(cells: Cells) -> Cells:
    """Its numbers are durations."""
    return replace(cells, declared="numeric", duration="seconds")


def as_percentages(fractions: Floats) -> Floats:
    return to_digits(fractions * 100, 15)


def to_digits(numbers: Floats, digits: int) -> Floats:
    """Rounded to so many significant digits. The very large and the very small stay as they are."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(numbers)))
        power = 10.0 ** np.abs(places)
        rounded = np.where(
            places >= 0, np.rint(numbers * power) / power, np.rint(numbers / power) * power
        )
    return np.where(np.abs(places) <= 40, rounded, numbers)
