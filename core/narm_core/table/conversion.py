"""Changing a column's type, and emptying the cells that hold a missing code."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from fractions import Fraction

import numpy as np

from narm_core.arrays import Floats
from narm_core.errors import InputError
from narm_core.table.bands import band_order
from narm_core.table.cells import Cells, cells_of
from narm_core.table.column_reading import ColumnReading
from narm_core.table.formatting import format_number, to_seconds
from narm_core.table.missing_codes import with_codes_missing, with_codes_restored
from narm_core.table.options import ReadOptions
from narm_core.table.parsing.dates import SPREADSHEET_EPOCH, Dates, from_day_numbers, order_question
from narm_core.table.parsing.numerals import Numerals, decimal_question, is_number, read_number
from narm_core.table.parsing.times import DAY, HOUR, Times, is_time, seconds_in
from narm_core.table.table import Column, ColumnType

_UNIX_SECONDS = (1e8, 1e10)
_COMPACT_DATES = (1000_01_01, 2999_12_31)
_YEARS = (1000, 2999)


def converted(column: Column, type: ColumnType, options: ReadOptions) -> Column:
    """Nothing is lost: a label that is no number or date becomes a stray, and a stray a label."""
    if type == column.type:
        return column
    return _changed(column, lambda whole: _converted(whole, type, options))


def reordered(column: Column, labels: Sequence[str]) -> Column:
    """An ordinal column with these labels from low to high. Any others follow them."""

    def in_order(whole: Column) -> Column:
        cells = cells_of(whole).spelled_out(whole.type)
        return cells.in_order(list(dict.fromkeys([*labels, *cells.words]))).as_labels("ordinal")

    return _changed(column, in_order)


def _changed(column: Column, change: Callable[[Column], Column]) -> Column:
    """Missing codes go through the change as values, and are missing again after it."""
    changed = replace(change(with_codes_restored(column)), blank_words=column.blank_words)
    changed = replace(changed, reading=column.reading if changed.type == column.type else None)
    return with_codes_missing(changed, column.missing_codes)


def _converted(column: Column, type: ColumnType, options: ReadOptions) -> Column:
    cells = cells_of(column)
    if type in ("categorical", "ordinal", "text"):
        if column.is_time:
            cells = replace(cells, value_labels=column.time_labels)
        cells = cells.spelled_out(column.type)
        if type == "ordinal" and column.type != "date":
            cells = cells.in_order(band_order(cells.words) or cells.words)
        return cells.as_labels(type)
    if type == "numeric" and column.labels and all(map(is_time, column.labels)):
        return _as_times(replace(cells, value_labels=()))
    if type == "numeric" and not column.is_ordered and (codes := _codes(column)):
        cells = replace(cells, value_labels=codes)
        by_label = {label: code for code, label in codes}
        numbers = [by_label.get(word, read_number(word, ".")[0]) for word in cells.words]
        return cells.as_ordered(type, np.array(numbers))
    if column.type == "date":
        return replace(
            column, type=type, values=(column.values - SPREADSHEET_EPOCH) / DAY, offsets=None
        )
    if column.type == "numeric":
        dates = replace(column, type=type, values=_numbers_as_dates(column), value_labels=())
        return replace(dates, is_clock=False, duration=None)
    values = _numbers(cells, options) if type == "numeric" else _dates(cells, options)
    if type == "numeric" and np.isnan(values).all() and any(map(is_time, cells.words)):
        return _as_times(cells)
    # In other data, a few rows may well hold nothing but strays.
    if cells.words and np.isnan(values).all() and not options.columns:
        noun = "number" if type == "numeric" else "date"
        raise InputError(f'Column "{column.name}" cannot be {type}: none of its cells is a {noun}.')
    return cells.as_ordered(type, values)


def _as_times(cells: Cells) -> Column:
    times = Times(cells.words)
    if (minutes_first := times.minutes_first) is None:
        raise InputError(
            f'In column "{cells.name}", "{times.short_example}" could be minutes and seconds, or '
            "hours and minutes. Choose one in its notice, or with --read-as."
        )
    is_clock = times.are_clock(minutes_first)
    cells = replace(cells, is_clock=is_clock, duration=None if is_clock else "hours")
    return cells.as_ordered("numeric", times.seconds(minutes_first) / HOUR)


def typed_value(column: Column, text: str) -> float:
    """A value of an ordered column as the user typed it; NaN if it is none."""
    text = text.strip()
    if column.type == "date":
        with suppress(ValueError):
            return to_seconds(datetime.fromisoformat(text).replace(tzinfo=None))
        reading = column.reading or ColumnReading(column.name, "date")
        dates = Dates([text], reading.first_year, are_dates=True)
        order = reading.day_first if dates.shown_order is None else dates.shown_order
        if order is None and dates.doubtful:
            return np.nan
        return float(dates.values(True if order is None else order)[0])
    if column.is_time:
        style = column.time_style
        minutes_first = style.form not in ("clock", "hours and minutes")
        seconds = seconds_in(text, minutes_first, bare_seconds=style.form in ("seconds", "minutes"))
        if not np.isnan(seconds):
            value = seconds / column.seconds_per_unit
            return round(value, 4) if style.is_rounded else value
    with suppress(ValueError, ArithmeticError):
        value = float(Fraction(text) if "/" in text else text)
        return value if np.isfinite(value) else np.nan
    return np.nan


def _codes(column: Column) -> tuple[tuple[float, str], ...]:
    """The file's codes; else 0 and 1 for a tick, and 1, 2, 3 for ordered words."""
    if column.value_labels or not (column.is_tick or column.type == "ordinal"):
        return column.value_labels
    if any(map(is_number, column.labels)):
        return ()
    first = 0 if column.is_tick else 1
    return tuple((float(code), label) for code, label in enumerate(column.labels, first))


def blanked(column: Column, tokens: Collection[str]) -> Column:
    """A token matches a number or a date by value, so that -200 also finds -200.0."""
    return _changed(column, lambda whole: _blanked(whole, tokens))


def _blanked(column: Column, tokens: Collection[str]) -> Column:
    cells = cells_of(column).without(tokens)
    if not column.is_ordered:
        coded = [label for code, label in column.value_labels if format_number(code) in tokens]
        cells = cells.without(coded)
        is_tick = column.is_tick and len(cells.words) == 2
        return replace(cells.as_labels(column.type), is_tick=is_tick)
    if column.type == "date":
        codes = Dates(list(tokens)).values(day_first=True)
    else:
        codes = Numerals(list(tokens)).values(".", strict=False)
        codes = np.append(codes, [typed_value(column, token) for token in tokens])
    cells = replace(cells, numbers=np.where(np.isin(column.values, codes), np.nan, column.values))
    return cells.as_ordered(column.type, np.full(len(cells.words), np.nan))


def _numbers(cells: Cells, options: ReadOptions) -> Floats:
    numerals = Numerals(cells.words)
    if options.decimal is None and numerals.doubtful and "," in numerals.doubtful:
        raise decimal_question(cells.name, numerals.doubtful)
    mark = options.decimal or numerals.shown_mark or "."
    return numerals.values(mark, strict=options.decimal is not None)


def _dates(cells: Cells, options: ReadOptions) -> Floats:
    dates = Dates(cells.words)
    order = options.day_first
    if order is None:
        if word := dates.may_start_with_year or dates.doubtful:
            raise order_question(cells.name, word)
        order = True if dates.shown_order is None else dates.shown_order
    days = from_day_numbers(Numerals(cells.words).values(".", strict=False))
    seconds: Floats = np.fmax(dates.values(order), days)
    return seconds


def _numbers_as_dates(column: Column) -> Floats:
    low, high = column.extent
    if column.missing == len(column.values) or _UNIX_SECONDS[0] <= low <= high <= _UNIX_SECONDS[1]:
        return column.values
    if not np.isnan(from_day_numbers(np.array([low, high]))).any():
        return from_day_numbers(column.values)
    for (first, last), ending in ((_COMPACT_DATES, ""), (_YEARS, "0101")):
        if first <= low <= high <= last:
            cells = cells_of(replace(column, strays=None)).spelled_out()
            digits = [word + ending for word in cells.words]
            seconds = Dates([f"{d[:4]}-{d[4:6]}-{d[6:]}" for d in digits]).values(day_first=True)
            if not np.isnan(seconds).any():
                return cells.as_ordered("date", seconds).values
    raise InputError(
        f'Column "{column.name}" cannot be a date: its numbers are not years, dates such as '
        "20240131, a spreadsheet's day numbers or Unix seconds."
    )
